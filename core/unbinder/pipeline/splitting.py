"""Typing the pages of each file and splitting them into documents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from unbinder.execution.backend import Backend
from unbinder.execution.scheduling import Steps
from unbinder.pipeline.inputs import TaskInputs
from unbinder.pipeline.page_rules import PageRules, adopted_rules
from unbinder.pipeline.tasks import Task, run_tasks
from unbinder.pipeline.work import Work
from unbinder.predict.pages.documents import gather_documents
from unbinder.predict.pages.model import PageModel
from unbinder.predict.pages.split import split_pages
from unbinder.reading.source import is_typeset
from unbinder.records.documents import IndexedFile, PageId, PageVerdict
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace


def chained(ws: Workspace) -> list[list[str]]:
    """The ids of runs of files that a document may cross: the settings or a person's label say which carries on."""
    carried = {page.fileid for page, label in ws.labels.pages(number=1).items() if label.starts_document is False}
    patterns, chains = ws.settings.index.continuations, list[list[str]]()
    for fileid, name in ws.files.names().items():
        if chains and (fileid in carried or (patterns and any(pattern.search(name) for pattern in patterns))):
            chains[-1].append(fileid)
        else:
            chains.append([fileid])
    return chains


def file_chains(ws: Workspace) -> list[list[IndexedFile]]:
    """The files with pages, in runs that a document may cross."""
    files = {file.fileid: file for file in ws.files.with_pages()}
    return [[files[fileid] for fileid in chain] for chain in chained(ws)]


def chain_pages(chain: Sequence[IndexedFile]) -> list[PageId]:
    return [page for file in chain for page in file.page_ids]


def split_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> Steps:
    return run_tasks(work, _tasks(work, chains), networks=bool(work.ws.models.latest("pages")))


@dataclass(frozen=True, slots=True)
class _SplitJob:
    pages: Sequence[PageId]
    labels: Mapping[PageId, PageLabel]
    ruled: Mapping[PageId, PageLabel]
    model: Path | None


def _tasks(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> Iterator[Task[list[PageVerdict]]]:
    ws, model = work.ws, work.ws.models.latest("pages")
    rules = PageRules(ws, adopted_rules(ws), work.get)
    for chain in chains:
        pages = chain_pages(chain)
        labels = {page: label for file in chain for page, label in ws.labels.pages(file.fileid).items()}
        job = None
        with work.guard(pages[0]):
            job = _SplitJob(pages, labels, _kept_whole(chain, rules.decisions(pages)), model)
        if job:
            yield Task(pages, partial(_split, job), partial(_store, work, pages), guarded=True)


def _split(job: _SplitJob, inputs: TaskInputs) -> list[PageVerdict]:
    model = _page_model(job.model, job.model.stat().st_mtime_ns, inputs.backend) if job.model else None
    return split_pages(job.pages, inputs.get, job.labels, model, job.ruled)


@lru_cache(maxsize=1)
def _page_model(folder: Path, published: int, backend: Backend) -> PageModel:
    return PageModel(folder, backend)


def _store(work: Work, pages: Sequence[PageId], verdicts: Sequence[PageVerdict]) -> None:
    work.ws.pages.record_split(pages, verdicts, gather_documents(pages, verdicts))
    work.progress.advance(len(pages))


def _kept_whole(chain: Sequence[IndexedFile], ruled: Mapping[PageId, PageLabel]) -> dict[PageId, PageLabel]:
    """The rules' decisions, and that an email or a Word file is one document unless a rule cuts it."""
    decided = dict(ruled)
    for file in (file for file in chain if file.pages > 1 and is_typeset(Path(file.path))):
        for page in (page for page in file.page_ids if page.number > 1):
            rule = ruled.get(page) or PageLabel(page, None, None)
            decided[page] = PageLabel(page, rule.page_type, bool(rule.starts_document))
    return decided
