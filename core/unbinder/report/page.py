"""Writing the report as one HTML page that needs nothing else."""

import re
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from unbinder.errors import UnbinderError
from unbinder.progress import SILENT, Progress
from unbinder.report.inputs import ReportInputs
from unbinder.report.sections import SECTIONS
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_collection_output, refuse_to_replace_original
from unbinder.writing import whole_or_absent

LISTED = 25
"""The most rows in a list that could run to thousands. The page says how many are left out."""
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def write_report(ws: Workspace, path: Path, progress: Progress = SILENT) -> None:
    """Write the report. One inside the workspace is deleted when any words are withdrawn."""
    refuse_to_replace_original(ws, path)
    html = report_html(ws, progress)
    try:
        with whole_or_absent(path) as draft:
            draft.write_text(html, encoding="utf-8")
    except OSError as error:
        raise UnbinderError(f"{path} cannot be written: {error.strerror}") from error
    if path.resolve().is_relative_to(ws.root.resolve()):
        record_collection_output(ws, path)


def report_html(ws: Workspace, progress: Progress = SILENT) -> str:
    """The report's page, from the results as they stand."""
    if not (ledger := ws.pages.ledger()).files:
        raise UnbinderError(f"{ws.root} holds no files to report on; add them with `unbinder run` first")
    inputs = ReportInputs(ws, progress)
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"n": "{:,}".format, "percent_of": _percent_of}
    sections = [
        templates.get_template(f"sections/{section.__name__.rpartition('.')[2]}.html").render(
            section.context(inputs), listed=LISTED
        )
        for section in SECTIONS
    ]
    html = templates.get_template("report.html").render(
        name=ws.root.name,
        made=datetime.now(UTC),
        ledger=ledger,
        documents=len(inputs.documents),
        withheld=inputs.withheld,
        sections=sections,
    )
    return _UNPRINTABLE.sub("\ufffd", html)


def _percent_of(part: float, whole: float) -> str:
    """A share in whole percent, but never 0% for a few, nor 100% for nearly all."""
    if not whole:
        return "–"
    percent = 100 * part / whole
    if 0 < percent < 1:
        return "<1%"
    return ">99%" if 99 < percent < 100 else f"{percent:.0f}%"
