"""Finding the stamps of each file."""

from collections.abc import Mapping, Sequence
from functools import partial

from unbinder.execution.scheduling import Steps
from unbinder.payload import key_of
from unbinder.pipeline.inputs import TaskInputs
from unbinder.pipeline.tasks import Task, run_tasks
from unbinder.pipeline.work import Work
from unbinder.predict.pages.stamps import find_stamps
from unbinder.records.cues import PageCues
from unbinder.records.documents import IndexedFile, PageId
from unbinder.records.stamps import PageStamps


def stamp_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> Steps:
    files = (list(file.page_ids) for (file,) in chains)
    tasks = (Task(pages, partial(_find, pages), partial(_store, work, pages), guarded=True) for pages in files)
    return run_tasks(work, tasks)


def _find(pages: Sequence[PageId], inputs: TaskInputs) -> dict[int, PageStamps]:
    return find_stamps((inputs.get(PageCues, page) or PageCues()).margin_numbers for page in pages)


def _store(work: Work, pages: Sequence[PageId], found: Mapping[int, PageStamps]) -> None:
    with work.ws.transaction():
        work.ws.results.delete(work.stage, pages)
        for at, stamps in found.items():
            work.ws.results.put(work.stage, pages[at], key_of(stamps), stamps)
