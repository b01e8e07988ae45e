"""People's corrections to a page's redactions, applied to its reading."""

from collections.abc import Sequence
from dataclasses import replace

from unbinder.geometry import Box, Frame, enclose
from unbinder.reading.redactions.detector import OVERLAPPING, top_to_bottom
from unbinder.records.labels import RedactionLabel
from unbinder.records.reading import Reading, Redaction, Word

SAME, UNMOVED = 0.5, 0.9
"""The overlap at which a label means a box, and at which it leaves the box's edges as they are."""
ON_THE_LINE = 0.4
"""The share of a word's height that a box must cover to hide it."""


def corrected(reading: Reading, labels: Sequence[RedactionLabel]) -> Reading:
    """Apply labels, oldest first, to a reading with no tokens. Applying them twice changes nothing more."""
    for at, label in enumerate(labels):
        if not any(later.action == "remove" and later.box.iou(label.box) > SAME for later in labels[at + 1 :]):
            reading = _with_label(reading, label)
    return reading


def is_removed(redaction: Redaction, frame: Frame, labels: Sequence[RedactionLabel]) -> bool:
    """Whether the latest label on the box says that it is no redaction."""
    actions = [label.action for label in labels if redaction.shown(frame).iou(label.box) > SAME]
    return actions[-1:] == ["remove"]


def _with_label(reading: Reading, label: RedactionLabel) -> Reading:
    def overlap(redaction: Redaction) -> float:
        return redaction.shown(reading.frame).iou(label.box)

    meant = max((each for each in reading.redactions if overlap(each) > SAME), key=overlap, default=None)
    doubted = [each for each in reading.doubtful if overlap(each) > SAME]
    rest = replace(
        reading,
        redactions=tuple(each for each in reading.redactions if each is not meant),
        doubtful=tuple(each for each in reading.doubtful if each not in doubted),
        unread=tuple(box for box in reading.unread if all(box != each.box for each in doubted)),
    )
    if label.action == "remove":
        # What a box held was hidden from OCR, and is not known to be blank until the page is read again.
        return replace(rest, unread=(*rest.unread, meant.box)) if meant and reading.source != "digital" else rest
    box = _upright(label.box, reading.frame)
    redaction = replace(meant or next(iter(doubted), Redaction(box, "black")), confidence=1.0, labelled=True)
    if label.code or label.action == "recode":
        redaction = replace(redaction, code=label.code, code_source="person")
    if label.action == "add" or not meant or overlap(meant) < UNMOVED:
        if overlap(redaction) < UNMOVED:
            redaction = replace(redaction, box=box)
        rest = _without_contents(rest, label.box)
        # The token stands for the whole of each word that it takes, so that no gap opens in the line.
        taken = [word.box for word in set(reading.words) - set(rest.words) if not word.mark]
        x0, _, x1, _ = enclose([redaction.box, *taken])
        redaction = replace(redaction, box=redaction.box._replace(x0=x0, x1=x1), drawn=label.box)
    return replace(rest, status="ok", redactions=top_to_bottom((*rest.redactions, redaction)))


def _upright(box: Box, frame: Frame) -> Box:
    """The box on the upright page. It keeps its size: one that grew with the skew would take in other lines."""
    turned, moved = replace(frame, skew=0).to_upright(box), frame.to_upright(box)
    return turned.shifted(moved.cx - turned.cx, moved.cy - turned.cy).rounded()


def _without_contents(reading: Reading, shown: Box) -> Reading:
    """The reading without what lies under a box on the page as shown."""
    box = _upright(shown, reading.frame)
    # A comment on the passage, or a form's stored data, may repeat what the box hides.
    note_lines = {
        word.line
        for word in reading.words
        if word.mark == "form_data" or (word.mark == "comment" and word.box.shared_area(box))
    }
    words = (word for word in reading.words if word.line not in note_lines)
    return replace(
        reading,
        words=tuple(word for word in words if not _is_under(word, shown, reading.frame)),
        checkboxes=tuple(each for each in reading.checkboxes if not box.holds_centre(each.box)),
        unread=tuple(each for each in reading.unread if each.share_inside(box) < OVERLAPPING),
    )


def _is_under(word: Word, shown: Box, frame: Frame) -> bool:
    """Whether the box hides half a letter of the word or more, which the rest of the word would give away."""
    place = frame.to_page(word.box)
    along, across = place.x_overlap(shown), place.y_overlap(shown)
    length, height = place.width, place.height
    if (frame.turn + word.turn) % 180:
        along, across, length, height = across, along, height, length
    letter_width = length / max(len(word.text), 1)
    return across > ON_THE_LINE * min(height, shown.width, shown.height) and along > letter_width / 2
