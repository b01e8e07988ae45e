"""What is printed inside a box, and reading it with as few calls to OCR as will do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.codes import exemption_code, is_key, is_unmistakable
from unbinder.reading.redactions.features import TextKind
from unbinder.reading.redactions.masks import box_around, crop
from unbinder.reading.redactions.measured_page import MeasuredPage
from unbinder.records.reading import Pixels

MARK_CONTRAST = 34
MAX_CODE_ASPECT = 14
"""A phrase wider than this many times its height is prose."""
PATIENCE = 6
"""How many more phrases may turn out to be ordinary text than have turned out to be codes."""
READING_HEIGHT = 32
AHEAD_IN_A_BOX, AHEAD_ON_A_PAGE = 3, 96
"""How many phrases are read in one batch, before it is known which are needed."""

BatchReader = Callable[[Sequence[Pixels]], list[str]]


@dataclass(frozen=True, slots=True)
class BoxText:
    kind: TextKind = "not read"
    code: str = ""
    codes: Mapping[Box, str] = field(default_factory=dict)
    """Where each was read."""


def kind_of(texts: Sequence[str]) -> TextKind:
    """What kind of thing the phrases in a box say. A scrap is a few characters that are neither a code nor a word."""
    codes = [code for text in texts if (code := exemption_code(text))]
    if any(map(is_unmistakable, codes)):
        return "code"
    if any(map(is_wording, texts)):
        return "text"
    return "possible code" if codes else "key" if len(texts) == 1 and is_key(texts[0]) else "scrap"


def is_wording(text: str) -> bool:
    return not exemption_code(text) and sum(map(str.isalpha, text)) > 2


def find_phrases(page: MeasuredPage, box: Box, paint: Pixels) -> list[Box]:
    """The runs of letters in a box, top to bottom. Dust is left out."""
    inner = box.padded(-max(1, round(0.08 * page.letter)))
    threshold = max(MARK_CONTRAST, 0.3 * (255 - 2 * int(paint.min())))
    if min(inner.width, inner.height) < 2:
        return []
    marks = (_contrast(crop(page.colours, inner), paint) > threshold).view(np.uint8)
    # The edge of a tilted box runs in and out of the picture, and would join the code to a long streak.
    rim, streak = max(1, round(0.25 * page.letter)), np.ones((1, int(2 * page.letter) | 1), np.uint8)
    for rows in (marks[:rim], marks[-rim:]):
        rows &= ~cv2.morphologyEx(rows, cv2.MORPH_OPEN, streak)
    glyphs = np.zeros_like(marks)
    for contour in cv2.findContours(marks, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        glyph = box_around(contour)
        if _is_glyph(glyph, inner, page.letter):
            # Each glyph reaches out by its own height, so large and small print both join into phrases.
            reach = round(0.6 * glyph.height)
            glyphs[int(glyph.y0) : int(glyph.y1), max(0, int(glyph.x0) - reach) : int(glyph.x1) + reach] = 1
    phrases = []
    for contour in cv2.findContours(glyphs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        around = box_around(contour)
        phrases.append(box_around(crop(marks, around)).shifted(around.x0 + inner.x0, around.y0 + inner.y0))
    return sorted(phrases, key=lambda phrase: (phrase.y0, phrase.x0))


def _contrast(pixels: Pixels, paint: Pixels) -> Pixels:
    """How far each pixel is from the paint in the channel that differs most: a red code on black is dark too."""
    channels = zip(cv2.split(pixels), paint, strict=True)
    return reduce(cv2.max, (cv2.absdiff(channel, np.full_like(channel, level)) for channel, level in channels))


def _is_glyph(glyph: Box, inner: Box, letter: float) -> bool:
    at_side = glyph.x0 == 0 or glyph.x1 >= inner.width
    at_top_or_bottom = glyph.y0 == 0 or glyph.y1 >= inner.height
    # A tilted or ragged edge leaves slivers of paper along the sides of the box.
    sliver = (at_side and (at_top_or_bottom or glyph.width < 0.25 * letter)) or (
        at_top_or_bottom and (glyph.width > 3 * glyph.height or glyph.height < 0.6 * letter)
    )
    return glyph.height >= max(3, 0.4 * letter) and not sliver


@dataclass(slots=True)
class PhraseReader:
    """Reads the phrases of one page. A release stamps the same code many times, so lookalikes are read once."""

    page: MeasuredPage
    read_text: Callable[[Pixels], str]
    read_batch: BatchReader | None = None
    patience: int = PATIENCE
    _known: list[tuple[Pixels, str]] = field(default_factory=list)
    _ahead: dict[tuple[Box, Box], str] = field(default_factory=dict)
    """The text that was read ahead, by phrase and box."""

    def read_ahead(self, painted_boxes: Iterable[tuple[Box, Pixels]]) -> None:
        """Read the boxes' first phrases in one batch, if there is a way to."""
        if not self.read_batch:
            return
        pictures = (
            ((phrase, box), _with_margin(self._dark_on_light(phrase, box, paint)))
            for box, paint in painted_boxes
            for phrase in self._phrases(box, paint)[:AHEAD_IN_A_BOX]
            if phrase.width <= MAX_CODE_ASPECT * phrase.height
        )
        batch = dict(islice(pictures, AHEAD_ON_A_PAGE))
        self._ahead = dict(zip(batch, self.read_batch(list(batch.values())), strict=True))

    def box_text(self, box: Box, paint: Pixels) -> BoxText:
        texts: dict[Box, str] = {}
        for phrase in self._phrases(box, paint):
            if phrase.width > MAX_CODE_ASPECT * phrase.height and not texts:
                return BoxText("text")
            if (text := self._read(phrase, box, paint)) is None:
                break
            texts[phrase] = text
            if is_wording(text):
                break
        if not (said := [text for text in texts.values() if any(map(str.isalnum, text))]):
            return BoxText()
        kind, codes = kind_of(said), {box: code for box, text in texts.items() if (code := exemption_code(text))}
        return BoxText(kind, said[0] if kind == "key" else ", ".join(dict.fromkeys(codes.values())), codes)

    def _phrases(self, box: Box, paint: Pixels) -> list[Box]:
        phrases = find_phrases(self.page, box, paint)
        # Beside a phrase, single blobs are specks, and not worth a call to OCR.
        return [phrase for phrase in phrases if phrase.width > 2 * phrase.height] or phrases[:2]

    def _read(self, phrase: Box, within: Box, paint: Pixels) -> str | None:
        """The text, or None when it is too long for a code or the page has shown that its boxes hold plain text."""
        if phrase.width > MAX_CODE_ASPECT * phrase.height:
            return None
        picture = self._dark_on_light(phrase, within, paint)
        for known, text in self._known:
            if _alike(known, picture):
                return text
        if self.patience <= 0:
            return None
        ahead = self._ahead.get((phrase, within))
        text = (self.read_text(_with_margin(picture)) if ahead is None else ahead).strip()
        self.patience += 2 if exemption_code(text) else -1
        self._known.append((picture, text))
        return text

    def _dark_on_light(self, phrase: Box, within: Box, paint: Pixels) -> Pixels:
        x0, y0, x1, y1 = phrase.padded(1)
        clipped = Box(max(x0, within.x0), max(y0, within.y0), min(x1, within.x1), min(y1, within.y1))
        contrast = _contrast(crop(self.page.original, clipped.scaled(self.page.shrink)), paint)
        picture = 255 - cv2.normalize(contrast, None, 0, 255, cv2.NORM_MINMAX)
        width = max(1, round(picture.shape[1] * READING_HEIGHT / picture.shape[0]))
        method = cv2.INTER_AREA if picture.shape[0] > READING_HEIGHT else cv2.INTER_CUBIC
        return cv2.resize(picture, (width, READING_HEIGHT), interpolation=method)


def _with_margin(picture: Pixels) -> Pixels:
    return cv2.copyMakeBorder(picture, *[READING_HEIGHT // 4] * 4, cv2.BORDER_CONSTANT, value=255)


def _alike(known: Pixels, picture: Pixels) -> bool:
    if abs(known.shape[1] - picture.shape[1]) > 0.05 * known.shape[1]:
        return False
    difference = cv2.blur(cv2.absdiff(known, cv2.resize(picture, known.shape[::-1])), (7, 7))
    # The worst spot decides, since 5.1.2.e and 5.1.2.c differ by one stroke.
    return bool(difference.max() < 45)
