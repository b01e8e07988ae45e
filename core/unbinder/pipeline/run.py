"""The runner: brings the stages of the table up to date, in order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from unbinder.errors import UnbinderError
from unbinder.payload import key_of
from unbinder.pipeline.document_runner import update_documents
from unbinder.pipeline.embedding import encoders_in_use
from unbinder.pipeline.intake import Inputs, ingest
from unbinder.pipeline.page_runner import update_pages
from unbinder.pipeline.redaction_labels import amend_pages
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.splitting import chained
from unbinder.pipeline.stage import Scope, Stage
from unbinder.pipeline.stages import EMBEDDING, READ, STAGES, TEMPLATES
from unbinder.pipeline.withdrawal import settle_withdrawn
from unbinder.pipeline.work import Keys, Work
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

Due = list[tuple[list[str], str]]
"""Chains of file ids, each with the key that it will be finished under."""


def run(
    ws: Workspace, inputs: Inputs, runtime: Runtime, retry_failed: bool = False, until: Stage[Any] | None = None
) -> bool:
    """Add the inputs and update every stage, or those up to `until`. Returns whether all originals were reached."""
    with ws.running():
        ingest(ws, inputs, runtime.engine, runtime.progress)
        if retry_failed:
            ws.failures.retry()
        amend_pages(ws, runtime.progress)
        unreached = update_pages(ws, runtime)
        settle_withdrawn(ws, runtime.progress)
        _apply_redaction_labels(ws, runtime)
        if not until and not EMBEDDING.active(ws) and ws.pages.ledger().ok:
            try:  # nothing needs the embeddings yet, but having them makes training and discovery quick
                encoders_in_use(ws, runtime)
                update(ws, EMBEDDING, runtime)
            except UnbinderError as error:
                runtime.progress.note(f"Pages are read but not yet embedded: {error}")
        update_until(ws, until, runtime)
    return not unreached


def refresh(ws: Workspace, runtime: Runtime, until: Stage[Any] | None = None) -> None:
    """Apply the newest labels, models and settings to the pages already read. This needs no originals."""
    amend_pages(ws, runtime.progress)  # this much is done even if a run is at work
    with ws.running():
        settle_withdrawn(ws, runtime.progress)
        _apply_redaction_labels(ws, runtime)
        update_until(ws, until, runtime)


def _apply_redaction_labels(ws: Workspace, runtime: Runtime) -> None:
    """Amend the labelled pages, and read again those whose originals are within reach."""
    if amended := amend_pages(ws, runtime.progress):
        update_pages(ws, runtime, only=amended)


def relearn_forms(ws: Workspace) -> None:
    """Have the next run learn all the printed forms afresh."""
    with ws.running():
        if known := ws.results.get(TEMPLATES, COLLECTION):
            key = ws.results.key(TEMPLATES, COLLECTION) or ""
            ws.results.put(TEMPLATES, COLLECTION, key, replace(known, pages=0, whole=False))


def update_until(ws: Workspace, last: Stage[Any] | None, runtime: Runtime) -> None:
    """The caller holds `ws.running()`. A stage that is asked for by name runs even if nothing needs it."""
    for stage in STAGES[: STAGES.index(last) + 1] if last else STAGES:
        if stage.scope is not Scope.PAGE and (stage is last or stage.active(ws)):
            update(ws, stage, runtime)


def update(ws: Workspace, stage: Stage[Any], runtime: Runtime) -> None:
    work = Work(ws, stage, runtime, STAGES)
    if stage.scope is Scope.COLLECTION:
        with work.guard(COLLECTION):
            stage.compute(work)
        return
    by_chain = stage.scope is Scope.FILE and stage.labels
    due: Due = list(stale_chains(work)) if by_chain else [([each], key) for each, key in work.stale_files().items()]
    if not due:
        return
    chains = [list(map(ws.files.get, chain)) for chain, _ in due]
    ws.results.reopen(stage.name, (fileid for chain, _ in due for fileid in chain))
    if stage.activity:
        runtime.progress.start(stage.activity, sum(file.pages for chain in chains for file in chain))
    if stage.scope is Scope.FILE:
        stage.compute(work, chains)
    else:
        update_documents(work, (fileid for (fileid,), _ in due))
    done = ((fileid, key) for chain, key in due if work.failed.isdisjoint(chain) for fileid in chain)
    ws.results.finish(stage.name, done)


def stale_chains(work: Keys) -> Iterator[tuple[list[str], str]]:
    """For a stage that reads labels, and whose results may cross from one file into the next."""
    ws, revisions = work.ws, work.ws.labels.revisions()
    # Most files stand alone and have no labels. Their keys are such that SQLite can check them all at once.
    plain = work.stale_files()
    for chain in chained(ws):
        if len(chain) == 1 and chain[0] not in revisions:
            if chain[0] in plain:
                yield chain, plain[chain[0]]
        elif len(read := ws.results.finished(READ.name, chain)) == len(chain):
            key = key_of(work.of_files, [(fileid, read[fileid], revisions.get(fileid)) for fileid in chain])
            if ws.results.finished(work.stage.name, chain) != dict.fromkeys(chain, key):
                yield chain, key
