"""Opening a file of any kind that can be read."""

from pathlib import Path

from unbinder.errors import UnreadableFile
from unbinder.reading.hocr import HocrSource
from unbinder.reading.images import ImageSource
from unbinder.reading.pdf import PdfSource

Source = PdfSource | ImageSource | HocrSource
"""Each has `pages`, `damage` (what the file has lost, or ""), `attachments()` and `close()`."""

_KINDS: dict[str, type[Source]] = {
    ".pdf": PdfSource,
    ".hocr": HocrSource,
    **dict.fromkeys((".tif", ".tiff", ".png", ".jpg", ".jpeg"), ImageSource),
}
SUFFIXES = frozenset(_KINDS)


def open_source(path: Path) -> Source:
    kind = _KINDS.get(path.suffix.lower())
    if kind is None:
        raise UnreadableFile("not a PDF, TIFF, PNG, JPEG or hOCR file")
    try:
        if not path.stat().st_size:
            raise UnreadableFile("the file is empty; get another copy")
        return kind(path)
    except OSError as error:
        raise UnreadableFile(error.strerror or str(error)) from error
