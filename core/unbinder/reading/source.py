"""Opening a file of any kind that can be read."""

from collections.abc import Callable
from pathlib import Path

from unbinder.errors import UnreadableFile
from unbinder.reading.docx import open_docx
from unbinder.reading.hocr import HocrSource
from unbinder.reading.images import ImageSource
from unbinder.reading.mail import open_message
from unbinder.reading.pdf import PdfSource

Source = PdfSource | ImageSource | HocrSource
"""Each has `pages`, `damage` (what the file has lost, or ""), `attachments()` and `close()`."""

_TYPESET = {".eml": open_message, ".msg": open_message, ".docx": open_docx}
_KINDS: dict[str, Callable[[Path], Source]] = {
    ".pdf": PdfSource,
    ".hocr": HocrSource,
    **dict.fromkeys((".tif", ".tiff", ".png", ".jpg", ".jpeg", ".webp", ".heic", ".heif"), ImageSource),
    **_TYPESET,
}
SUFFIXES = frozenset(_KINDS)
OTHER_KIND = "not a PDF, picture, email, DOCX or hOCR file"


def is_typeset(path: Path) -> bool:
    """Whether the file has no fixed pages, so that where they break means nothing."""
    return path.suffix.lower() in _TYPESET


def open_source(path: Path) -> Source:
    """The file, opened as its extension says. Raises UnreadableFile with the cause."""
    kind = _KINDS.get(path.suffix.lower())
    if kind is None:
        raise UnreadableFile(OTHER_KIND)
    try:
        if not path.stat().st_size:
            raise UnreadableFile("the file is empty; get another copy")
        return kind(path)
    except OSError as error:
        raise UnreadableFile(error.strerror or str(error)) from error
