"""Finding the pages whose results are missing or out of date, having them read, and storing what comes back."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.execution.workers import WorkerFailure
from unbinder.payload import key_of
from unbinder.pipeline.page_jobs import PageJob, PageOutcome, Unavailable, process_page
from unbinder.pipeline.redaction_labels import LabelsByPage, labels_by_file, store_page, with_labels
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.stages import PAGE_STAGES, READ
from unbinder.pipeline.work import declared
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
    labels: LabelsByPage
    pages: Sequence[PageId] = ()

    def keys_of(self, page: PageId) -> Mapping[str, str]:
        return with_labels(self.keys, self.labels.get(page, ()))


def page_keys(settings: Settings, ocr: str = "", hocr_sha256: str = "") -> dict[str, str]:
    """The device is left out, so that a workspace read on a GPU machine is not read again on a laptop."""
    keys: dict[str, str] = {}
    for stage in PAGE_STAGES:
        made_from = [keys[need.name] for need in stage.needs] or [hocr_sha256]
        keys[stage.name] = key_of(*declared(stage, _with_ocr(settings, ocr)), *made_from)
    return keys


def update_pages(ws: Workspace, runtime: Runtime, only: Collection[PageId] | None = None) -> int:
    """Returns how many files could not be reached. With `only`, a file that has other pages to read is left alone."""
    plans, unreached = _plan(ws, runtime, only)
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
    ws.results.finish(READ.name, ((f, _file_key(plans[f].keys, plans[f].labels)) for f in plans.keys() - unreached))
    return len(unreached)


def _file_key(keys: Mapping[str, str], labels: LabelsByPage) -> str:
    return key_of(keys, sorted(labels.items())) if labels else key_of(keys)


def _read(
    ws: Workspace, plans: dict[str, FilePlan], pages: Sequence[PageId], unreached: set[str], runtime: Runtime
) -> Iterator[PageId]:
    """Reads and stores the pages, and yields those that killed their worker and may be tried again."""
    handwriting = runtime.handwriting(ws.settings.reading, runtime.ocr_device)
    jobs = (
        replace(_job(ws, page, plans[page.fileid], runtime), handwriting=handwriting)
        for page in pages
        if page.fileid not in unreached
    )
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
            store_page(ws, job, plan.keys_of(job.page), result)
            runtime.progress.advance()
        elif plan.file.fileid not in unreached:
            runtime.progress.note(f"{plan.file.name} is unfinished: {result.reason}. {TO_FINISH}")
            unreached.add(plan.file.fileid)


def _plan(ws: Workspace, runtime: Runtime, only: Collection[PageId] | None) -> tuple[dict[str, FilePlan], set[str]]:
    plans, unreached, keys_for = {}, set(), cache(partial(page_keys, ws.settings))
    labelled, fileids = labels_by_file(ws), {page.fileid for page in only or ()}
    for file in ws.files.maybe_unread(key_of(keys_for("", ""))):
        keys, labels = keys_for(file.ocr, file.hocr_sha256), labelled.get(file.fileid, {})
        finished = ws.results.finished(READ.name, [file.fileid]).get(file.fileid) == _file_key(keys, labels)
        if finished or (only is not None and file.fileid not in fileids):
            continue
        wanted = ((page, with_labels(keys, labels.get(page, ()))) for page in file.page_ids)
        pages = [page for page, own in wanted if not own.items() <= ws.results.keys_at(page).items()]
        if only is not None and not all(page in only for page in pages):
            continue
        settings = _with_ocr(ws.settings, file.ocr)
        try:
            hocr, path = _hocr(file, settings), ws.files.original(file.fileid)
            plans[file.fileid] = FilePlan(file, path, hocr, Watch(path, hocr), settings, keys, labels, pages)
        except UnbinderError as error:
            if only is None:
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
    wanted, labels = plan.keys_of(page), plan.labels.get(page, ())
    current = (s for s in PAGE_STAGES if all(keys.get(each.name) == wanted[each.name] for each in (s, *s.upstream)))
    stored = {stage.name: ws.results.payload(stage, page) or b"" for stage in current}
    ws.results.record_attempt(page)
    return PageJob(page, plan.path, plan.settings, PAGE_STAGES, runtime.ocr_device, plan.hocr, stored, labels)
