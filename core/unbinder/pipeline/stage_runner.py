"""Bringing the stages that follow reading up to date, side by side where one does not need another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from unbinder.execution.scheduling import Steps, side_by_side
from unbinder.payload import key_of
from unbinder.pipeline.document_runner import update_documents
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.splitting import chained
from unbinder.pipeline.stage import Scope, Stage
from unbinder.pipeline.stages import READ, SPLIT, STAGES
from unbinder.pipeline.work import Keys, Work
from unbinder.progress import HeldProgress
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

Due = tuple[list[str], str]
"""A chain of file ids, with the key that it will be finished under."""


def stages_until(ws: Workspace, last: Stage[Any] | None) -> list[Stage[Any]]:
    """The active stages after reading, as far as `last`. That one is included even if nothing needs it."""
    table = STAGES[: STAGES.index(last) + 1] if last else STAGES
    return [stage for stage in table if stage.scope is not Scope.PAGE and (stage is last or stage.active(ws))]


def update_stages(ws: Workspace, stages: Sequence[Stage[Any]], runtime: Runtime, workers_ready: bool = False) -> Steps:
    """Each stage starts once its needs are done. Progress shows them one at a time, in the order given."""
    shown = {stage: HeldProgress(runtime.progress) for stage in stages}
    unfinished = set(stages)

    def when_ready(stage: Stage[Any]) -> Steps:
        # Most stages after the split look at its documents, even those that do not depend on their types.
        needs = {*stage.upstream, SPLIT} if STAGES.index(stage) > STAGES.index(SPLIT) else set(stage.upstream)
        while not needs.isdisjoint(unfinished):
            yield None
        yield from _update(Work(ws, stage, replace(runtime, progress=shown[stage]), STAGES, workers_ready))
        unfinished.remove(stage)
        show_next()

    def show_next() -> None:
        for stage in stages:
            shown[stage].release()
            if stage in unfinished:
                break

    show_next()
    yield from side_by_side(*map(when_ready, stages))


def _update(work: Work) -> Steps:
    ws, stage = work.ws, work.stage
    if stage.scope is Scope.COLLECTION:
        with work.guard(COLLECTION):
            yield from stage.compute(work) or ()
        return
    if not (due := _due(work)):
        return
    fileids = [fileid for chain, _ in due for fileid in chain]
    chains = [list(map(ws.files.get, chain)) for chain, _ in due]
    ws.results.reopen(stage.name, fileids)
    if stage.activity:
        work.progress.start(stage.activity, sum(file.pages for chain in chains for file in chain))
    if stage.scope is Scope.FILE:
        yield from stage.compute(work, chains) or ()
    else:
        yield from update_documents(work, fileids)
    done = ((fileid, key) for chain, key in due if work.failed.isdisjoint(chain) for fileid in chain)
    ws.results.finish(stage.name, done)


def _due(work: Work) -> list[Due]:
    if work.stage.scope is Scope.FILE and work.stage.labels:
        return list(stale_chains(work))
    return [([fileid], key) for fileid, key in work.stale_files().items()]


def stale_chains(keys: Keys) -> Iterator[Due]:
    """What is out of date for a stage that reads labels, and whose results may cross from one file into the next."""
    ws, revisions = keys.ws, keys.ws.labels.revisions()
    # Most files stand alone and have no labels. Their keys are such that SQLite can check them all at once.
    unlabelled = keys.stale_files()
    for chain in chained(ws):
        if len(chain) == 1 and chain[0] not in revisions:
            if chain[0] in unlabelled:
                yield chain, unlabelled[chain[0]]
        elif len(read := ws.results.finished(READ.name, chain)) == len(chain):
            key = key_of(keys.of_files, [(fileid, read[fileid], revisions.get(fileid)) for fileid in chain])
            if ws.results.finished(keys.stage.name, chain) != dict.fromkeys(chain, key):
                yield chain, key
