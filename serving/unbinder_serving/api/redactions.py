"""Listing redactions, and adding, removing and recoding them. Boxes are on the page as a viewer shows it."""

import getpass
from collections.abc import Sequence
from typing import TYPE_CHECKING

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.progress import SILENT, Progress
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder.workspace.withholding import WithholdingPage, unexplained, withholding_pages

if TYPE_CHECKING:
    from unbinder.extract.withholding_log import LogEntry


def page_redactions(ws: Workspace, page: PageId) -> list["LogEntry"]:
    """The page's boxes, the doubtful ones too."""
    from unbinder.extract.withholding_log import log_entries

    return log_entries(parsed) if (parsed := ws.parsed(page)) else []


def doubtful_redactions(ws: Workspace, offset: int = 0, limit: int = 50) -> tuple[int, list["LogEntry"]]:
    """How many boxes wait for a person, and some of them, in the order of their pages."""
    total = 0
    listed: list[LogEntry] = []
    for each in withholding_pages(ws):
        before, total = total, total + each.withholding.doubtful
        if total > max(before, offset) and len(listed) < limit:  # only such a page's reading is loaded
            doubtful = [entry for entry in page_redactions(ws, each.page) if entry.state == "doubtful"]
            listed += doubtful[max(0, offset - before) :]
    return total, listed[:limit]


def unexplained_pages(ws: Workspace) -> list[WithholdingPage]:
    """The pages that say something is withheld where no box was found."""
    return unexplained(list(withholding_pages(ws)))


def add_redaction(ws: Workspace, page: PageId, box: Sequence[float], codes: str = "", who: str | None = None) -> Change:
    """Withhold all that lies in a box, or confirm a doubtful one. Its words leave the results before this returns."""
    return _label(ws, page, box, "add", codes, who)


def remove_redaction(ws: Workspace, page: PageId, box: Sequence[float], who: str | None = None) -> Change:
    """Say that a box is no redaction. Words in it come back with the next `refresh` or `run`."""
    return _label(ws, page, box, "remove", "", who)


def recode_redaction(ws: Workspace, page: PageId, box: Sequence[float], codes: str, who: str | None = None) -> Change:
    """Replace a redaction's codes. Several are joined by semicolons."""
    return _label(ws, page, box, "recode", codes, who)


def apply_redaction_labels(ws: Workspace, *, progress: Progress = SILENT) -> None:
    """Take the words under added boxes out of the results now, even during a run. Call this after an undo too."""
    from unbinder.records.labels import RedactionLabel

    if ws.labels.ever_given(RedactionLabel):
        from unbinder.pipeline.redaction_labels import amend_pages

        amend_pages(ws, progress)


def _label(ws: Workspace, page: PageId, box: Sequence[float], action: str, codes: str, who: str | None) -> Change:
    from unbinder.labelling.redaction_labels import redaction_label

    if not ws.parsed(page):
        raise UnbinderError(f"page {page.number} of {page.fileid} has not been read")
    change = ws.labels.add([redaction_label(ws, page, Box(*box), action, codes)], who or getpass.getuser())
    apply_redaction_labels(ws)
    return change
