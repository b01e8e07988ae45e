"""Drawing a page for the browser. This runs in a worker process, since PyMuPDF cannot be shared by threads."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from unbinder.payload import decode
from unbinder.records.documents import PageId
from unbinder.records.reading import Reading

if TYPE_CHECKING:
    from unbinder.reading.source import Source

LONGEST_SIDE = 1800
QUALITY = 80
SOURCES_OPEN = 8


@dataclass(frozen=True, slots=True)
class PictureJob:
    path: Path
    page: PageId
    reading: bytes
    """The page's `Reading`, as it is stored."""


def render_picture(job: PictureJob) -> bytes:
    """A JPEG with covered text painted out; empty when the file has no picture."""
    import cv2

    from unbinder.reading.render import page_image

    source = _opened(job.page.fileid, job.path)
    if not (image := page_image(source, job.page.number, decode(Reading, job.reading), LONGEST_SIDE)):
        return b""
    pixels = cv2.cvtColor(image.pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()


@lru_cache(maxsize=SOURCES_OPEN)
def _opened(fileid: str, path: Path) -> "Source":
    from unbinder.reading.source import open_source

    return open_source(path)
