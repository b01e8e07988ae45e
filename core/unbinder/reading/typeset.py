"""Giving pages to files that have none, so that their words have places and are read as a person would see them."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import pymupdf

from unbinder.errors import UnreadableFile
from unbinder.reading.pdf import PdfSource

PAGE = pymupdf.Rect(0, 0, 612, 792)
MARGIN, WIDEST = 54, 14_400
MOST_PAGES = 5000
STYLE = """
body {font-family: sans-serif; font-size: 10pt; overflow-wrap: break-word}
p {margin: 0 0 6pt 0}
.plain {white-space: pre-wrap}
.withheld {background-color: black; color: black}
.cells table {border-collapse: collapse}
.cells td, .cells th {border: 0.5pt solid black; padding: 3pt}
"""


class TypesetSource(PdfSource):
    def __init__(self, path: Path, html: str, attachments: Iterable[tuple[str, bytes]] = ()) -> None:
        super().__init__(path, _typeset(html))
        self._attached = list(attachments)

    def attachments(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        return ((name, [content]) for name, content in self._attached)


def _typeset(html: str) -> bytes:
    """MuPDF fetches nothing: a picture is drawn only if the HTML holds its data."""
    story, writer = pymupdf.Story(html, STYLE), pymupdf.DocumentWriter(written := io.BytesIO())
    for _ in range(MOST_PAGES):
        device = writer.begin_page(pymupdf.Rect(0, 0, WIDEST, PAGE.height))
        more, _ = story.place(PAGE + (MARGIN, MARGIN, -MARGIN, -MARGIN))  # noqa: RUF005
        story.draw(device)
        writer.end_page()
        if not more:
            writer.close()
            return _trimmed(written.getvalue())
    raise UnreadableFile(f"longer than {MOST_PAGES:,} pages; save it as a PDF")


def _trimmed(content: bytes) -> bytes:
    """Each page is cut to letter size, unless a wide table runs beyond that."""
    with pymupdf.open(stream=content) as pdf:
        for page in pdf:
            right = max((box[2] for kind, box in page.get_bboxlog() if kind.endswith("text")), default=0)
            page.set_mediabox(pymupdf.Rect(0, 0, PAGE.width if right < PAGE.width else right + MARGIN, PAGE.height))
        return pdf.tobytes(no_new_id=True)
