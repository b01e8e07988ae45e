"""One stage's view of a workspace: what its results are made from, and which of them are out of date."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

from unbinder.config import Settings
from unbinder.payload import key_of
from unbinder.pipeline.inputs import caught
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.stage import Scope, Stage
from unbinder.records.documents import Document, Failure, PageId
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION, READ, SPLIT
from unbinder.writing import needing_room

T = TypeVar("T")
log = logging.getLogger(__name__)


def declared(stage: Stage[Any], settings: Settings) -> list[object]:
    """The stage's version and the values of its settings."""
    return [stage.version, *(attrgetter(path)(settings) for path in stage.settings)]


def own_key(ws: Workspace, stage: Stage[Any]) -> str:
    """All that a stage's results depend on, apart from other results and labels."""
    model = stage.model and ws.models.identity(stage.model)
    return key_of(declared(stage, ws.settings), model, stage.depends_on and stage.depends_on(ws))


class Keys:
    """The keys that say whether a stage's stored results are up to date."""

    def __init__(self, ws: Workspace, stage: Stage[Any]) -> None:
        self.ws, self.stage = ws, stage
        self.own = own_key(ws, stage)
        self.needs = [need for need in stage.needs if need.active(ws)]
        self._by_result = {need.result: need for need in self.needs}
        self._shared = [ws.results.key(need, COLLECTION) for need in self.needs if need.scope is Scope.COLLECTION]

    def payload(self, wanted: tuple[type, PageId]) -> bytes | None:
        """A page's result of a type, still encoded, if an active need gives that type."""
        kind, page = wanted
        need = self._by_result.get(kind)
        return self.ws.results.payload(need, page) if need else None

    def of_page(self, page: PageId) -> str:
        return key_of(self.own, self._shared, self._made_from(page))

    def of_document(self, document: Document) -> str:
        typed = document.type if any(need.name == SPLIT for need in self.needs) else ""
        pages = [(page, self._made_from(page), self.labels(page), *self.failures(page)) for page in document.pages]
        return key_of(self.own, self._shared, typed, pages)

    def is_current(self, document: Document) -> bool:
        return self.ws.results.key(self.stage, document.pages[0]) == self.of_document(document)

    def failures(self, page: PageId) -> list[Failure]:
        """The needed stages' failures on the page. A retry that succeeds changes their results but not their keys."""
        return [each for each in self.ws.failures.at(page) if any(need.name == each.stage for need in self.needs)]

    def labels(self, page: PageId) -> list[Any]:
        return [label for kind in self.stage.labels for label in self.ws.labels.of_kind(kind, *page)]

    @cached_property
    def depends_on(self) -> object:
        return self.stage.depends_on and self.stage.depends_on(self.ws)

    @cached_property
    def of_files(self) -> str:
        """A key that changes with anything upstream that is the same for every file."""
        ws, upstream = self.ws, [each for each in self.stage.upstream if each.active(self.ws)]
        fitted = [ws.results.key(each, COLLECTION) for each in upstream if each.scope is Scope.COLLECTION]
        return key_of(self.own, [own_key(ws, each) for each in upstream], fitted)

    def stale_files(self) -> dict[str, str]:
        """The files whose pages, split or labels have changed since the stage finished them, with their new keys."""
        on_documents = any(each.scope is Scope.DOCUMENT for each in (self.stage, *self.stage.upstream))
        after_split = on_documents or any(each.name == SPLIT for each in self.stage.upstream)
        return self.ws.results.stale_files(self.stage.name, SPLIT if after_split else READ, self.of_files)

    def _made_from(self, page: PageId) -> list[str | None]:
        stored = self.ws.results.keys_at(page)
        return [stored.get(need.name) for need in self.needs]


class Work(Keys):
    """What a stage over files or the collection is given."""

    def __init__(
        self,
        ws: Workspace,
        stage: Stage[Any],
        runtime: Runtime,
        table: Sequence[Stage[Any]],
        workers_ready: bool = False,
    ) -> None:
        super().__init__(ws, stage)
        self.runtime, self.progress, self._table = runtime, runtime.progress, table
        self.workers_ready = workers_ready
        """Whether the workers have started already, so that even a little work is worth sending."""
        self.failed: set[str] = set()
        """The files in which `guard` has caught a fault."""

    def get(self, kind: type[T], page: PageId = COLLECTION) -> T | None:
        """The result of one of the stage's needs."""
        (need,) = (need for need in self.stage.needs if need.result is kind)
        return self.ws.results.get(need, page)

    def previous(self) -> Any:
        """A collection stage's last result, unless its version, settings or model have changed since."""
        key = self.ws.results.key(self.stage, COLLECTION) or ""
        return self.ws.results.get(self.stage, COLLECTION) if key.startswith(self.own) else None

    def store(self, result: object, identity: str, finished: Iterable[tuple[str, str]] = ()) -> None:
        """Keep a collection stage's result. Later stages are redone when `identity` changes."""
        with self.ws.transaction():
            self.ws.results.put(self.stage, COLLECTION, self.own + identity, result)
            self.ws.results.finish(self.stage.name, finished)

    def changed_for(self, pages: Iterable[PageId]) -> None:
        """Say that a result which keeps its identity now means something else for these pages."""
        later = [stage for stage in self._table if self.stage in stage.upstream]
        for document in filter(None, map(self.ws.pages.document_at, pages)):
            for stage in later:
                self.ws.results.expire(stage, document.pages[0])
                self.ws.results.reopen(stage.name, [document.pages[0].fileid])

    @contextmanager
    def guard(self, page: PageId) -> Iterator[None]:
        """Record a fault in the block against the page, and let the stage go on."""
        failures: list[Failure] = []
        with caught(self.stage.name, page, failures), needing_room(self.ws.root):
            yield
        record_failures(self.ws, self.stage.name, [page], failures)
        self.failed.update(failure.page.fileid for failure in failures)


def record_failures(ws: Workspace, stage: str, pages: Iterable[PageId], failures: Sequence[Failure]) -> None:
    """Replace what a stage had recorded against these pages."""
    for failure in failures:
        place = f"page {failure.page.number} of {failure.page.fileid}" if failure.page.fileid else "the collection"
        log.error("The %s stage failed on %s.\n%s", stage, place, failure.traceback or failure.reason)
    ws.failures.replace(stage, pages, failures)
