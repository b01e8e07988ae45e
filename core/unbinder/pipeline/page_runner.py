"""Having the workers read the pages that are out of date, and storing what comes back."""

from collections import Counter, deque
from collections.abc import Collection, Iterable
from functools import partial

from unbinder.execution.scheduling import Request, Steps, Submission
from unbinder.execution.workers import WorkerFailure
from unbinder.pipeline.page_jobs import PageJob, PageOutcome, Unavailable, process_page
from unbinder.pipeline.page_plans import FilePlan, plan_files
from unbinder.pipeline.redaction_labels import store_page
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.stages import PAGE_STAGES, READ
from unbinder.reading.input_files import CHANGED_WHILE_READ
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.reading.page import describe_engines
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace

CRASHES_ALLOWED = 3
TO_FINISH = "Run again, with its new place if it has moved"


class PageRunner:
    """One reading of all the pages that are due, or of those in `only`. Run its `steps`, then `finish` it."""

    def __init__(self, ws: Workspace, runtime: Runtime, only: Collection[PageId] | None = None) -> None:
        self.ws, self.runtime = ws, runtime
        self.plans, self.unreached = plan_files(ws, runtime.progress, only)
        pages = [page for plan in self.plans.values() for page in plan.pages]
        self.total = len(pages)
        # Pages left open by a run that died go last: if one of them brought the machine down, the rest still get read.
        self.waiting = deque(sorted(pages, key=ws.results.attempted().__contains__))
        self.stored: list[PageId] = []
        """The pages stored since `take_stored` was last called."""
        self.pages_in_whole_files = 0
        """Of the files that have been read to their end since `finish_whole_files` was last called."""
        # A file with nothing left to read was read by a run that died, perhaps before it had purged the index.
        interrupted = any(not plan.pages for plan in self.plans.values())
        self.rereading = interrupted or any(ws.pages.get(page).status == "ok" for page in pages)
        """Whether the search index may hold the words of earlier readings."""
        self._unstored = Counter(page.fileid for page in pages)
        self._whole_files: list[str] = []
        self._out = 0

    @property
    def ended(self) -> bool:
        return not (self.waiting or self._out)

    def steps(self) -> Steps:
        """A job for each page. One that kills its worker is tried again after the others."""
        if not self.total:
            return
        runtime, settings = self.runtime, self.ws.settings.reading
        runtime.progress.note(describe_engines(settings, runtime.ocr_device))
        runtime.progress.start(READ.activity, self.total)
        handwriting = runtime.handwriting(settings, runtime.ocr_device)
        while not self.ended:
            if not self.waiting:
                yield None
            elif (page := self.waiting.popleft()).fileid not in self.unreached:
                job = self._job(page, handwriting)
                self._out += 1
                yield Submission(Request(process_page, job), partial(self._receive, job))

    def take_stored(self) -> list[PageId]:
        taken, self.stored = self.stored, []
        return taken

    def finish_whole_files(self) -> None:
        """Let later stages have the files that have been read to their end."""
        self._mark_read(self._whole_files)
        self._whole_files, self.pages_in_whole_files = [], 0

    def finish(self) -> None:
        """Let later stages have every file that could be reached."""
        if self.rereading:
            self.ws.pages.purge_index()
        self._mark_read(self.plans.keys() - self.unreached)

    def _mark_read(self, fileids: Iterable[str]) -> None:
        self.ws.results.finish(READ.name, ((fileid, self.plans[fileid].finished_key) for fileid in fileids))

    def _job(self, page: PageId, handwriting: HandwritingReader | None) -> PageJob:
        results, plan = self.ws.results, self.plans[page.fileid]
        keys = results.keys_at(page) if self.ws.pages.get(page).status != "failed" else {}
        unchanged = {name for name, key in plan.keys_of(page).items() if keys.get(name) == key}
        current = (stage for stage in PAGE_STAGES if all(each.name in unchanged for each in (stage, *stage.upstream)))
        stored = {stage.name: results.payload(stage, page) or b"" for stage in current}
        results.record_attempt(page)
        return PageJob(
            page,
            plan.path,
            plan.settings,
            PAGE_STAGES,
            self.runtime.ocr_device,
            hocr=plan.hocr,
            stored=stored,
            labels=plan.labels.get(page, ()),
            handwriting=handwriting,
        )

    def _receive(self, job: PageJob, result: PageOutcome | Unavailable | WorkerFailure) -> None:
        self._out -= 1
        plan = self.plans[job.page.fileid]
        if plan.watch.changed():
            result = Unavailable(CHANGED_WHILE_READ)
        if isinstance(result, WorkerFailure):
            if not result.timed_out and self.ws.results.record_crash(job.page) < CRASHES_ALLOWED:
                self.waiting.append(job.page)
                return
            result = process_page(job.failed(result.reason))
        if isinstance(result, PageOutcome):
            self._store(plan, job, result)
        elif plan.file.fileid not in self.unreached:
            self.runtime.progress.note(f"{plan.file.name} is unfinished: {result.reason}. {TO_FINISH}")
            self.unreached.add(plan.file.fileid)

    def _store(self, plan: FilePlan, job: PageJob, outcome: PageOutcome) -> None:
        store_page(self.ws, job, plan.keys_of(job.page), outcome)
        self.runtime.progress.advance()
        self.stored.append(job.page)
        self._unstored[job.page.fileid] -= 1
        if not self._unstored[job.page.fileid]:
            self._whole_files.append(job.page.fileid)
            self.pages_in_whole_files += len(plan.pages)
