"""Running later stages on what has been read, while the rest is still being read.

This only gets ahead: the stages are run again when reading ends, and find little left to do. A fault here just ends the
attempt, since they meet it again then, when it can no longer keep a page from being read.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from unbinder.execution.scheduling import Steps
from unbinder.pipeline.embedding import PageEmbedder
from unbinder.pipeline.page_runner import PageRunner
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.stage import Scope, Stage
from unbinder.pipeline.stage_runner import update_stages
from unbinder.pipeline.stages import EMBEDDING, STAGES
from unbinder.pipeline.work import Work
from unbinder.progress import SILENT
from unbinder.workspace import Workspace

PAGES_EMBEDDED_TOGETHER = 8
LEAST_PAGES_IN_A_PASS = 200
MOST_PASSES = 20
"""Each pass looks over the list of all files."""


def embed_while_reading(ws: Workspace, reader: PageRunner, runtime: Runtime) -> Steps:
    """Embed pages a few at a time, soon after each is stored."""
    with suppress(Exception):
        while not (reader.stored and ws.pages.any_readable()):
            if reader.ended:
                return
            yield None
        embedder = PageEmbedder(Work(ws, EMBEDDING, replace(runtime, progress=SILENT), STAGES, workers_ready=True))
        while reader.stored or not reader.ended:
            # When no page is left to start, an idle worker may as well take a few.
            if len(reader.stored) >= (PAGES_EMBEDDED_TOGETHER if reader.waiting else 1):
                yield from embedder.embed(reader.take_stored())
            yield None


def follow_files(ws: Workspace, reader: PageRunner, stages: Sequence[Stage[Any]], runtime: Runtime) -> Steps:
    """Take files that have been read to their end through those stages that do not wait for the whole collection."""
    early = [stage for stage in stages if all(each.scope is not Scope.COLLECTION for each in (stage, *stage.upstream))]
    least = max(LEAST_PAGES_IN_A_PASS, reader.total / MOST_PASSES)
    with suppress(Exception):
        while reader.waiting:
            # Files are marked as read only between passes, or a stage would meet some that its needs had not.
            if reader.pages_in_whole_files >= least and not reader.rereading:
                reader.finish_whole_files()
                yield from update_stages(ws, early, replace(runtime, progress=SILENT), workers_ready=True)
            yield None
