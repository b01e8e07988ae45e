"""Reading the printouts of each file. Their records take no notice of where documents start."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from unbinder.config import Settings
from unbinder.execution.scheduling import Steps
from unbinder.extract.printouts.reading import TEMPLATES_REMEMBERED, may_resume, read_run
from unbinder.extract.printouts.runs import PageRun, find_runs, printout_cues
from unbinder.extract.printouts.template import ReportTemplate
from unbinder.geometry import Frame
from unbinder.payload import encode, key_of
from unbinder.pipeline.inputs import TaskInputs
from unbinder.pipeline.splitting import chain_pages
from unbinder.pipeline.tasks import Task, run_tasks
from unbinder.pipeline.work import Work, record_failures
from unbinder.records.cues import PageCues
from unbinder.records.documents import IndexedFile, PageId
from unbinder.records.printout_cues import PrintoutCues
from unbinder.records.printouts import PrintoutPage
from unbinder.records.reading import Reading
from unbinder.workspace.results import READ

_UNREAD = Reading("failed", Frame(0, 0))


class ReadPage(NamedTuple):
    page: PageId
    payload: bytes
    template: ReportTemplate


@dataclass(frozen=True, slots=True)
class _RunJob:
    run: PageRun
    settings: Settings
    earlier: tuple[ReportTemplate, ...] = ()
    """The templates of the last reports before it."""


def read_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> Steps:
    """Every run of like pages is first read by itself, so that all can be read at once.

    One that its own pages do not explain may go on with an earlier report, and is read again with that template.
    """
    due = []
    for files in chains:
        chain = _Chain(work, files)
        if chain.is_current():
            work.progress.advance(len(chain.pages))
        else:
            due.append(chain)
    yield from run_tasks(work, (task for chain in due for task in chain.first_tasks()))
    yield from run_tasks(work, (task for chain in due for task in chain.second_tasks))
    for chain in due:
        chain.finish()


class _Chain:
    """The work on one file, or on files that carry on from each other."""

    def __init__(self, work: Work, files: Sequence[IndexedFile]) -> None:
        self.work, self.results = work, work.ws.results
        self.pages = chain_pages(files)
        self.firsts = [PageId(file.fileid, 1) for file in files]
        """These are given the key last, as the mark that the work is done."""
        # Labels only say which files carry on from others. One that leaves a chain as it was changes nothing here.
        self.key = key_of(work.of_files, self.results.finished(READ, [file.fileid for file in files]))
        self.templates: tuple[ReportTemplate, ...] = ()
        self.second_tasks: list[Task[Iterable[ReadPage]]] = []

    def is_current(self) -> bool:
        return all(self.results.key(self.work.stage, page) == self.key for page in self.firsts)

    def first_tasks(self) -> Iterator[Task[Iterable[ReadPage]]]:
        work, runs = self.work, []
        with work.ws.transaction():
            self.results.delete(work.stage, self.pages)
            record_failures(work.ws, work.stage.name, self.pages, [])
        with work.guard(self.pages[0]):
            runs = list(find_runs((page, self._cues(page)) for page in self.pages))
        work.progress.advance(len(self.pages) - sum(len(run.shifts) for run in runs))
        for job in (_RunJob(run, work.ws.settings) for run in runs):
            yield Task(list(job.run.shifts), partial(_read, job), partial(self._store_first, job), guarded=True)

    def finish(self) -> None:
        stage = self.work.stage
        if self.work.failed.isdisjoint(page.fileid for page in self.firsts):
            with self.work.ws.transaction():
                for page in self.firsts:
                    payload = self.results.payload(stage, page) or encode(PrintoutPage())
                    self.results.put_payload(stage.name, page, self.key, payload)

    def _cues(self, page: PageId) -> PrintoutCues:
        """A page that an earlier release read has none stored."""
        return self.work.get(PrintoutCues, page) or printout_cues(page, self.work.get(Reading, page) or _UNREAD)

    def _store_first(self, job: _RunJob, pages: Iterable[ReadPage]) -> None:
        again = replace(job, earlier=self.templates)
        if self._store(pages) < len(job.run.shifts) and again.earlier:
            self.second_tasks.append(Task(list(job.run.shifts), partial(_read, again), self._store, guarded=True))
        self.work.progress.advance(len(job.run.shifts))

    def _store(self, pages: Iterable[ReadPage]) -> int:
        """Returns how many there were."""
        count = 0
        for page, payload, template in pages:
            self.results.put_payload(self.work.stage.name, page, "" if page.number == 1 else self.key, payload)
            if not any(template is each for each in self.templates):
                self.templates = (template, *self.templates)[:TEMPLATES_REMEMBERED]
            count += 1
        return count


def _read(job: _RunJob, inputs: TaskInputs) -> Iterator[ReadPage]:
    def reading_of(page: PageId) -> Reading:
        return inputs.get(Reading, page) or _UNREAD

    def cues_of(page: PageId) -> PageCues:
        return inputs.get(PageCues, page) or PageCues()

    if not job.earlier or may_resume(job.run, reading_of, job.earlier):
        for page, printout, template in read_run(job.run, reading_of, cues_of, job.settings, job.earlier):
            yield ReadPage(page, encode(printout), template)
