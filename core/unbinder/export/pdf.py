"""Pages of a workspace as one searchable PDF."""

from collections.abc import Iterable
from contextlib import closing

import pymupdf

from unbinder.export.printing.canvas import append_notice
from unbinder.export.searchable import append_page
from unbinder.reading.source import Source, open_source
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace


class Printer:
    """Keeps the last original open, since opening a giant one for each of its documents would outweigh the work."""

    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self._open: dict[str, Source] = {}

    def pdf(self, pages: Iterable[PageId]) -> bytes:
        """One page out for each page in. One that could not be read is never copied unchecked: it becomes a notice."""
        with pymupdf.open() as pdf:
            for page in pages:
                source = self._source(page.fileid)
                if parsed := self.ws.parsed(page):
                    append_page(pdf, source, parsed)
                else:
                    append_notice(pdf, page.number)
            return pdf.tobytes(garbage=3, deflate=True, no_new_id=True)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _source(self, fileid: str) -> Source:
        if fileid not in self._open:
            self.close()
            self._open[fileid] = open_source(self.ws.files.original(fileid))
        return self._open[fileid]


def pages_pdf(ws: Workspace, pages: Iterable[PageId]) -> bytes:
    with closing(Printer(ws)) as printer:
        return printer.pdf(pages)
