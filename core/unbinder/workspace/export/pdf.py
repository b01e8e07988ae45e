"""Pages of a workspace as one searchable PDF."""

from collections.abc import Iterable
from contextlib import closing
from itertools import groupby

import pymupdf

from unbinder.layout.printing.canvas import append_notice
from unbinder.layout.searchable import append_page
from unbinder.reading.source import open_source
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace


def pages_pdf(ws: Workspace, pages: Iterable[PageId]) -> bytes:
    """One page out for each page in. One that could not be read is never copied unchecked: a notice stands for it."""
    with pymupdf.open() as pdf:
        for fileid, run in groupby(pages, key=lambda page: page.fileid):
            with closing(open_source(ws.files.original(fileid))) as source:
                for page in run:
                    if parsed := ws.parsed(page):
                        append_page(pdf, source, parsed)
                    else:
                        append_notice(pdf, page.number)
        return pdf.tobytes(garbage=3, deflate=True, no_new_id=True)
