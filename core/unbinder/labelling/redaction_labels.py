"""People's redaction labels: checking one, and reading them from a sheet."""

from collections.abc import Iterable, Iterator
from typing import get_args

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.labelling.sheet_cells import EDGES, SheetCells
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.redactions.corrections import SAME
from unbinder.records.documents import PageId
from unbinder.records.labels import RedactionAction, RedactionLabel
from unbinder.spreadsheets.sheet_rows import NumberedRow
from unbinder.workspace import Workspace

REDACTION_COLUMNS = ("file", "page", *EDGES, "action")
ACTIONS: dict[str, RedactionAction] = {action: action for action in get_args(RedactionAction)}
LONGEST_CODES = 200


def redaction_label(ws: Workspace, page: PageId, box: Box, action: str, codes: str = "") -> RedactionLabel:
    """Raises UnbinderError where the label would not do what the person meant."""
    if action not in ACTIONS:
        raise UnbinderError(f"the action is {action!r}; write add, remove or recode")
    if len(codes) > LONGEST_CODES:
        raise UnbinderError(f"the codes run to {len(codes):,} characters, and may have {LONGEST_CODES}")
    if not (box := box.rounded()).area < float("inf") or not box.area:
        raise UnbinderError("the box has no width or no height")
    parts = (" ".join(part.split()) for part in codes.split(";") if action != "remove")
    label = RedactionLabel(page, box, ACTIONS[action], ", ".join(exemption_code(p) or p for p in parts if p))
    if (parsed := ws.parsed(page)) and parsed.reading.status != "failed":
        frame, boxes = parsed.reading.frame, (*parsed.reading.redactions, *parsed.reading.doubtful)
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


def redaction_labels(cells: SheetCells, rows: Iterable[NumberedRow]) -> Iterator[RedactionLabel]:
    """Rows with no action are passed over, so that the exported table can be marked up and given back."""
    for number, row in rows:
        if action := row["action"].casefold():
            page, box, codes = cells.page(number, row), cells.box(number, row), row.get("codes", row.get("code", ""))
            cells.refuse_failed_formula(number, codes)
            if action == "recode" and "codes" not in row and "code" not in row:
                raise cells.fault(number, "to recode a redaction, the sheet needs a column named codes")
            if "when" in row and action in ACTIONS:
                # These were checked when they were first given, against boxes that may since have been read otherwise.
                yield RedactionLabel(page, box.rounded(), ACTIONS[action], codes)
                continue
            with cells.at(number):
                label = redaction_label(cells.ws, page, box, action, codes)
            yield label
