"""Laying people's values over those that were read, however the page has been read since."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rapidfuzz.fuzz import ratio

from unbinder.extract.page_words import reading_order
from unbinder.extract.wording import name_key
from unbinder.geometry import Box
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import Field
from unbinder.records.labels import ValueLabel
from unbinder.records.layout import Cell, Region
from unbinder.records.messages import MESSAGE_COLUMNS
from unbinder.records.page_view import shown
from unbinder.records.reading import REDACTED
from unbinder.records.values import Anchor
from unbinder.spelling import plain

PERSON = "person"
CELL_TEXT = "text"
"""The one column of the cells table."""
MISREAD_ALIKE = 75
"""How like the value before it a correction is, in percent, when it only mends a misreading."""
LEAST_OVERLAP = 0.5
"""The share of the smaller box that lies in the other, for two anchors to be one place."""


def matching_anchor(given: Anchor, anchors: Sequence[Anchor]) -> int | None:
    """The index of the anchor that stands where the given one does, if any.

    An anchor with no box matches only a column that the page has once.
    """
    on_page = [at for at, each in enumerate(anchors) if (each.table, each.page) == (given.table, given.page)]
    named = [at for at in on_page if name_key(anchors[at].column) == name_key(given.column)]
    if not (box := given.box):
        return named[0] if len(named) == 1 else None
    boxes = {at: other for at in on_page if (other := anchors[at].box)}
    close = [
        at
        for at in named
        if at in boxes and max(box.share_inside(boxes[at]), boxes[at].share_inside(box)) > LEAST_OVERLAP
    ]
    # New OCR may spell a field's name differently, but leaves its value where it was.
    if not close and given.table == "fields":
        close = [at for at in boxes if box.iou(boxes[at]) > LEAST_OVERLAP]
    return max(close, key=lambda at: box.iou(boxes[at]), default=None)


def match_labels(labels: Sequence[ValueLabel], anchors: Sequence[Anchor]) -> dict[int, ValueLabel]:
    """The label of each anchor that has one, by the anchor's index. Of two labels for one place, the later wins."""
    on_page = defaultdict[PageId, list[int]](list)
    for at, anchor in enumerate(anchors):
        on_page[anchor.page].append(at)
    matched = {}
    for label in labels:
        indexes = on_page[label.page]
        if (found := matching_anchor(label.anchor, [anchors[at] for at in indexes])) is not None:
            matched[indexes[found]] = label
    return matched


def withhold_redacted(labels: Sequence[ValueLabel], pages: Iterable[ParsedPage]) -> Sequence[ValueLabel]:
    """The labels, with the values withheld that a person has since drawn a redaction over.

    Where a value's place is not known, that is any whose words have left a document that has such a redaction. One
    that was given in place of a redaction stands.
    """
    if not (exposed := [label for label in labels if label.state == "present" and REDACTED not in label.before]):
        return labels
    drawn: list[tuple[PageId, Box]] = []
    texts: list[str] = []
    labelled = {label.page for label in exposed}
    read: dict[PageId, ParsedPage] = {}
    for page in pages:
        drawn += ((page.id, each.drawn) for each in page.reading.redactions if each.drawn)
        texts.append(plain(" ".join(page.reading.words[at].text for at in reading_order(page))))
        if page.id in labelled:
            read[page.id] = page

    def is_hidden(label: ValueLabel) -> bool:
        box, table = label.anchor.box, label.anchor.table
        covered = any(page == label.page and box and box.shared_area(other) for page, other in drawn)
        if box and (table in ("fields", "cells") or (table == "records" and covered)):
            return covered
        if label.page in read and _still_printed(label, read[label.page]):
            return False
        value, before = plain(label.value), plain(label.before)
        spellings = (value, before) if ratio(value, before) >= MISREAD_ALIKE else (value,)
        return not any(spelling in text for spelling in spellings for text in texts)

    withheld = set(filter(is_hidden, exposed)) if drawn else set()
    return [replace(each, value=REDACTED, state="redacted") if each in withheld else each for each in labels]


def _still_printed(label: ValueLabel, page: ParsedPage) -> bool:
    """Whether the label corrects a value of a record or a message, which can still be read in full on the page."""
    words, box, before = page.reading.words, label.anchor.box, plain(label.before)
    in_order = (words[at] for at in reading_order(page))
    if label.anchor.table == "records" and box:
        in_order = (word for word in in_order if shown(page.reading.frame, word.box).share_inside(box) > LEAST_OVERLAP)
    elif not (label.anchor.table == "messages" and label.anchor.column in MESSAGE_COLUMNS):
        return False
    return bool(before) and before in plain(" ".join(word.text for word in in_order))


def field_anchor(field: Field) -> Anchor:
    """Where a correction of the field is anchored."""
    return Anchor("fields", field.page, field.name, field.box.rounded())


def corrected_fields(fields: Sequence[Field], labels: Sequence[ValueLabel]) -> tuple[Field, ...]:
    """The fields, with each label's value in place of the one that it corrects."""
    given = match_labels(labels, list(map(field_anchor, fields))) if labels else {}
    return tuple(corrected_field(field, given[at]) if at in given else field for at, field in enumerate(fields))


def corrected_field(field: Field, label: ValueLabel) -> Field:
    return replace(field, value=label.value, state=label.state, source=PERSON, confidence=1.0)


def cell_anchor(page: ParsedPage, cell: Cell) -> Anchor:
    """Where a correction of the cell is anchored."""
    return Anchor("cells", page.id, CELL_TEXT, shown(page.reading.frame, cell.box))


def corrected_cells(page: ParsedPage, labels: Sequence[ValueLabel]) -> ParsedPage:
    """The page, with each label's text in place of that of the table cell that it corrects."""
    if not (labels := [label for label in labels if (label.anchor.table, label.page) == ("cells", page.id)]):
        return page
    labels = withhold_redacted(labels, [page])
    cells = [cell for table in page.layout.tables for cell in table.cells]
    given = {
        cells[at]: label for at, label in match_labels(labels, [cell_anchor(page, cell) for cell in cells]).items()
    }

    def corrected(region: Region) -> Region:
        if not region.table:
            return region
        new_cells = (
            replace(cell, text=given[cell].value, state=given[cell].state, corrected=True) if cell in given else cell
            for cell in region.table.cells
        )
        return replace(region, table=replace(region.table, cells=tuple(new_cells)))

    return replace(page, layout=replace(page.layout, regions=tuple(map(corrected, page.layout.regions))))
