"""The runner: adds files, reads their pages, and brings the later stages of the table up to date."""

from dataclasses import replace
from typing import Any

from unbinder.errors import UnbinderError
from unbinder.execution.scheduling import run_steps, side_by_side
from unbinder.pipeline.embedding import encoders_in_use
from unbinder.pipeline.intake import Inputs, ingest
from unbinder.pipeline.overlap import embed_while_reading, follow_files
from unbinder.pipeline.page_runner import PageRunner
from unbinder.pipeline.redaction_labels import amend_pages
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.stage import Stage
from unbinder.pipeline.stage_runner import stages_until, update_stages
from unbinder.pipeline.stages import EMBEDDING, TEMPLATES
from unbinder.pipeline.withdrawal import finish_withdrawals
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

FEW_PAGES = 8
"""So few are finished sooner in this process than in workers that others may be waiting for."""


def run(
    ws: Workspace, inputs: Inputs, runtime: Runtime, retry_failed: bool = False, until: Stage[Any] | None = None
) -> bool:
    """Add the inputs and update every stage, or those up to `until`. Returns whether all originals were reached."""
    with ws.running():
        ingest(ws, inputs, runtime.executor, runtime.progress)
        if retry_failed:
            ws.failures.retry()
        amend_pages(ws, runtime.progress)
        reader = PageRunner(ws, runtime)
        many = reader.total > FEW_PAGES
        if many:
            _read_overlapped(ws, reader, runtime, until)
        else:
            run_steps(runtime.executor, reader.steps())
        reader.finish()
        finish_withdrawals(ws, runtime.progress)
        _apply_redaction_labels(ws, runtime)
        if not until and not EMBEDDING.active(ws) and ws.pages.any_readable():
            _embed_ahead(ws, runtime)
        update_until(ws, until, runtime, workers_ready=many)
    return not reader.unreached


def refresh(ws: Workspace, runtime: Runtime, until: Stage[Any] | None = None) -> None:
    """Apply the newest labels, models and settings to the pages already read. This needs no originals."""
    amend_pages(ws, runtime.progress)  # this much is done even if a run is at work
    with ws.running():
        finish_withdrawals(ws, runtime.progress)
        _apply_redaction_labels(ws, runtime)
        update_until(ws, until, runtime)


def relearn_forms(ws: Workspace) -> None:
    """Have the next run learn all the printed forms afresh."""
    with ws.running():
        if known := ws.results.get(TEMPLATES, COLLECTION):
            key = ws.results.key(TEMPLATES, COLLECTION) or ""
            ws.results.put(TEMPLATES, COLLECTION, key, replace(known, pages=0, whole=False))


def update_until(ws: Workspace, last: Stage[Any] | None, runtime: Runtime, workers_ready: bool = False) -> None:
    """Update the stages after reading, as far as `last`. The caller holds `ws.running()`."""
    with ws.pinning_models():
        run_steps(runtime.executor, update_stages(ws, stages_until(ws, last), runtime, workers_ready))


def update(ws: Workspace, stage: Stage[Any], runtime: Runtime) -> None:
    """Update one stage, whose needs are up to date. The caller holds `ws.running()`."""
    run_steps(runtime.executor, update_stages(ws, [stage], runtime))


def _read_overlapped(ws: Workspace, reader: PageRunner, runtime: Runtime, until: Stage[Any] | None) -> None:
    with ws.pinning_models():
        stages = stages_until(ws, until)
        followers = [follow_files(ws, reader, stages, runtime)]
        if not until or EMBEDDING in stages:
            followers.insert(0, embed_while_reading(ws, reader, runtime))
        run_steps(runtime.executor, side_by_side(*followers, reader.steps()))


def _embed_ahead(ws: Workspace, runtime: Runtime) -> None:
    """Nothing needs the embeddings yet, but having them makes training and discovery quick."""
    try:
        encoders_in_use(ws, runtime)
        update(ws, EMBEDDING, runtime)
    except UnbinderError as error:
        runtime.progress.note(f"Pages are read but not yet embedded: {error}")


def _apply_redaction_labels(ws: Workspace, runtime: Runtime) -> None:
    """Amend the labelled pages, and read again those whose originals are within reach."""
    if amended := amend_pages(ws, runtime.progress):
        reader = PageRunner(ws, runtime, only=amended)
        run_steps(runtime.executor, reader.steps())
        reader.finish()
