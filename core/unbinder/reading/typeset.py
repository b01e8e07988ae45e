"""Giving pages to files that have none, so that their words have places and are read as a person would see them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pymupdf

from unbinder.errors import UnreadableFile
from unbinder.reading.pdf import PdfSource

WIDTH, HEIGHT, MARGIN = 612, 792, 54
MAX_PAGES = 5000
STYLE = (
    f"@page {{margin: {MARGIN}pt !important}}"
    + """
body {font-family: sans-serif; font-size: 10pt; overflow-wrap: break-word}
p {margin: 0 0 6pt 0}
td, th {overflow-wrap: normal}
.plain, pre {white-space: pre-wrap}
.withheld {background-color: black; color: black}
.cells table {border-collapse: collapse}
.cells td, .cells th {border: 0.5pt solid black; padding: 3pt}
"""
)
"""A column is made just as wide as its longest word, so a cell that may break words would cut that one in two."""


class TypesetSource(PdfSource):
    """HTML laid out as a PDF in memory."""

    def __init__(self, path: Path, html: str, attachments: Iterable[tuple[str, bytes]] = ()) -> None:
        super().__init__(path, _typeset(html))
        self._attached = list(attachments)

    def attachments(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        return ((name, [content]) for name, content in self._attached)


def _typeset(html: str) -> bytes:
    """The HTML as a PDF of letter pages, or of wider ones if a table would run off those and be cut."""
    content = _pages(html, WIDTH)
    with pymupdf.open(stream=content) as pdf:
        right = max((box[2] for page in pdf for kind, box in page.get_bboxlog() if kind.endswith("text")), default=0)
    return content if right <= WIDTH - MARGIN + 2 else _pages(html, right + 2 * MARGIN)


def _pages(html: str, width: float) -> bytes:
    """The HTML as a PDF whose pages have this width.

    MuPDF fetches nothing: a picture is drawn only if the HTML holds its data. The HTML is laid out as a whole document,
    because `pymupdf.Story` drops what a paragraph holds beyond its second page.
    """
    html = html.replace("\0", "")  # MuPDF would take it for the end
    whole = f"<!DOCTYPE html><html><head><meta charset='utf-8'><style>{STYLE}</style></head><body>{html}</body></html>"
    with pymupdf.open(stream=whole.encode(errors="replace"), filetype="html", width=width, height=HEIGHT) as flowed:
        if flowed.page_count > MAX_PAGES:
            raise UnreadableFile(f"longer than {MAX_PAGES:,} pages; save it as a PDF")
        return flowed.convert_to_pdf()
