"""Finding the pages whose results are missing or out of date."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.payload import key_of
from unbinder.pipeline.redaction_labels import LabelsByPage, labels_by_file, with_labels
from unbinder.pipeline.stages import PAGE_STAGES, READ
from unbinder.pipeline.work import declared
from unbinder.progress import Progress
from unbinder.reading.input_files import ChangeDetector, hash_file
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace


@dataclass(frozen=True, slots=True)
class FilePlan:
    """The pages of one file that are to be read, and how."""

    file: IndexedFile
    path: Path
    hocr: Path | None
    watch: ChangeDetector
    settings: Settings
    keys: Mapping[str, str]
    """Of each page stage, for a page with no labels."""
    labels: LabelsByPage
    pages: Sequence[PageId]

    def keys_of(self, page: PageId) -> Mapping[str, str]:
        return with_labels(self.keys, self.labels.get(page, ()))

    @property
    def finished_key(self) -> str:
        return _finished_key(self.keys, self.labels)


def page_keys(settings: Settings, ocr: str = "", hocr_sha256: str = "") -> dict[str, str]:
    """Each page stage's key. The device is left out, so that what a GPU machine read is not read again on a laptop."""
    keys: dict[str, str] = {}
    for stage in PAGE_STAGES:
        made_from = [keys[need.name] for need in stage.needs] or [hocr_sha256]
        keys[stage.name] = key_of(*declared(stage, _with_ocr(settings, ocr)), *made_from)
    return keys


def plan_files(
    ws: Workspace, progress: Progress, only: Collection[PageId] | None = None
) -> tuple[dict[str, FilePlan], set[str]]:
    """A plan for each unfinished file, by its id, and the ids of those whose originals cannot be reached.

    With `only`, a file that has other pages to read is left alone.
    """
    plans, unreached = {}, set()
    keys_for = cache(partial(page_keys, ws.settings))
    labelled = labels_by_file(ws)
    fileids = {page.fileid for page in only or ()}
    for file in ws.files.maybe_unread(key_of(keys_for("", ""))):
        keys, labels = keys_for(file.ocr, file.hocr_sha256), labelled.get(file.fileid, {})
        finished = ws.results.finished(READ.name, [file.fileid]).get(file.fileid) == _finished_key(keys, labels)
        if finished or (only is not None and file.fileid not in fileids):
            continue
        wanted = ((page, with_labels(keys, labels.get(page, ()))) for page in file.page_ids)
        pages = [page for page, its_keys in wanted if not its_keys.items() <= ws.results.keys_at(page).items()]
        if only is not None and not all(page in only for page in pages):
            continue
        settings = _with_ocr(ws.settings, file.ocr)
        try:
            hocr, path = _hocr(file, settings), ws.files.original(file.fileid)
            plans[file.fileid] = FilePlan(file, path, hocr, ChangeDetector(path, hocr), settings, keys, labels, pages)
        except UnbinderError as error:
            if only is None:
                progress.note(str(error))
            unreached.add(file.fileid)
    return plans, unreached


def _finished_key(keys: Mapping[str, str], labels: LabelsByPage) -> str:
    return key_of(keys, sorted(labels.items())) if labels else key_of(keys)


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
