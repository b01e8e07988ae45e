"""Keeping withheld text out of a reading, and putting a token in its place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz

from unbinder.reading.pixels import grey, window
from unbinder.reading.redactions.codes import exemption_code
from unbinder.records.reading import REDACTED, CoveredText, PageImage, Reading, Redaction, Word

UNDER = 0.4
"""A word is under a redaction when this much of it is."""
INK_CONTRAST = 40
BLACK = 80
"""In grey levels."""
SOLID = 0.95
ALIGNED = 0.7
"""A layer with this share of its words over ink was made from this picture, so its other words were erased from it."""
DRIFT_ACROSS, DRIFT_DOWN = 8, 1
"""In the word's heights."""
SAME_WORD = 75
"""How alike two readings of one word are, out of 100."""


def with_tokens(reading: Reading) -> Reading:
    """The reading with each redaction's token in place of the words in it. Visible words there are its code."""
    if not reading.redactions:
        return reading
    inside = [word for word in reading.words if _lies_under(word, reading.redactions)]
    # An outline hides nothing, so print in it that is not its code was stamped on afterwards, and can be seen.
    hiding = [r for r in reading.redactions if r.style != "outlined" or r.drawn or exemption_code(_text_in(r, inside))]
    words = [word for word in reading.words if not _lies_under(word, hiding)]
    redactions = [replace(r, code=r.code or exemption_code(_text_in(r, inside))) for r in reading.redactions]
    for box in sorted((redaction.box for redaction in redactions), key=lambda box: box.x0):
        beside = [(box.x0 - word.box.x0, i) for i, word in enumerate(words) if box.y0 <= word.box.cy <= box.y1]
        if before := [place for place in beside if place[0] >= 0]:
            index = min(before)[1]
            words.insert(index + 1, Word(REDACTED, box, size=words[index].size))
        else:
            below = (index for index, word in enumerate(words) if word.box.cy > box.y1)
            words.insert(max(beside)[1] if beside else next(below, len(words)), Word(REDACTED, box))
    return replace(reading, words=tuple(words), redactions=tuple(redactions))


def _text_in(redaction: Redaction, words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words if redaction.box.holds_centre(word.box))


def split_layer(
    layer: Sequence[Word],
    redactions: Sequence[Redaction],
    image: PageImage,
    *,
    trusted: bool = False,
    read: Sequence[Word] = (),
) -> tuple[list[Word], list[CoveredText]]:
    """The words of an earlier OCR that the picture still shows, and the places of those it has covered or erased.

    A `trusted` word is dropped only under a redaction or solid black. `read` are the words that fresh OCR found.
    """
    pixels = grey(image.pixels)
    visible, covered, erased = [], [], []
    for word in layer:
        patch = pixels[window(word.box.scaled(image.scale))]
        around = pixels[window(word.box.padded(0, -word.box.height / 6).scaled(image.scale))]
        # A tight box makes a stroke such as I or - solid too.
        blacked_out = (not trusted or len(word.text) > 2) and patch.size and np.mean(patch < BLACK) > SOLID
        if blacked_out or _lies_under(word, redactions):
            if _is_secret(word, redactions) and not _is_in_sight(word, read, redactions):
                covered.append(CoveredText(*word.box, "layer_under_redaction"))
        elif not trusted and (not around.size or np.ptp(around) < INK_CONTRAST):
            erased.append(word)
        else:
            visible.append(word)
    if len(visible) >= ALIGNED * (len(visible) + len(erased)):
        covered += [
            CoveredText(*word.box, "layer_erased")
            for word in erased
            if sum(map(str.isalnum, word.text)) > 2 and not _has_drifted(word, read)
        ]
    return visible, covered


def _is_in_sight(word: Word, read: Sequence[Word], redactions: Sequence[Redaction]) -> bool:
    """Whether the word is printed in the open within its box, as when OCR gave it a box many lines high."""
    return any(
        other.box.share_inside(word.box) > 0.5 and _is_same(word, other) and not _lies_under(other, redactions)
        for other in read
    )


def _is_same(word: Word, other: Word) -> bool:
    return fuzz.ratio(word.text.casefold(), other.text.casefold()) >= SAME_WORD


def _has_drifted(word: Word, read: Sequence[Word]) -> bool:
    """Whether the word was read nearby. The words of a layer often stand a little off their print."""
    near = word.box.padded(DRIFT_ACROSS * word.box.height, DRIFT_DOWN * word.box.height)
    return any(near.shared_area(other.box) and _is_same(word, other) for other in read)


def _lies_under(word: Word, redactions: Sequence[Redaction]) -> bool:
    return sum(word.box.share_inside(redaction.box) for redaction in redactions) >= UNDER


def _is_secret(word: Word, redactions: Sequence[Redaction]) -> bool:
    """Whether a word under a redaction is withheld text, and not its code or a stray character from its edge."""
    letters = "".join(filter(str.isalnum, word.text)).lower()
    codes = ("".join(filter(str.isalnum, r.code)).lower() for r in redactions if r.box.shared_area(word.box))
    return (
        len(letters) > 1
        and not word.redacted
        and not exemption_code(word.text)
        and not any(letters in c for c in codes)
    )
