"""Writing an archive."""

import zipfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from unbinder.errors import LimitExceeded, UnreadableFile, UnreadablePage
from unbinder.export.archive.matrix import (
    FORMAT,
    MANIFEST,
    MAX_COORDINATE,
    MAX_PAGES,
    VERSION,
    Manifest,
    is_in_range,
    page_member,
    picture_member,
)
from unbinder.export.archive.separate import SeparatedPage, picture_of, separate_page
from unbinder.reading.pixels import grey, resized
from unbinder.reading.source import Source, open_source
from unbinder.records.documents import ParsedPage

COMPARED_SIDE = 1100
"""About 100 dpi, where a pixel is a little under a point."""
INK_BELOW = 176


@dataclass(frozen=True, slots=True)
class Packed:
    """What `pack_pages` stored, and how faithfully."""

    pages: int
    failed: dict[int, str]
    """The reason for each page that is stored as a notice."""
    fault: str
    size_ratio: float
    """The archive's bytes over the original's."""
    ink_overlap: float | None
    """The share of the ink, original and restored, that has ink of the other within a pixel. None with no ink."""


def pack_pages(original: Path, pages: Iterable[ParsedPage], target: Path) -> Packed:
    """Write the archive of a file from all of its parsed pages, in order, holding one page at a time."""
    count = 0
    fileid = ""
    fault = ""
    failed = {}
    ink = np.zeros(2, np.int64)
    with closing(open_source(original)) as source, zipfile.ZipFile(target, "w") as archive:
        if source.pages > MAX_PAGES:
            raise LimitExceeded(f"{original.name} has more than {MAX_PAGES:,} pages; split it, and pack each part")
        try:
            for page in pages:
                separated = _separated(source, page)
                count += 1
                fileid = page.id.fileid
                if separated.matrix.status == "failed":
                    failed[count] = separated.matrix.reason
                _write_page(archive, separated)
                ink += _shared_ink(separated)
        except UnreadableFile as error:
            fault = str(error)
        manifest = Manifest(format=FORMAT, version=VERSION, pages=count, fileid=fileid, fault=fault)
        _write(archive, MANIFEST, manifest.model_dump_json(indent=1).encode())
    ratio = target.stat().st_size / original.stat().st_size
    return Packed(count, failed, fault, ratio, float(ink[0] / ink[1]) if ink[1] else None)


def _separated(source: Source, page: ParsedPage) -> SeparatedPage:
    try:
        # Such a page would make `restore` refuse the whole archive.
        too_large = UnreadablePage("it is too large for an archive; scale it down, or divide it")
        if max(page.reading.frame.upright) > MAX_COORDINATE:
            raise too_large
        separated = separate_page(source, page)
        if not is_in_range(separated.matrix):
            raise too_large
        return separated
    except UnreadablePage as error:
        return separate_page(source, replace(page, reading=replace(page.reading, status="failed", reason=str(error))))


def _write_page(archive: zipfile.ZipFile, page: SeparatedPage) -> None:
    _write(archive, page_member(page.matrix.page), page.matrix.model_dump_json(exclude_defaults=True).encode())
    for element in page.matrix.elements:
        if element.payload.picture:
            _write(archive, picture_member(page.matrix.page, element), page.pictures[element.id])


def _write(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    # A ZipInfo carries no clock time, so the same file gives the same archive.
    archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def _shared_ink(page: SeparatedPage) -> tuple[int, int]:
    """How many pixels of ink the original and the restored page share, and how many they have."""
    if not page.original:
        return 0, 0
    pixels = page.original.pixels
    factor = min(1.0, COMPARED_SIDE / max(pixels.shape))
    before, after = (
        (resized(grey(picture), factor) < INK_BELOW).view(np.uint8)
        for picture in (pixels, picture_of(page.matrix, page.pictures, pixels.shape))
    )
    near = np.ones((3, 3), np.uint8)
    shared = cv2.countNonZero(before & cv2.dilate(after, near)) + cv2.countNonZero(after & cv2.dilate(before, near))
    return shared, cv2.countNonZero(before) + cv2.countNonZero(after)
