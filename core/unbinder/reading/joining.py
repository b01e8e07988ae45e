"""Putting together what a page's own content says and what its pixels add."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from unbinder.geometry import Box, Frame
from unbinder.reading.digital.covers import WordGrid
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.rules import merge_rules
from unbinder.records.reading import CoveredText, Reading, Redaction, Word

STAMP_SHARE = 0.02


def joined(own: Reading, seen: Reading) -> Reading:
    """Both must be in one frame."""
    taken = [r.box for r in own.redactions] + [c.box for c in own.checkboxes]
    words = WordGrid(own.words)

    def credible(found: Sequence[Redaction]) -> Iterator[Redaction]:
        # Digital text is exact, so a box that holds other words than a code is a heading or a cell, or hides them.
        new = (each for each in found if _is_new(each.box, taken))
        return (each for each in new if each.style == "obscured" or _is_bare(each, words.within(each.box)))

    offset = max((word.line + 1 for word in own.words), default=0)
    return replace(
        own,
        words=(*own.words, *(replace(word, line=word.line + offset) if offset else word for word in seen.words)),
        redactions=(*own.redactions, *credible(seen.redactions)),
        doubtful=(*own.doubtful, *credible(seen.doubtful)),
        checkboxes=(*own.checkboxes, *(c for c in seen.checkboxes if _is_new(c.box, taken))),
        rules=tuple(merge_rules(own.rules + seen.rules, offset=1.5, gap=3))
        if own.rules and seen.rules
        else own.rules + seen.rules,
        shades=(*own.shades, *(shade for shade in seen.shades if _is_new(shade, own.shades))),
        source=("mixed" if seen.words else "digital") if own.words else seen.source,
        engine=seen.engine,
        unread=own.unread + seen.unread,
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
    return not any(max(box.share_inside(other), other.share_inside(box)) > 0.5 for other in known)


def _is_bare(redaction: Redaction, words: Sequence[Word]) -> bool:
    """Whether the words in a box are only its code, or the corner of a stamp that reaches into a large outline."""
    text, area = " ".join(word.text for word in words), sum(word.box.area for word in words)
    stamped = redaction.style == "outlined" and area < STAMP_SHARE * redaction.box.area
    return len(text) <= 2 or stamped or bool(exemption_code(text))
