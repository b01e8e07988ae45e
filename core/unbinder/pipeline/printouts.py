"""Reading the printouts of each file. Their records take no notice of where documents start."""

from collections.abc import Sequence

from unbinder.extract.printouts.reading import read_printouts
from unbinder.geometry import Frame
from unbinder.payload import key_of
from unbinder.pipeline.splitting import chain_pages
from unbinder.pipeline.work import Work
from unbinder.records.cues import PageCues
from unbinder.records.documents import IndexedFile, PageId
from unbinder.records.printouts import PrintoutPage
from unbinder.records.reading import Reading
from unbinder.workspace.results import READ

_UNREAD = Reading("failed", Frame(0, 0))


def read_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> None:
    results = work.ws.results
    for chain in chains:
        pages = chain_pages(chain)
        # Labels only say which files carry on from others. One that leaves a chain as it was changes nothing here.
        key = key_of(work.of_files, results.finished(READ, [file.fileid for file in chain]))
        firsts = [PageId(file.fileid, 1) for file in chain]
        if any(results.key(work.stage, page) != key for page in firsts):
            with work.guard(pages[0]):
                _read(work, pages, firsts, key)
        work.progress.advance(len(pages))


def _read(work: Work, pages: Sequence[PageId], firsts: Sequence[PageId], key: str) -> None:
    """Each file's first page is given the key last, as the mark that the work is done."""
    ws, opening = work.ws, dict.fromkeys(firsts, PrintoutPage())
    with ws.transaction():
        ws.results.delete(work.stage, pages)
    for page, printout in read_printouts(
        pages,
        lambda page: work.get(Reading, page) or _UNREAD,
        lambda page: work.get(PageCues, page) or PageCues(),
        ws.settings,
    ):
        if page in opening:
            opening[page] = printout
        else:
            ws.results.put(work.stage, page, key, printout)
    with ws.transaction():
        for page, printout in opening.items():
            ws.results.put(work.stage, page, key, printout)
