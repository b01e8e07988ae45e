"""Bringing a collection up to date, asking what is in it, and writing it out."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from unbinder.config.reading import OcrMode
from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError, WorkspaceBusy
from unbinder.pipeline.runtime import Runtime
from unbinder.progress import SILENT, Progress
from unbinder.workspace import Workspace
from unbinder.workspace import search as searching
from unbinder_serving.runtime import open_runtime

if TYPE_CHECKING:
    from unbinder.export.formats import Format
    from unbinder.extract.coverage import Coverage

DOCUMENTS_COVERED = 500

PathLike = str | os.PathLike[str]


def run(
    ws: Workspace,
    paths: Iterable[PathLike] = (),
    *,
    hocr: Iterable[PathLike] = (),
    ocr: OcrMode | None = None,
    batch: str | None = None,
    device: DeviceChoice | None = None,
    workers: int | None = None,
    engine: Literal["local", "ray"] = "local",
    address: str | None = None,
    retry_failed: bool = False,
    progress: Progress = SILENT,
    runtime: Runtime | None = None,
) -> bool:
    """Add the paths and bring every stage up to date. Returns whether every file and page could be read.

    A server gives the `runtime` that it has open, in place of the options that choose one.
    """
    added = list(map(Path, paths))
    opening = open_runtime(ws.settings, device, workers, progress, engine=engine, address=address, warm=bool(added))
    with nullcontext(runtime) if runtime else opening as runtime:
        from unbinder.pipeline import run as pipeline
        from unbinder.pipeline.intake import Inputs

        reached = pipeline.run(ws, Inputs(added, list(map(Path, hocr)), ocr, batch), runtime, retry_failed)
    return reached and ws.pages.ledger().clean


def add_files(ws: Workspace, paths: Iterable[Path], runtime: Runtime, batch: str | None = None) -> None:
    """Index files and those inside them, so that their pages can be counted. The next `run` reads them."""
    from unbinder.pipeline.intake import Inputs, ingest

    with ws.running():
        ingest(ws, Inputs(list(paths), batch=batch), runtime.executor, runtime.progress)


def apply(ws: Workspace, *, progress: Progress = SILENT) -> None:
    """Apply the newest labels and models to the pages already read. Raises WorkspaceBusy while a run is at work."""
    from unbinder.pipeline import run as pipeline

    with open_runtime(ws.settings, progress=progress) as runtime:
        pipeline.refresh(ws, runtime)


def refresh(ws: Workspace, *, progress: Progress = SILENT) -> None:
    """Apply the newest labels and models, unless a run is at work."""
    try:
        apply(ws, progress=progress)
    except WorkspaceBusy:
        progress.note("A run is at work, so these results are as they stand now and may lack the newest labels.")


@dataclass(frozen=True, slots=True)
class Status:
    labels: Mapping[str, int]
    """How many there are of each kind."""
    misfits: int
    """How many region labels no longer fit their page's words."""
    scores: Mapping[str, Mapping[str, float]]
    """The scores of the newest model of each kind, by its kind and version."""


def status(ws: Workspace) -> Status:
    """The workspace's labels and models, in numbers."""
    from unbinder.queries.stored import misfit_labels

    labels = ws.labels.counts()
    scores = {
        f"{kind}/{bundle.name}": (ws.models.card(kind) or {}).get("scores", {})
        for kind, bundle in ws.models.newest().items()
    }
    return Status(labels, len(misfit_labels(ws)) if labels.get("region") else 0, scores)


def search(
    ws: Workspace, query: str, *, regex: bool = False, page_type: str | None = None, offset: int = 0, limit: int = 20
) -> searching.Hits:
    """Pages with all of the query's words, or that match it as a pattern."""
    page_type = page_type and searching.known_type(ws, page_type)
    return (searching.search_regex if regex else searching.search)(ws, query, page_type, offset, limit)


def export_search(ws: Workspace, query: str, to: PathLike, *, regex: bool = False, page_type: str | None = None) -> int:
    """Write every page that `search` finds as a row of a CSV file, with its stamps. Returns how many there are."""
    from unbinder.export.search_results import write_hits

    return write_hits(ws, Path(to), query, regex, page_type and searching.known_type(ws, page_type))


def fields(
    ws: Workspace, types: Sequence[str] = (), *, relearn: bool = False, progress: Progress = SILENT
) -> dict[str, list["Coverage"]]:
    """Each type's fields, checkboxes and table columns, from a sample of up to `DOCUMENTS_COVERED` documents."""
    from unbinder.extract.coverage import field_coverage
    from unbinder.pipeline.run import relearn_forms
    from unbinder.queries.stored import document_facts, find_document

    if relearn:
        relearn_forms(ws)
    refresh(ws, progress=progress)
    if not (counts := ws.pages.documents_by_type()):
        raise UnbinderError(f"{ws.root} has no documents yet; add some with `unbinder run`")
    if missing := [kind for kind in types if kind not in counts]:
        raise UnbinderError(f"no document has the type {missing[0]!r}; the types are {', '.join(counts)}")
    samples = {kind: ws.pages.first_pages(kind, DOCUMENTS_COVERED) for kind in types or counts}
    return {
        kind: field_coverage(document_facts(ws, find_document(ws, each)) for each in ids)
        for kind, ids in samples.items()
    }


def report(ws: Workspace, output: PathLike | None = None, *, progress: Progress = SILENT) -> Path:
    """Write one HTML page of the counts and how far they can be trusted; by default, into the workspace."""
    from unbinder.report.page import write_report

    path = Path(output or ws.root / "report.html")
    # A slip of the hand must not put the report in the place of an original.
    if path.suffix.lower() not in (".html", ".htm"):
        raise UnbinderError(f"{path}: the report is an HTML page, so give a name that ends in .html")
    refresh(ws, progress=progress)
    write_report(ws, path, progress)
    return path


def export(
    ws: Workspace,
    kind: "Format",
    to: PathLike,
    *,
    types: Collection[str] = (),
    unconfirmed: bool = False,
    name: str | None = None,
    progress: Progress = SILENT,
) -> str:
    """Write an export that reflects the newest labels and models, and say what it holds.

    `name` is a template for each document's file, such as `{date}_{from}_{stamp}`.
    """
    from unbinder.export import formats

    refresh(ws, progress=progress)
    return formats.export(ws, kind, Path(to), types, unconfirmed, name or formats.BY_TYPE)
