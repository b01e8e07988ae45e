"""TIFF, PNG, JPEG, WebP and HEIC files, as a viewer shows them."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from unbinder.errors import UnreadableFile, UnreadablePage
from unbinder.records.reading import PageImage

MAX_PIXELS = 80_000_000
"""Half as many with transparency, 16 bits or CMYK, which are copied to be shown."""
MAX_CACHED_PIXELS = 10_000_000
MIN_STRETCH, MAX_STRETCH = 1.2, 4.5
"""The ratios between a fax's two resolutions that are believed."""
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)
_PILLOW_ERRORS = (OSError, EOFError, SyntaxError, ValueError, TypeError, KeyError, struct.error)
_TOO_LARGE = (
    f"larger than {MAX_PIXELS // 1_000_000} million pixels, or half that unless plain grey or RGB; "
    "rescan it at a lower resolution"
)


class ImageSource:
    """An open image file, each of whose frames is a page."""

    def __init__(self, path: Path) -> None:
        self.damage = ""
        self.pages = 1
        self._path = path
        self._image = _open(path)
        self._bytes = path.stat().st_size
        if self._image.format == "TIFF":
            self._count_frames()
        elif self._image.format == "HEIF":
            self.pages = getattr(self._image, "n_frames", 1)

    def attachments(self) -> Iterator[tuple[str, list[bytes]]]:
        return iter(())

    def close(self) -> None:
        self._image.close()

    def size(self, number: int) -> tuple[float, float]:
        """The page's width and height in pixels. A fax's coarser axis is stretched until its pixels are square."""
        with self._frame(number) as image:
            width, height = image.size
            across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
            # Pillow reports a TIFF's size already turned, and other formats' as stored.
            turned = image.getexif().get(ExifTags.Base.Orientation, 1) in _SIDEWAYS_ORIENTATIONS
            if turned and image.format != "TIFF":
                width, height = height, width
        stretch = (down / across if turned else across / down) if across > 0 and down > 0 else 1
        if MIN_STRETCH < stretch < MAX_STRETCH:
            return width, round(height * stretch)
        return (round(width / stretch), height) if MIN_STRETCH < 1 / stretch < MAX_STRETCH else (width, height)

    def draw(self, number: int, scale: float) -> PageImage:
        """The page at `scale`: grey if the file is, otherwise RGB."""
        width, height = self.size(number)
        with self._frame(number) as image:
            oriented = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
            shown = _on_white_paper(ImageOps.exif_transpose(image) if oriented else image)
            size = (max(1, round(width * scale)), max(1, round(height * scale)))
            pixels = np.array(shown.resize(size, Image.Resampling.BICUBIC, reducing_gap=2))
        # Pillow keeps what it has decoded, and misreports the size of a TIFF that it has turned.
        if oriented or (width * height > MAX_CACHED_PIXELS and self._image.mode != "1"):
            self._image.close()
            self._image = _open(self._path)
        return PageImage(pixels, scale)

    @contextmanager
    def _frame(self, number: int) -> Iterator[Image.Image]:
        try:
            with warnings.catch_warnings(action="ignore"):
                self._image.seek(number - 1)
                if self._image.width * self._image.height * (1 if _is_plain(self._image) else 2) > MAX_PIXELS:
                    raise UnreadablePage(_TOO_LARGE)
                if self._runs_past_the_end():
                    raise EOFError("its pixels are missing")
                yield self._image
        except Image.DecompressionBombError as error:
            raise UnreadablePage(_TOO_LARGE) from error
        except _PILLOW_ERRORS as error:
            raise UnreadablePage(f"cut short or damaged ({error}); get another copy") from error

    def _runs_past_the_end(self) -> bool:
        tags, names = getattr(self._image, "tag_v2", {}), ExifTags.Base
        starts = tags.get(names.StripOffsets) or tags.get(names.TileOffsets, ())
        lengths = tags.get(names.StripByteCounts) or tags.get(names.TileByteCounts, ())
        return any(start + length > self._bytes for start, length in zip(starts, lengths, strict=False))

    def _count_frames(self) -> None:
        """Count a TIFF's pages, and note any damage. They are a chain, so nothing after a lost page can be found."""
        with warnings.catch_warnings(record=True, action="always") as complaints:
            try:
                while not self._runs_past_the_end():
                    self.pages += 1
                    self._image.seek(self.pages - 1)
            except EOFError:
                self.pages -= 1
                if not any("Corrupt" in str(c.message) or "Truncated" in str(c.message) for c in complaints):
                    return
            except _PILLOW_ERRORS:
                pass
        self.damage = f"cut short at page {self.pages}, and any later pages are lost; get another copy"


def _open(path: Path) -> Image.Image:
    formats = ["TIFF", "PNG", "JPEG", "WEBP"]
    if path.suffix.lower() in (".heic", ".heif"):
        from pillow_heif import register_heif_opener

        register_heif_opener()
        formats.append("HEIF")
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(path, formats=formats)
    except Image.DecompressionBombError as error:
        raise UnreadableFile(_TOO_LARGE) from error
    except (UnidentifiedImageError, ValueError) as error:
        raise UnreadableFile("not a TIFF, PNG, JPEG, WebP or HEIC image, or cut short; get another copy") from error


def _is_plain(image: Image.Image) -> bool:
    return image.mode in ("1", "L", "RGB") and not image.has_transparency_data


def _on_white_paper(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        levels = np.asarray(image, np.float32)
        # Scanners store anything from 8 to 16 bits in such a file, and paper is its brightest thing.
        return Image.fromarray((levels * (255 / max(1.0, float(levels.max())))).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        paper = Image.new("RGB", image.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
