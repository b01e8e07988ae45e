"""What is printed inside a box, and reading it with as few calls to OCR as will do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import cv2

from unbinder.geometry import Box
from unbinder.reading.redactions.codes import exemption_code, is_key, is_unmistakable
from unbinder.reading.redactions.features import TextKind
from unbinder.reading.redactions.measured_page import MeasuredPage
from unbinder.reading.redactions.phrases import READING_HEIGHT, dark_on_light, find_phrases
from unbinder.records.reading import Pixels

MAX_CODE_ASPECT = 14
"""A phrase wider than this many times its height is prose."""
PATIENCE = 6
"""How many more phrases may turn out to be ordinary text than have turned out to be codes."""
SAME_WIDTH, SAME_TONE = 0.05, 45
"""How far two pictures of one phrase may differ: as a share of the width, and in tone at the worst spot."""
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
    if any(map(_is_wording, texts)):
        return "text"
    return "possible code" if codes else "key" if len(texts) == 1 and is_key(texts[0]) else "scrap"


def _is_wording(text: str) -> bool:
    """Whether the text is ordinary words, and no code."""
    return not exemption_code(text) and sum(map(str.isalpha, text)) > 2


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
            ((phrase, box), _with_margin(dark_on_light(self.page, phrase, box, paint)))
            for box, paint in painted_boxes
            for phrase in self._phrases(box, paint)[:AHEAD_IN_A_BOX]
            if phrase.width <= MAX_CODE_ASPECT * phrase.height
        )
        batch = dict(islice(pictures, AHEAD_ON_A_PAGE))
        self._ahead = dict(zip(batch, self.read_batch(list(batch.values())), strict=True))

    def box_text(self, box: Box, paint: Pixels) -> BoxText:
        """What the box says. Reading stops at the first phrase that is ordinary words."""
        texts: dict[Box, str] = {}
        for phrase in self._phrases(box, paint):
            if phrase.width > MAX_CODE_ASPECT * phrase.height and not texts:
                return BoxText("text")
            if (text := self._read(phrase, box, paint)) is None:
                break
            texts[phrase] = text
            if _is_wording(text):
                break
        said = [text for text in texts.values() if any(map(str.isalnum, text))]
        if not said:
            return BoxText()
        kind = kind_of(said)
        codes = {phrase: code for phrase, text in texts.items() if (code := exemption_code(text))}
        return BoxText(kind, said[0] if kind == "key" else ", ".join(dict.fromkeys(codes.values())), codes)

    def _phrases(self, box: Box, paint: Pixels) -> list[Box]:
        phrases = find_phrases(self.page, box, paint)
        # Beside a phrase, single blobs are specks, and not worth a call to OCR.
        return [phrase for phrase in phrases if phrase.width > 2 * phrase.height] or phrases[:2]

    def _read(self, phrase: Box, within: Box, paint: Pixels) -> str | None:
        """The text, or None when it is too long for a code or the page has shown that its boxes hold plain text."""
        if phrase.width > MAX_CODE_ASPECT * phrase.height:
            return None
        picture = dark_on_light(self.page, phrase, within, paint)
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


def _with_margin(picture: Pixels) -> Pixels:
    return cv2.copyMakeBorder(picture, *[READING_HEIGHT // 4] * 4, cv2.BORDER_CONSTANT, value=255)


def _alike(known: Pixels, picture: Pixels) -> bool:
    if abs(known.shape[1] - picture.shape[1]) > SAME_WIDTH * known.shape[1]:
        return False
    difference = cv2.blur(cv2.absdiff(known, cv2.resize(picture, known.shape[::-1])), (7, 7))
    # The worst spot decides, since 5.1.2.e and 5.1.2.c differ by one stroke.
    return bool(difference.max() < SAME_TONE)
