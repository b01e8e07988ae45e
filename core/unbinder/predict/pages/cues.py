"""The small facts about a page that typing and splitting rest on."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import find_bands, text_height
from unbinder.predict.pages.margin_numbers import margin_numbers
from unbinder.predict.pages.page_ends import page_ends, text_lines, title, typography
from unbinder.reading.pixels import shrunk
from unbinder.records.cues import PageCues
from unbinder.records.layout import Layout
from unbinder.records.reading import PageImage, Reading

TEXT_CHARACTERS = 5000
EDGE_CHARACTERS = 400
EDGE_BANDS = 6
HEAD_WORDS = 9
FOOTER_FRAGMENTS = 3
"""A line of more fragments is a row of a table, whose numbers are no page numbers."""
MARGIN = 0.12
"""The share of the page's height, at top and bottom, that holds running heads."""
THUMBNAIL_SIDE, THUMBNAIL_QUALITY = 256, 70
WORD_TONE = 150

_PAGE = r"(?:p[aá]g(?:e|ina)?|pg|seite|blad|sheet|sida|side|strona|стр(?:аница)?)\.?"
_OF = r"(?:[o0]f|van|von|de|di|sur|av|af|z|из|/)"
_COUNT = r"\d{1,4}|[lI|]"  # OCR often reads a lone 1 as one of these
_PAGE_OF = re.compile(rf"\b{_PAGE}\s*(?:no\.?|#)?\s*:?\s*({_COUNT})\s*{_OF}\s*({_COUNT})(?![\w/])", re.I)
_PAGE_ALONE = re.compile(rf"\W*{_PAGE}\s*(?:no\.?|#)?\s*:?\s*(\d{{1,4}})\W*", re.I)
_BARE_OF = re.compile(rf"\W*(\d{{1,3}})\s*{_OF}\s*(\d{{1,3}})\W*", re.I)
_BARE = re.compile(r"[-–—(\[ ]*(\d{1,3})[-–—)\] ]*")
_DASHED = re.compile(r"[-–—~=] ?(\d\d?) ?[-–—~=.]?|(\d\d?) ?[-–—~]")
_SPELT = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_PAGE_IN_HEAD = re.compile(rf"(?<![a-z] )\b(?:Page|PAGE)\W{{0,3}}((?i:{'|'.join(_SPELT)})|\d\d?)\b(?!/)")


def find_cues(reading: Reading, layout: Layout) -> PageCues:
    """The page's cues: its text, edges, printed number, margin numbers and typography."""
    if reading.status != "ok":
        return PageCues(blank=reading.status == "blank")
    page, words = reading.frame.upright, reading.words
    bands = find_bands(words, range(len(words)), text_height(words))
    lines = [[" ".join(words[i].text for i in fragment.words) for fragment in band.fragments] for band in bands]
    in_margin = [not MARGIN < band.box.cy / page.height < 1 - MARGIN for band in bands]
    number, total, bare = printed_number(lines, in_margin)
    legible = text_lines(reading, bands)
    extent = enclose(band.box for band in bands) if bands else Box(0, 0, 0, 0)
    return PageCues(
        text=" ".join(layout.text.split())[:TEXT_CHARACTERS],
        head=" ".join(text for line in lines[:EDGE_BANDS] for text in line)[:EDGE_CHARACTERS],
        foot=" ".join(text for line in lines[-EDGE_BANDS:] for text in line)[-EDGE_CHARACTERS:],
        number=number,
        total=total,
        bare=bare,
        words=len(words),
        aspect=round(page.width / page.height, 3),
        top=round(extent.y0 / page.height, 3),
        bottom=round(extent.y1 / page.height, 3),
        scanned=reading.source != "digital",
        readable=True,
        margin_numbers=margin_numbers(reading, bands),
        ends=page_ends(reading, layout, legible),
        title=title(reading, bands),
        typography=typography(reading, legible),
    )


def printed_number(lines: Sequence[Sequence[str]], in_margin: Sequence[bool]) -> tuple[int, int, bool]:
    """The page's printed number and the total beside it, or 0 for either, and whether it is a bare number.

    Each line is given as its fragments. "Page 2 of 5" is believed anywhere. Weaker forms count only near the top or
    bottom, and only standing alone, so that "see page 2" and a table's last number are not taken for one.
    """
    for line in lines:
        for match in _PAGE_OF.finditer(" ".join(line)):
            number, total = (int(count) if count.isdecimal() else 1 for count in match.groups())
            if 0 < number <= total:
                return number, total, False
    for match in _standing_alone(lines, in_margin):
        number = int(match[1])
        total = int(match[2]) if match.re is _BARE_OF else 0
        if number and (not total or number <= total):
            return number, total, match[0].isdecimal()
    return _number_in_head(lines[:EDGE_BANDS]), 0, False


def _standing_alone(lines: Sequence[Sequence[str]], in_margin: Sequence[bool]) -> Iterator[re.Match[str]]:
    """The fragments near the top or bottom that could be a page number, the likeliest forms first."""
    for at, line in enumerate(lines):
        if in_margin[at] or not EDGE_BANDS <= at < len(lines) - EDGE_BANDS:
            yield from filter(None, map(_PAGE_ALONE.fullmatch, (*line, *map(" ".join, pairwise(line)))))
    outermost = [lines[at] for at in (-1, 0) if lines and in_margin[at] and len(lines[at]) <= FOOTER_FRAGMENTS]
    for pattern in (_BARE_OF, _BARE):
        yield from filter(None, (pattern.fullmatch(fragment) for line in outermost for fragment in line))


def _number_in_head(lines: Sequence[Sequence[str]]) -> int:
    """The number in the head of a letter's later page, or 0.

    It stands beside or under the addressee, where specks and wide margins are common.

    A letter's later pages have theirs beside or under the addressee, where specks and wide margins are common.
    """
    for line in lines:
        if match := next(filter(None, map(_DASHED.fullmatch, line)), None):
            return int(match[1] or match[2])
        if sum(len(part.split()) for part in line) <= HEAD_WORDS and (match := _PAGE_IN_HEAD.search(" ".join(line))):
            return int(match[1]) if match[1].isdecimal() else _SPELT.index(match[1].casefold()) + 2
    return 0


def make_thumbnail(image: PageImage | None, reading: Reading) -> bytes:
    """A small grey JPEG of the upright page. Where there is no picture, word boxes stand in for the ink."""
    page = reading.frame.upright
    if not page.area:
        return b""
    scale = THUMBNAIL_SIDE / max(page.width, page.height)
    size = (max(1, round(page.width * scale)), max(1, round(page.height * scale)))
    if image:
        small = shrunk(image.pixels, *size)
        grey = small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    else:
        grey = np.full(size[::-1], 255, np.uint8)
        for word in reading.words:
            x0, y0, x1, y1 = (max(0, round(edge)) for edge in word.box.scaled(scale))
            grey[y0:y1, x0:x1] = WORD_TONE
    options = [cv2.IMWRITE_JPEG_QUALITY, THUMBNAIL_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", grey, options)[1].tobytes()
