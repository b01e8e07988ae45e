"""People's redaction labels: checking one, and reading them from a sheet."""

import math
from collections.abc import Iterable, Iterator
from typing import get_args

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.labelling.label_rows import EDGES, LabelRow
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.redactions.corrections import SAME
from unbinder.records.documents import PageId
from unbinder.records.labels import RedactionAction, RedactionLabel
from unbinder.workspace import Workspace

REDACTION_COLUMNS = ("file", "page", *EDGES, "action")
ACTIONS: dict[str, RedactionAction] = {action: action for action in get_args(RedactionAction)}
LONGEST_CODES = 200


def redaction_label(ws: Workspace, page: PageId, box: Box, action: str, codes: str = "") -> RedactionLabel:
    """A checked label. Raises UnbinderError where it would not do what the person meant."""
    if action not in ACTIONS:
        raise UnbinderError(f"the action is {action!r}; write add, remove or recode")
    if len(codes) > LONGEST_CODES:
        raise UnbinderError(f"the codes run to {len(codes):,} characters, and may have {LONGEST_CODES}")
    box = box.rounded()
    if not math.isfinite(box.area) or not box.area:
        raise UnbinderError("the box has no width or no height")
    parts = (" ".join(part.split()) for part in codes.split(";") if action != "remove")
    label = RedactionLabel(page, box, ACTIONS[action], ", ".join(exemption_code(p) or p for p in parts if p))
    if (parsed := ws.parsed(page)) and parsed.reading.status != "failed":
        frame = parsed.reading.frame
        boxes = (*parsed.reading.redactions, *parsed.reading.doubtful)
        # A box in the wrong units would leave the words that it was meant for in plain sight.
        if box.share_inside(Box(0, 0, frame.width, frame.height)) < SAME:
            size = f"{frame.width:.0f} by {frame.height:.0f}"
            raise UnbinderError(f"the box lies off the page, which is {size}; use the units of the exported tables")
        if action == "add" and min(box.width, box.height) < 1:
            raise UnbinderError("the box is too small to hide anything; give points for a PDF, and pixels for an image")
        given = (each.box for each in ws.labels.of_kind(RedactionLabel, *page))
        if action != "add" and not any(box.iou(each) > SAME for each in (*given, *(r.shown(frame) for r in boxes))):
            raise UnbinderError(f"there is no redaction there to {action}; copy its box from the redactions table")
    return label


def redaction_labels(ws: Workspace, rows: Iterable[LabelRow]) -> Iterator[RedactionLabel]:
    """The labels in a redactions sheet. Rows with no action say nothing, so the exported table can be marked up."""
    for row in rows:
        if action := row["action"].casefold():
            page, box = row.page(), row.box()
            codes = row.get("codes", row.get("code", ""))
            row.refuse_failed_formula(codes)
            if action == "recode" and "codes" not in row and "code" not in row:
                raise row.fault("to recode a redaction, the sheet needs a column named codes")
            if row.from_labels_export and action in ACTIONS:
                # These were checked when they were first given, against boxes that may since have been read otherwise.
                yield RedactionLabel(page, box.rounded(), ACTIONS[action], codes)
                continue
            with row.naming_faults():
                label = redaction_label(ws, page, box, action, codes)
            yield label
