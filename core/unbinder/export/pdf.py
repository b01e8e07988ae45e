"""Pages of a workspace as one searchable PDF."""

from collections.abc import Iterable
from contextlib import closing

import pymupdf

from unbinder.export.painting.canvas import append_notice
from unbinder.export.searchable import append_page
from unbinder.reading.source import Source, open_source
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace


class PdfWriter:
    """Makes searchable PDFs. It keeps the last original open, since a giant one may hold thousands of documents."""

    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self._open: dict[str, Source] = {}

    def pdf(self, pages: Iterable[PageId]) -> bytes:
        """A PDF of these pages. One that could not be read is never copied unchecked: it becomes a notice."""
        with pymupdf.open() as pdf:
            for page in pages:
                source = self._source(page.fileid)
                if parsed := self.ws.parsed(page):
                    append_page(pdf, source, parsed)
                else:
                    append_notice(pdf, page.number)
            # A higher level compares every pair of objects, which takes hours for a very long document.
            return pdf.tobytes(garbage=2, deflate=True, no_new_id=True)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _source(self, fileid: str) -> Source:
        if fileid not in self._open:
            self.close()
            self._open[fileid] = open_source(self.ws.files.original(fileid))
        return self._open[fileid]


def pages_pdf(ws: Workspace, pages: Iterable[PageId]) -> bytes:
    with closing(PdfWriter(ws)) as writer:
        return writer.pdf(pages)
