"""Boxes that may be redactions, each with what is printed in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.redactions.fills import BLACK_BELOW
from unbinder.reading.redactions.marks import PhraseReader, find_phrases
from unbinder.reading.redactions.sheet import MAX_LINE_IN_LETTERS, Sheet, crop
from unbinder.records.reading import Pixels

Style = Literal["black", "grey", "coloured", "outlined"]

SAME_TONE = 10
COLOURED_ABOVE = 25


@dataclass(frozen=True, slots=True)
class Candidate:
    box: Box
    style: Style
    tone: int
    holds: Literal["nothing", "code", "scrap", "text"]
    """A scrap is a few characters that are neither a known code nor a word."""
    text: str = ""

    def same_paint(self, other: "Candidate") -> bool:
        return self.style == other.style and (self.style == "black" or abs(self.tone - other.tone) <= SAME_TONE)


def examine_fill(reader: PhraseReader, box: Box) -> list[Candidate]:
    """One candidate; or several, where boxes with the same code in each have run together."""
    paint = reader.sheet.paint(box)
    style: Style = "coloured" if np.ptp(paint) > COLOURED_ABOVE else "black" if paint.min() < BLACK_BELOW else "grey"
    whole, coded = _examine(reader, box, style, paint)
    if len(coded) < 2 or len(set(coded.values())) > 1:
        return [whole]
    return [Candidate(part, style, whole.tone, "code", whole.text) for part in _divided(reader.sheet, whole, [*coded])]


def examine_outline(reader: PhraseReader, inside: Box) -> Candidate:
    return _examine(reader, inside, "outlined", reader.sheet.paint(inside))[0]


def _examine(reader: PhraseReader, box: Box, style: Style, paint: Pixels) -> tuple[Candidate, dict[Box, str]]:
    tone = int(paint.min())
    phrases = find_phrases(reader.sheet, box, paint)
    if not phrases:
        return Candidate(box, style, tone, "nothing"), {}
    texts = {}
    # Beside a phrase, single blobs are specks, and not worth a call to OCR.
    for phrase in [phrase for phrase in phrases if phrase.width > 2 * phrase.height] or phrases[:2]:
        text = reader.read(phrase, box, paint)
        if text is None or (not exemption_code(text) and sum(map(str.isalpha, text)) > 2):
            return Candidate(box, style, tone, "text"), {}
        texts[phrase] = text
    coded = {phrase: code for phrase, text in texts.items() if (code := exemption_code(text))}
    if not coded:
        return Candidate(box, style, tone, "scrap", " ".join(t for t in texts.values() if any(map(str.isalnum, t)))), {}
    return Candidate(box, style, tone, "code", ", ".join(dict.fromkeys(coded.values()))), coded


def _divided(sheet: Sheet, whole: Candidate, phrases: Sequence[Box]) -> list[Box]:
    """A box for each phrase, if they stand in one row, or one on each line."""
    box = whole.box
    step = box.height / len(phrases)
    if step > MAX_LINE_IN_LETTERS * sheet.letter:
        return [box]
    if all(above.y1 <= below.y0 for above, below in pairwise(phrases)):
        return [box._replace(y0=box.y0 + i * step, y1=box.y0 + (i + 1) * step) for i in range(len(phrases))]
    row = sorted(phrases)
    if any(left.y_overlap(right) <= 0 for left, right in pairwise(row)):
        return [box]
    cuts = [box.x0]
    for left, right in pairwise(row):
        between = crop(sheet.tones, box._replace(x0=left.x1, x1=right.x0))
        seam = np.abs(between.astype(int) - whole.tone).mean(axis=0)
        # With no seam to see, take the code to be centred in its box.
        centred = min(2 * left.cx - cuts[-1], right.x0)
        cuts.append(left.x1 + int(seam.argmax()) if seam.size and seam.max() > SAME_TONE else max(centred, left.x1))
    return [box._replace(x0=x0, x1=x1) for x0, x1 in pairwise([*cuts, box.x1])]
