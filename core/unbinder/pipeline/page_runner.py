"""Finding the pages whose results are missing or out of date, having them read, and storing what comes back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.execution.workers import WorkerFailure
from unbinder.payload import key_of
from unbinder.pipeline.page_jobs import PageJob, PageOutcome, Unavailable, process_page
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.stages import PAGE_STAGES, READ
from unbinder.pipeline.work import declared, record_failures
from unbinder.reading.index import DISTURBED, Watch, hash_file
from unbinder.reading.page import describe_engines
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace

CRASHES_ALLOWED = 3
TO_FINISH = "Run again, with its new place if it has moved"


@dataclass(frozen=True, slots=True)
class FilePlan:
    file: IndexedFile
    path: Path
    hocr: Path | None
    watch: Watch
    settings: Settings
    keys: dict[str, str]
    pages: Sequence[PageId]


def page_keys(settings: Settings, ocr: str = "", hocr_sha256: str = "") -> dict[str, str]:
    """The device is left out, so that a workspace read on a GPU machine is not read again on a laptop."""
    keys: dict[str, str] = {}
    for stage in PAGE_STAGES:
        made_from = [keys[need.name] for need in stage.needs] or [hocr_sha256]
        keys[stage.name] = key_of(*declared(stage, _with_ocr(settings, ocr)), *made_from)
    return keys


def update_pages(ws: Workspace, runtime: Runtime) -> int:
    """Returns how many files could not be reached."""
    plans, unreached = _plan(ws, runtime)
    # Pages left open by a run that died go last: if one of them brought the machine down, the rest still get read.
    pages = sorted((page for plan in plans.values() for page in plan.pages), key=ws.results.attempted().__contains__)
    if pages:
        runtime.progress.note(describe_engines(ws.settings.reading, runtime.ocr_device))
        runtime.progress.start(READ.activity, len(pages))
    rereading = any(ws.pages.get(page).status == "ok" for page in pages)
    # A file with nothing left to read was read by a run that died, perhaps before it had purged the index.
    rereading |= any(not plan.pages for plan in plans.values())
    while pages:
        pages = list(_read(ws, plans, pages, unreached, runtime))
    if rereading:
        ws.pages.purge_index()
    ws.results.finish(READ.name, ((fileid, key_of(plans[fileid].keys)) for fileid in plans.keys() - unreached))
    return len(unreached)


def _read(
    ws: Workspace, plans: dict[str, FilePlan], pages: Sequence[PageId], unreached: set[str], runtime: Runtime
) -> Iterator[PageId]:
    """Reads and stores the pages, and yields those that killed their worker and may be tried again."""
    jobs = (_job(ws, page, plans[page.fileid], runtime) for page in pages if page.fileid not in unreached)
    for job, result in runtime.engine.map(process_page, jobs):
        plan = plans[job.page.fileid]
        if plan.watch.disturbed():
            result = Unavailable(DISTURBED)
        if isinstance(result, WorkerFailure):
            if not result.timed_out and ws.results.record_crash(job.page) < CRASHES_ALLOWED:
                yield job.page
                continue
            result = process_page(job.failed(result.reason))
        if isinstance(result, PageOutcome):
            _store(ws, job, plan, result)
            runtime.progress.advance()
        elif plan.file.fileid not in unreached:
            runtime.progress.note(f"{plan.file.name} is unfinished: {result.reason}. {TO_FINISH}")
            unreached.add(plan.file.fileid)


def _plan(ws: Workspace, runtime: Runtime) -> tuple[dict[str, FilePlan], set[str]]:
    plans, unreached, keys_for = {}, set(), cache(partial(page_keys, ws.settings))
    for file in ws.files.maybe_unread(key_of(keys_for("", ""))):
        keys = keys_for(file.ocr, file.hocr_sha256)
        if ws.results.finished(READ.name, [file.fileid]).get(file.fileid) == key_of(keys):
            continue
        pages = [page for page in file.page_ids if not keys.items() <= ws.results.keys_at(page).items()]
        settings = _with_ocr(ws.settings, file.ocr)
        try:
            hocr, path = _hocr(file, settings), ws.files.original(file.fileid)
            plans[file.fileid] = FilePlan(file, path, hocr, Watch(path, hocr), settings, keys, pages)
        except UnbinderError as error:
            runtime.progress.note(str(error))
            unreached.add(file.fileid)
    return plans, unreached


def _with_ocr(settings: Settings, ocr: str) -> Settings:
    return (
        settings.model_copy(update={"reading": settings.reading.model_copy(update={"ocr": ocr})}) if ocr else settings
    )


def _hocr(file: IndexedFile, settings: Settings) -> Path | None:
    if not file.hocr_path or settings.reading.ocr == "force":
        return None
    path = Path(file.hocr_path)
    if not path.is_file() or hash_file(path).sha256 != file.hocr_sha256:
        raise UnbinderError(f"{path}, which supplies the words of {file.name}, has moved or changed; give --hocr again")
    return path


def _job(ws: Workspace, page: PageId, plan: FilePlan, runtime: Runtime) -> PageJob:
    keys = ws.results.keys_at(page) if ws.pages.get(page).status != "failed" else {}
    current = (
        stage for stage in PAGE_STAGES if all(keys.get(s.name) == plan.keys[s.name] for s in (stage, *stage.upstream))
    )
    stored = {stage.name: ws.results.payload(stage, page) or b"" for stage in current}
    ws.results.record_attempt(page)
    return PageJob(page, plan.path, plan.settings, PAGE_STAGES, runtime.ocr_device, plan.hocr, stored)


def _store(ws: Workspace, job: PageJob, plan: FilePlan, outcome: PageOutcome) -> None:
    with ws.transaction():
        # Later results refer to words by their index, so none may outlive the reading it was made from.
        ws.results.discard(job.page)
        for stage, payload in outcome.payloads.items():
            ws.results.put_payload(stage, job.page, plan.keys[stage], payload)
            if stage not in job.stored:
                record_failures(ws, stage, [job.page], [each for each in outcome.failures if each.stage == stage])
        ws.pages.record(job.page, outcome.status, outcome.reason, outcome.covered_text, outcome.text)
        ws.results.clear_attempts(job.page)
