"""People's word on a page's redactions, applied to its reading."""

from collections.abc import Sequence
from dataclasses import replace

from unbinder.geometry import Box, Frame, enclose
from unbinder.records.labels import RedactionLabel
from unbinder.records.reading import Reading, Redaction, Word

SAME, UNMOVED = 0.5, 0.9
"""The overlap at which a label means a box, and at which it leaves the box's edges as they are."""


def corrected(reading: Reading, labels: Sequence[RedactionLabel]) -> Reading:
    """Takes a reading with no tokens, and the labels oldest first. Applying them twice changes nothing more."""
    for at, label in enumerate(labels):
        if not any(later.action == "remove" and later.box.iou(label.box) > SAME for later in labels[at + 1 :]):
            reading = _with_label(reading, label)
    return reading


def is_removed(redaction: Redaction, frame: Frame, labels: Sequence[RedactionLabel]) -> bool:
    """Whether a person's last word on the box is that it is no redaction."""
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
        # What a box held was kept from OCR, and is not known to be blank until the page is read again.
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
        taken = enclose([redaction.box, *(w.box for w in set(reading.words) - set(rest.words) if not w.mark)])
        redaction = replace(redaction, box=redaction.box._replace(x0=taken.x0, x1=taken.x1), drawn=label.box)
    redactions = sorted((*rest.redactions, redaction), key=lambda each: (each.box.y0, each.box.x0))
    return replace(rest, status="ok", redactions=tuple(redactions))


def _upright(box: Box, frame: Frame) -> Box:
    """Of the same size, since a box that grew with the skew would take in the lines above and below."""
    turned, moved = replace(frame, skew=0).to_upright(box), frame.to_upright(box)
    return turned.shifted(moved.cx - turned.cx, moved.cy - turned.cy).rounded()


def _without_contents(reading: Reading, shown: Box) -> Reading:
    box = _upright(shown, reading.frame)

    def is_under(word: Word) -> bool:
        """Half a letter is enough, or the rest of the word would give the hidden part away."""
        place, turn = reading.frame.to_page(word.box), (reading.frame.turn + word.turn) % 180
        along, across = (place.y_overlap(shown), place.x_overlap(shown))[:: 1 if turn else -1]
        length, height = (place.height, place.width)[:: 1 if turn else -1]
        return across > 0.4 * min(height, shown.width, shown.height) and along > 0.5 * length / max(len(word.text), 1)

    # A comment on the passage, or a form's own data, may repeat what the box hides.
    notes = {w.line for w in reading.words if w.mark == "form_data" or (w.mark == "comment" and w.box.shared_area(box))}
    return replace(
        reading,
        words=tuple(word for word in reading.words if not (is_under(word) or word.line in notes)),
        checkboxes=tuple(each for each in reading.checkboxes if not box.holds_centre(each.box)),
        unread=tuple(each for each in reading.unread if each.share_inside(box) < 0.5),
    )
