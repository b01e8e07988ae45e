"""Reading an archive, which may be damaged or made by anyone, and rebuilding its PDF."""

import io
import json
import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pymupdf
from PIL import Image
from pydantic import ValidationError

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.export.archive.matrix import (
    FORMAT,
    MANIFEST,
    VERSION,
    Element,
    Manifest,
    PageMatrix,
    is_in_range,
    page_member,
    picture_member,
)
from unbinder.export.archive.paint import paint_page

MAX_ARCHIVE_BYTES = 8_000_000_000
MAX_MEMBER_BYTES = 32_000_000
MAX_EXPANSION = 100
"""Real archives unpack to less than ten times their size."""
MAX_PAGE_PIXELS = 100_000_000
MAX_PIXELS_PER_BYTE = 50_000
_MODES = {"tiff": ("1",), "png": ("P",), "jpeg": ("L", "RGB")}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    KeyError,
    ValueError,
    TypeError,
    OSError,
    RuntimeError,
    SyntaxError,
    OverflowError,
)


@dataclass(frozen=True, slots=True)
class Restored:
    pages: int
    failed: dict[int, str]
    """The reason for each page that could not be read when it was packed. A notice stands in its place."""
    fault: str


def restore_archive(path: Path, target: Path) -> Restored:
    """Rebuild the PDF from the archive alone. `target` is the only file written, and only once all is found sound."""
    failed = {}
    with path.open("rb") as file, pymupdf.open() as pdf:
        try:
            reader = _Reader(path, file)
            for matrix, pictures in reader.pages():
                if matrix.status == "failed":
                    failed[matrix.page] = matrix.reason
                paint_page(pdf, matrix, pictures)
        except _DAMAGE as error:
            raise UnbinderError(
                f"{path.name} is damaged, or was not made by `unbinder pack` ({_cause(error)}); "
                "get another copy, or pack the original again"
            ) from error
        pdf.subset_fonts()
        target.write_bytes(pdf.tobytes(garbage=1, deflate=True, use_objstms=True, no_new_id=True))
    return Restored(reader.manifest.pages, failed, reader.manifest.fault)


class _Reader:
    def __init__(self, path: Path, file: io.BufferedReader) -> None:
        self._name = path.name
        size = path.stat().st_size
        self._within(size, MAX_ARCHIVE_BYTES, "bytes")
        self._zip = zipfile.ZipFile(file)
        unpacked = sum(member.file_size for member in self._zip.infolist())
        self._within(unpacked, MAX_MEMBER_BYTES + MAX_EXPANSION * size, "bytes unpacked")
        self._pixels = 0
        self._max_pixels = MAX_PAGE_PIXELS + MAX_PIXELS_PER_BYTE * size
        fields = json.loads(self._member(MANIFEST))
        if fields["format"] == FORMAT and fields["version"] != VERSION:
            raise UnbinderError(
                f"{path.name} is in archive format {str(fields['version'])[:20]}, and this unbinder reads format "
                f"{VERSION}; upgrade unbinder"
            )
        self.manifest = Manifest.model_validate(fields)

    def pages(self) -> Iterator[tuple[PageMatrix, dict[int, bytes]]]:
        for number in range(1, self.manifest.pages + 1):
            matrix = PageMatrix.model_validate_json(self._member(page_member(number)))
            if matrix.page != number or len({element.id for element in matrix.elements}) < len(matrix.elements):
                raise ValueError(f"page {number} or its elements are misnumbered")
            if not is_in_range(matrix):
                raise ValueError(f"page {number} has too much text, or a place or colour that is out of range")
            start = self._pixels
            yield matrix, {e.id: self._picture(number, e, start) for e in matrix.elements if e.payload.picture}

    def _member(self, name: str) -> bytes:
        if name not in self._zip.NameToInfo:
            raise ValueError(f"{name} is missing")
        member = self._zip.getinfo(name)
        # Python inflates a bounded amount at a time, but expands bzip2 and LZMA without limit.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is not deflated")
        self._within(member.file_size, MAX_MEMBER_BYTES, f"bytes in {name}")
        with self._zip.open(member) as stream:
            return stream.read(member.file_size + 1)

    def _picture(self, page: int, element: Element, pixels_before_page: int) -> bytes:
        name = picture_member(page, element)
        kind = element.payload.picture or ""
        data = self._member(name)
        try:
            with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=[kind]) as image:
                self._pixels += image.width * image.height
                self._within(self._pixels - pixels_before_page, MAX_PAGE_PIXELS, f"pixels on page {page}")
                self._within(self._pixels, self._max_pixels, "pixels")
                if image.mode not in _MODES[kind] or (kind == "tiff" and image.info.get("compression") != "group4"):
                    raise ValueError
                image.load()
        except Image.DecompressionBombError:
            self._within(MAX_PAGE_PIXELS + 1, MAX_PAGE_PIXELS, f"pixels on page {page}")
        except _DAMAGE as error:
            raise ValueError(f"{name} is not a sound picture") from error
        return data

    def _within(self, amount: int, limit: int, unit: str) -> None:
        if amount > limit:
            raise LimitExceeded(
                f"{self._name} is too large: it has more than {limit:,} {unit}. "
                "Split the original and pack each part; if you did not make this archive, do not trust it"
            )


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))[:80]}: {first['msg']}".removeprefix(": ")
    return f"no {error} is given" if isinstance(error, KeyError) else str(error)[:200] or "it is cut short"
