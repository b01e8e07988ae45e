"""Writing the report as one HTML page that needs nothing else."""

import platform
import re
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from unbinder.errors import UnbinderError
from unbinder.payload import key_of
from unbinder.pipeline.coders import coder_agreement
from unbinder.progress import SILENT, Progress
from unbinder.report.answers import ANY_TYPE
from unbinder.report.audits import Audits, Correction
from unbinder.report.tallies import STATES, count_codes, count_fields, count_redactions
from unbinder.workspace import Workspace
from unbinder.writing import whole_or_absent

LISTED = 25
"""The most rows in a list that could run to thousands. The page says how many are left out."""
MODELS = {"pages": "Page types and document starts", "regions": "Regions", "codes": "Narrative codes"}
LIBRARIES = ("unbinder", "pymupdf", "tesserocr", "rapidocr", "onnxruntime", "onnxruntime-gpu", "torch", "scikit-learn")
UNREPORTED_SETTINGS = {"serve", "run"}
"""They describe the machine, and change no result."""
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def write_report(ws: Workspace, path: Path, progress: Progress = SILENT) -> None:
    html = report_html(ws, progress)
    try:
        with whole_or_absent(path) as draft:
            draft.write_text(html, encoding="utf-8")
    except OSError as error:
        raise UnbinderError(f"{path} cannot be written: {error.strerror}") from error


def report_html(ws: Workspace, progress: Progress = SILENT) -> str:
    """From the results as they stand."""
    if not (ledger := ws.pages.ledger()).files:
        raise UnbinderError(f"{ws.root} holds no files to report on; add them with `unbinder run` first")
    documents, audits, labels = list(ws.documents()), Audits(ws, progress), ws.labels.pages()
    codes = count_codes(ws, documents)
    typed = {page for page, label in labels.items() if label.page_type}
    typed |= {row.id for row in ws.pages.with_status("blank")}
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"n": "{:,}".format, "percent_of": _percent_of}
    html = templates.get_template("report.html").render(
        name=ws.root.name,
        made=datetime.now(UTC),
        listed=LISTED,
        ledger=ledger,
        embedded=sum(len(file.attachments) for file in ws.files),
        failures=_failures(ws),
        documents=len(documents),
        types=ws.pages.documents_by_type(),
        confirmed=Counter(d.type for d in documents if typed.issuperset(d.pages) and labels.keys() & {*d.pages}),
        any_type=ANY_TYPE,
        type_correction=audits.of_types(),
        withheld=count_redactions(ws, documents, progress),
        states=STATES,
        fields={kind: _repeated(names) for kind, names in count_fields(ws, documents).items()},
        codes=codes,
        code_correction=audits.of_codes([code.name for code in codes.codes]) if codes.codes else Correction(),
        agreement={row.code: row for row in coder_agreement(ws)},
        cards={
            title: (folder.name, card)
            for kind, title in MODELS.items()
            if (folder := ws.models.latest(kind)) and (card := ws.models.card(kind))
        },
        versions=_versions(),
        fingerprint=key_of(sorted(file.sha256 for file in ws.files.with_pages())),
        labels=ws.labels.counts(),
        settings=_settings(ws),
    )
    return _UNPRINTABLE.sub("\ufffd", html)


def _percent_of(part: float, whole: float) -> str:
    """Never 0% for a few, nor 100% for nearly all."""
    if not whole:
        return "–"
    percent = 100 * part / whole
    return "<1%" if 0 < percent < 1 else ">99%" if 99 < percent < 100 else f"{percent:.0f}%"


def _failures(ws: Workspace) -> list[tuple[str, int | None, str]]:
    names = ws.files.names()
    files = [(file.name, None, file.reason) for file in ws.files if file.status == "failed"]
    pages = [(names[row.id.fileid], row.id.number, row.reason) for row in ws.pages.with_status("failed")]
    return [*files, *sorted(pages)]


def _repeated(fields: Mapping[str, Counter[str]]) -> list[tuple[str, Counter[str]]]:
    """The commonest first. What looks like a field's name in one document alone may be a person's."""
    return sorted((item for item in fields.items() if item[1].total() > 1), key=lambda item: -item[1].total())


def _versions() -> dict[str, str]:
    found = {name: each.version for name in LIBRARIES for each in metadata.distributions(name=name)}
    return found | {"Python": platform.python_version()}


def _settings(ws: Workspace) -> dict[str, str]:
    sections = ws.settings.model_dump(mode="json", exclude=UNREPORTED_SETTINGS)
    sections["pages"]["encoders"] = ws.settings.pages.encoders.model_dump()
    return {
        name: yaml.safe_dump(values, default_flow_style=True, sort_keys=False, allow_unicode=True).strip()[1:-1]
        for name, values in sections.items()
        if values
    }
