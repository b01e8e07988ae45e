"""A page being drawn, which remembers what was printed on it and what was withheld."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeVar

import cv2
import numpy as np
import pymupdf
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from unbinder.geometry import Box
from unbinder.records.reading import Pixels

T = TypeVar("T")
Colour = tuple[int, int, int]

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
PLAIN_FONTS = ("helv", "helv", "tiro", "tiro", "cour", "tiit", "cjk")
BOLD_FONTS = ("hebo", "hebo", "tibo", "cobo", "hebi")
"""Those that PyMuPDF carries, so that every machine draws the same pages."""
DRAWN_SIZE = 56
WORDS = tuple(
    "the of and to a in that is was for on with as by at from it be this have not are were which been would their "  # noqa: SIM905
    "report office meeting request January department following regarding attached information, morning. please "
    "Thanks, review; schedule quality project agency youngest budget Friday policy approved. van het een voor "
    "Committee William Maple Street (see page 12) 2019 4:30 $1,250 No. I We It public@example.org hearing".split()
)
LABELS = (
    *("Name", "Date", "From", "To", "Subject", "Address"),
    *("Phone", "Total", "Unit", "Signature", "Case number", "Cc"),
)
VALUES = (
    *("12", "4", "0", "1,480", "27.5", "Yes", "No", "N/A"),
    *("03/14/21", "Open", "M", "$96.00", "North", "100%", "X", "B2"),
)
CHARACTERS = tuple("MFWBYN2479")


@dataclass(frozen=True, slots=True)
class PrintedText:
    box: Box
    text: str


@dataclass(frozen=True, slots=True)
class Withheld:
    box: Box
    see_through: bool


class Canvas:
    """A page in one typeface, with the random draws that decide what goes on it."""

    def __init__(self, random: Generator, in_colour: bool = False) -> None:
        self.random = random
        self.size = self.between(19, 33)
        """Of the body text, in pixels."""
        width = int(self.size * self.between(44, 62))
        height = min(int(width * self.pick((1.3, 1.3, 1.41, 0.77))), 2300)
        self.in_colour = self.chance(0.3) or in_colour
        self.pixels = np.full((height, width, 3) if self.in_colour else (height, width), 255, np.uint8)
        self.font, self.bold = self.pick(PLAIN_FONTS + BOLD_FONTS[:1]), self.pick(BOLD_FONTS)
        self.stretch = self.pick((0.85, 1.0, 1.0, 1.12))
        self.leading = self.size * self.pick((1.12, 1.15, 1.2, 1.25, 1.35, 1.5, 2.0))
        self.box = Box(0, 0, width, height)
        self.printed: list[PrintedText] = []
        self.to_withhold: list[Box] = []
        """What the blocks have marked, for a redactor to cover once the page is drawn."""
        self.withheld: list[Withheld] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.random.random()

    def count(self, low: int, high: int) -> int:
        return int(self.between(low, high + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.random.random() * len(options))]

    def colour(self, darkest: int, lightest: int) -> Colour:
        """Grey, or on a page in colour often a hue whose darkest channel lies in the range."""
        tone = self.count(darkest, lightest)
        if not self.in_colour or self.chance(0.35):
            return tone, tone, tone
        red, green, blue = self.random.permutation([tone, self.count(tone, 255), self.count(tone, 255)]).tolist()
        return red, green, blue

    def width_of(self, text: str, size: float = 0, font: str = "") -> int:
        return _lettering(text, font or self.font, round(size or self.size), self.stretch).shape[1]

    def write(self, text: str, x: float, y: float, size: float = 0, font: str = "", colour: Colour = BLACK) -> Box:
        """Print text with the top of its line at `y`."""
        size = max(6, round(size or self.size))
        ink = _lettering(text, font or self.font, size, self.stretch)
        box = Box(x, y + 0.1 * size, x + ink.shape[1], y + 1.1 * size)
        self.blend(ink, x, y, colour)
        self.printed.append(PrintedText(box, text))
        return box

    def blend(self, opacity: Pixels, x: float, y: float, colour: Colour) -> None:
        x, y = max(0, int(x)), max(0, int(y))
        part = self.pixels[y : y + opacity.shape[0], x : x + opacity.shape[1]]
        opacity = opacity[: part.shape[0], : part.shape[1]]
        opacity = opacity[..., None] if self.in_colour else opacity
        if colour == BLACK:
            np.minimum(part, ~opacity, out=part)
        else:
            paint = np.array(colour if self.in_colour else colour[0], np.float32)
            part[:] = part + (paint - part) * (opacity * np.float32(1 / 255))

    def part(self, box: Box) -> Pixels:
        x0, y0, x1, y1 = (max(0, int(edge)) for edge in box)
        return self.pixels[y0:y1, x0:x1]

    def fill(self, box: Box, colour: Colour) -> None:
        self.part(box)[:] = colour if self.in_colour else colour[0]

    def paste(self, box: Box, tones: Pixels) -> None:
        if (part := self.part(box)).size:
            tones = cv2.resize(tones, part.shape[1::-1], interpolation=cv2.INTER_CUBIC)
            part[:] = tones[..., None] if self.in_colour else tones

    def outline(self, box: Box, width: int = 1, colour: Colour = BLACK) -> None:
        x0, y0, x1, y1 = box
        for side in (
            (x0, y0, x1, y0 + width),
            (x0, y1 - width, x1, y1),
            (x0, y0, x0 + width, y1),
            (x1 - width, y0, x1, y1),
        ):
            self.fill(Box(*side), colour)

    def path(self, points: ArrayLike, width: int = 1, colour: Colour = BLACK, closed: bool = False) -> None:
        cv2.polylines(self.pixels, [np.asarray(points).astype(np.int32)], closed, colour, width, cv2.LINE_AA)

    def polygon(self, points: ArrayLike, colour: Colour) -> None:
        cv2.fillPoly(self.pixels, [np.asarray(points).astype(np.int32)], colour, cv2.LINE_AA)

    def disc(self, box: Box, colour: Colour, width: int = -1) -> None:
        cv2.ellipse(self.pixels, ((box.cx, box.cy), (box.width, box.height), 0), colour, width, cv2.LINE_AA)

    def grain(self, box: Box, density: float) -> None:
        """Draw the specks that a black-and-white scan makes of a tint or of dirt, thicker in some places."""
        if (part := self.part(box)).size:
            shape = (int(part.shape[1] / self.between(1.5, 3)) + 1, int(part.shape[0] / 2) + 1)
            local = cv2.resize(self.random.uniform(self.pick((0, 0.8)), 1.3, (4, 4)).astype(np.float32), shape)
            specks = self.random.random(shape[::-1], np.float32) < density * local
            self.blend(cv2.resize(specks.view(np.uint8) * np.uint8(255), part.shape[1::-1]), box.x0, box.y0, BLACK)

    def shade(self, box: Box, colour: Colour, dotted: bool = False) -> None:
        """Fill with a flat tone, or the dots that a printer or a fax makes of it."""
        if not dotted:
            self.fill(box, colour)
        elif self.chance(0.3):
            self.fill(box, WHITE)
            self.grain(box, 1 - min(colour) / 255)
        elif (part := self.part(box)).size:
            y, x = np.ogrid[: part.shape[0], : part.shape[1]]
            step = self.between(0.5, 1.5)
            screen = (np.sin(x * step) * np.sin(y * step) + 1) * 127
            if self.chance(0.6):
                screen = (np.sin((x + y) * step) * np.sin((x - y) * step) + 1) * 127
            if self.chance(0.25):
                screen = self.random.integers(0, 255, part.shape[:2])
            self.paste(box, np.where(screen > min(max(min(colour), 70), 205), 0, 255).astype(np.uint8))


@cache
def _face(font: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(pymupdf.Font(font).buffer), DRAWN_SIZE)


@cache
def _drawn(text: str, font: str) -> Pixels:
    image = Image.new("L", (int(_face(font).getlength(text)) + 2, int(1.2 * DRAWN_SIZE)))
    ImageDraw.Draw(image).text((0, 0.88 * DRAWN_SIZE), text, 255, _face(font), anchor="ls")
    return np.asarray(image)


@lru_cache(maxsize=20_000)
def _lettering(text: str, font: str, size: int, stretch: float) -> Pixels:
    drawn, scale = _drawn(text, font), size / DRAWN_SIZE
    shape = (max(1, round(drawn.shape[1] * scale * stretch)), max(1, round(drawn.shape[0] * scale)))
    return cv2.resize(drawn, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
