"""Finding the pages whose results are missing or out of date, having them read, and storing what comes back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from unbinder.config.run import Device
from unbinder.config import Settings
from unbinder.config.reading import ReadingSettings
from unbinder.errors import UnbinderError
from unbinder.layout import page as layout
from unbinder.payload import key_of
from unbinder.pipeline.page_stages import PageJob, PageOutcome, Unavailable, failed_outcome, process_page
from unbinder.execution.workers import Engine, WorkerFailure
from unbinder.predict.pages import cues
from unbinder.progress import Progress
from unbinder.reading import page as reading
from unbinder.reading.index import DISTURBED, Watch, hash_file
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace, stages
from unbinder.workspace.database import transaction
from unbinder.workspace.files import HAS_PAGES

LEVEL = "pages"
CRASHES_ALLOWED = 3
TO_FINISH = "Run again, with its new place if it has moved"


@dataclass(frozen=True, slots=True)
class FilePlan:
    file: IndexedFile
    path: Path
    hocr: Path | None
    watch: Watch
    reading: ReadingSettings
    keys: dict[str, str]
    numbers: Sequence[int]


def reading_settings(file: IndexedFile, settings: Settings) -> ReadingSettings:
    return settings.reading.model_copy(update={"ocr": file.ocr}) if file.ocr else settings.reading


def stage_keys(file: IndexedFile, settings: Settings) -> dict[str, str]:
    """The device is left out, so that a workspace read on a GPU machine is not read again on a laptop."""
    read = key_of(reading.VERSION, reading_settings(file, settings), file.hocr_sha256)
    laid_out = key_of(read, layout.VERSION, settings.layout)
    last = key_of(laid_out, cues.VERSION)
    return {stages.READ.name: read, stages.LAYOUT.name: laid_out, stages.THUMBNAIL.name: last, stages.CUES.name: last}


def forget_failures(ws: Workspace) -> None:
    with transaction(ws.db):
        for row in list(ws.pages.where("status = 'failed'")):
            ws.results.discard(row.id)


def update_pages(ws: Workspace, engine: Engine, device: Device, progress: Progress) -> int:
    """Returns how many files could not be reached."""
    plans, unreached = _plan(ws, progress)
    if total := sum(len(plan.numbers) for plan in plans.values()):
        progress.note(reading.describe_engines(ws.settings.reading, device))
        progress.start("Reading pages", total)
    # Pages left open by a run that died go last: if one of them brought the machine down, the rest still get read.
    suspects = ws.results.attempted()
    pages = sorted(
        (PageId(fileid, number) for fileid, plan in plans.items() for number in plan.numbers),
        key=suspects.__contains__,
    )
    rereading = any(ws.pages.get(page).status == "ok" for page in pages)
    # A file with nothing left to read was read by a run that died, perhaps before it had purged the index.
    rereading |= any(not plan.numbers for plan in plans.values())
    while pages:
        again = []
        for job, result in engine.map(process_page, _jobs(ws, plans, pages, device, unreached)):
            plan = plans[job.page.fileid]
            if plan.watch.disturbed():
                result = Unavailable(DISTURBED)
            if isinstance(result, Unavailable):
                if plan.file.fileid not in unreached:
                    progress.note(f"{plan.file.name} is unfinished: {result.reason}. {TO_FINISH}")
                unreached.add(plan.file.fileid)
                continue
            if isinstance(result, WorkerFailure):
                if not result.timed_out and ws.results.record_crash(job.page) < CRASHES_ALLOWED:
                    again.append(job.page)
                    continue
                result = failed_outcome(job.page, result.reason)
            _store(ws, job.page, plan, result)
            progress.advance()
        pages = again
    if rereading:
        ws.pages.purge_index()
    with transaction(ws.db):
        for fileid in plans.keys() - unreached:
            ws.results.finish(LEVEL, fileid, plans[fileid].keys[stages.CUES.name])
    return len(unreached)


def _plan(ws: Workspace, progress: Progress) -> tuple[dict[str, FilePlan], set[str]]:
    plans, unreached = {}, set()
    alike: dict[tuple[str, str], dict[str, str]] = {}
    for file in _maybe_unread(ws):
        if not (keys := alike.get((file.ocr, file.hocr_sha256))):
            keys = alike[file.ocr, file.hocr_sha256] = stage_keys(file, ws.settings)
        if ws.results.finished(LEVEL, [file.fileid]).get(file.fileid) == keys[stages.CUES.name]:
            continue
        done = ws.results.keys(stages.CUES, file.fileid)
        numbers = [page.number for page in file.page_ids if done.get(page.number) != keys[stages.CUES.name]]
        settings = reading_settings(file, ws.settings)
        try:
            hocr, path = _hocr(file, settings), ws.files.original(file.fileid)
            plans[file.fileid] = FilePlan(file, path, hocr, Watch(path, hocr), settings, keys, numbers)
        except UnbinderError as error:
            progress.note(str(error))
            unreached.add(file.fileid)
    return plans, unreached


def _maybe_unread(ws: Workspace) -> Iterator[IndexedFile]:
    """Leaves out the files that are finished and have no way of reading of their own, which is nearly all."""
    usual = stage_keys(IndexedFile("", "", "", "", "", 0, 0, "ok"), ws.settings)[stages.CUES.name]
    condition = f"""{HAS_PAGES} AND (json_extract(record, '$.ocr', '$.hocr_sha256') != '[null,null]'
        OR ? IS NOT (SELECT key FROM finished WHERE fileid = files.fileid AND level = ?))"""
    return ws.files.where(condition, usual, LEVEL)


def _hocr(file: IndexedFile, settings: ReadingSettings) -> Path | None:
    if not file.hocr_path or settings.ocr == "force":
        return None
    path = Path(file.hocr_path)
    if not path.is_file() or hash_file(path).sha256 != file.hocr_sha256:
        raise UnbinderError(f"{path}, which supplies the words of {file.name}, has moved or changed; give --hocr again")
    return path


def _jobs(
    ws: Workspace, plans: dict[str, FilePlan], pages: Sequence[PageId], device: Device, unreached: set[str]
) -> Iterator[PageJob]:
    for page in pages:
        if page.fileid in unreached:
            continue
        plan = plans[page.fileid]
        read = ws.results.key(stages.READ, page) == plan.keys[stages.READ.name]
        stored = ws.results.payload(stages.READ, page) if read and ws.pages.get(page).status != "failed" else None
        ws.results.record_attempt(page)
        yield PageJob(page, plan.path, plan.reading, ws.settings.layout, device, plan.hocr, stored)


def _store(ws: Workspace, page: PageId, plan: FilePlan, outcome: PageOutcome) -> None:
    with transaction(ws.db):
        # Later results refer to words by their index, so none may outlive the reading it was made from.
        ws.results.discard(page)
        for stage, payload in outcome.payloads.items():
            ws.results.put_payload(stage, page, plan.keys[stage], payload)
        ws.pages.record(page, outcome.status, outcome.reason, outcome.covered_text, outcome.text)
        ws.results.clear_attempts(page)
