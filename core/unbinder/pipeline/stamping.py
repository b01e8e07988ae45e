"""Finding the stamps of each file."""

from collections.abc import Sequence

from unbinder.payload import key_of
from unbinder.pipeline.work import Work
from unbinder.predict.pages.stamps import find_stamps
from unbinder.records.cues import PageCues
from unbinder.records.documents import IndexedFile


def stamp_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> None:
    results = work.ws.results
    for (file,) in chains:
        pages = list(file.page_ids)
        with work.guard(pages[0]):
            found = find_stamps((work.get(PageCues, page) or PageCues()).margin_numbers for page in pages)
            with work.ws.transaction():
                results.delete(work.stage, pages)
                for at, stamps in found.items():
                    results.put(work.stage, pages[at], key_of(stamps), stamps)
