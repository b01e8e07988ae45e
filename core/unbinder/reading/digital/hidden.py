"""The words that a PDF page holds and does not show."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse

from unbinder.geometry import Box, enclose
from unbinder.reading.digital.characters import Characters
from unbinder.reading.digital.covers import WHITE, flat_tone
from unbinder.reading.digital.drawing import Drawing
from unbinder.reading.digital.pictured import shows_text
from unbinder.reading.digital.visibility import Visibility
from unbinder.records.reading import CoverCause, CoveredText, PageImage, Redaction, Word

MAX_STAMP_WORDS = 80
"""A page with more visible words has a body of text, and not only stamps and headers."""
BRACKETS = "()[]"
_ZERO = re.compile(r"[$€£]?0(?:[.,]0+)?%?")


def covered_texts(
    hidden: Mapping[Word, CoverCause], redactions: Sequence[Redaction], marked: Sequence[CoveredText]
) -> Iterator[CoveredText]:
    """The places of the hidden words, each put down to the redaction that it lies in, if any."""
    for word, cause in hidden.items():
        if any(mark.cause == "unapplied_mark" and word.box.share_inside(mark.box) == 1 for mark in marked):
            continue
        redacted = any(redaction.box.holds_centre(word.box) for redaction in redactions)
        yield CoveredText(*word.box, "under_redaction" if redacted else cause)


def find_hidden(
    characters: Characters, visibility: Visibility, drawing: Drawing, seen: Sequence[Word], background: PageImage
) -> tuple[list[Word], dict[Word, CoverCause]]:
    """The words of an OCR layer, which is never painted or lies under its scan, and other hidden words with why."""
    layer: list[Word] = []
    hidden: dict[Word, CoverCause] = {}
    body = enclose(word.box for word in seen) if len(seen) > MAX_STAMP_WORDS and not visibility.seen.all() else None
    scans: dict[int, bool] = {-1: False}
    for word, first in zip(*characters.words(~visibility.seen & ~visibility.outside), strict=True):
        if (cover := int(visibility.cover[first])) not in scans:
            patch = drawing.patches[cover]
            scans[cover] = patch.kind == "image" and shows_text(background, patch.box)
        if scans[cover] or not characters.painted[first]:
            layer.append(word)
        elif any(map(str.isalnum, word.text)) and not _is_unprinted(word, cover, body, background):
            hidden[word] = "painted_over" if cover >= 0 else "invisible"
    # A page painted twice over, or a shadow under a heading, hides nothing.
    places: dict[str, list[Box]] = {word.text.strip(BRACKETS): [] for word in (*layer, *hidden)}
    for word in seen if places else ():
        places.get(word.text.strip(BRACKETS), []).append(word.box)

    def is_shown_too(word: Word) -> bool:
        return any(map(word.box.shared_area, places[word.text.strip(BRACKETS)]))

    return list(filterfalse(is_shown_too, layer)), {word: hidden[word] for word in filterfalse(is_shown_too, hidden)}


def _is_unprinted(word: Word, cover: int, body: Box | None, background: PageImage) -> bool:
    """Whether a hidden word was only left unprinted, so that nothing was withheld.

    Typesetters leave job names in white in the margins, and report writers blank a zero by making it white.
    """
    in_margin = body and not body.holds_centre(word.box)
    if cover >= 0 or not (in_margin or _ZERO.fullmatch(word.text)):
        return False
    return (flat_tone(background, word.box) or 0) > WHITE
