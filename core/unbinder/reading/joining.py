"""Putting together what a page's digital content says and what its pixels add."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from unbinder.geometry import Box, Frame
from unbinder.reading.line_pieces import merge_rules
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.word_index import WordIndex
from unbinder.records.reading import CoveredText, Reading, Redaction, Word

STAMP_SHARE = 0.02
SAME_BOX = 0.5
"""The share of either of two boxes that lies in the other."""
STRAY_CHARACTERS = 2
RULE_OFFSET, RULE_GAP = 1.5, 3
"""In points: how far apart the drawn and the scanned pieces of one line may be."""


def joined(digital: Reading, from_pixels: Reading) -> Reading:
    """One reading from a page's digital content and what its pixels add. Both must be in one frame."""
    taken = [r.box for r in digital.redactions] + [c.box for c in digital.checkboxes]
    words = WordIndex(digital.words)

    def credible(found: Sequence[Redaction]) -> Iterator[Redaction]:
        # Digital text is exact, so a box that holds other words than a code is a heading or a cell, or hides them.
        new = (each for each in found if _is_new(each.box, taken))
        return (each for each in new if each.style == "obscured" or _is_bare(each, words.within(each.box)))

    offset = max((word.line + 1 for word in digital.words), default=0)
    rules = digital.rules + from_pixels.rules
    if digital.rules and from_pixels.rules:
        rules = tuple(merge_rules(rules, offset=RULE_OFFSET, gap=RULE_GAP))
    return replace(
        digital,
        words=(
            *digital.words,
            *(replace(word, line=word.line + offset) if offset else word for word in from_pixels.words),
        ),
        redactions=(*digital.redactions, *credible(from_pixels.redactions)),
        doubtful=(*digital.doubtful, *credible(from_pixels.doubtful)),
        checkboxes=(*digital.checkboxes, *(c for c in from_pixels.checkboxes if _is_new(c.box, taken))),
        rules=rules,
        shades=(*digital.shades, *(shade for shade in from_pixels.shades if _is_new(shade, digital.shades))),
        source=("mixed" if from_pixels.words else "digital") if digital.words else from_pixels.source,
        engine=from_pixels.engine,
        unread=digital.unread + from_pixels.unread,
    )


def reframed(reading: Reading, frame: Frame) -> Reading:
    """The same reading for another way of setting the page upright."""
    if frame == reading.frame:
        return reading

    def moved(box: Box) -> Box:
        return frame.to_upright(reading.frame.to_page(box)).rounded()

    return replace(
        reading,
        frame=frame,
        words=tuple(replace(word, box=moved(word.box)) for word in reading.words),
        redactions=tuple(replace(redaction, box=moved(redaction.box)) for redaction in reading.redactions),
        doubtful=tuple(replace(each, box=moved(each.box)) for each in reading.doubtful),
        checkboxes=tuple(replace(checkbox, box=moved(checkbox.box)) for checkbox in reading.checkboxes),
        rules=tuple(map(moved, reading.rules)),
        shades=tuple(map(moved, reading.shades)),
        pictures=tuple(map(moved, reading.pictures)),
        curves=tuple(map(moved, reading.curves)),
        covered=tuple(CoveredText(*moved(covered.box), covered.cause) for covered in reading.covered),
        unread=tuple(map(moved, reading.unread)),
    )


def stretched(words: Sequence[Word], source: Frame, target: Frame) -> list[Word]:
    """The words of an hOCR page, scaled to the page it was made from."""
    across, down = target.width / source.width, target.height / source.height
    return [
        replace(word, box=Box(word.box.x0 * across, word.box.y0 * down, word.box.x1 * across, word.box.y1 * down))
        for word in words
    ]


def _is_new(box: Box, known: Sequence[Box]) -> bool:
    return not any(max(box.share_inside(other), other.share_inside(box)) > SAME_BOX for other in known)


def _is_bare(redaction: Redaction, words: Sequence[Word]) -> bool:
    """Whether the words in a box are only its code, or the corner of a stamp that reaches into a large outline."""
    text, area = " ".join(word.text for word in words), sum(word.box.area for word in words)
    stamped = redaction.style == "outlined" and area < STAMP_SHARE * redaction.box.area
    return len(text) <= STRAY_CHARACTERS or stamped or bool(exemption_code(text))
