"""Typing the pages of each file and splitting them into documents."""

from collections.abc import Iterable, Iterator, Sequence

from unbinder.payload import key_of
from unbinder.pipeline import page_level
from unbinder.pipeline.embedding import stored_cues, stored_embeddings
from unbinder.pipeline.runtime import Runtime
from unbinder.predict.pages import split
from unbinder.predict.pages.documents import gather_documents
from unbinder.predict.pages.model import PageModel
from unbinder.progress import Progress
from unbinder.records.documents import Document, IndexedFile, PageId
from unbinder.workspace import Workspace
from unbinder.workspace.database import transaction
from unbinder.workspace.files import HAS_PAGES

LEVEL = "split"


def file_chains(ws: Workspace) -> list[list[IndexedFile]]:
    """Runs of files that a document may cross: the settings or a person's label say which file carries on."""
    files = {file.fileid: file for file in ws.files.with_pages()}
    return [[files[fileid] for fileid in chain] for chain in _chains(ws, ((f.fileid, f.name) for f in files.values()))]


def _chains(ws: Workspace, names: Iterable[tuple[str, str]]) -> list[list[str]]:
    carried = {page.fileid for page, label in ws.labels.pages(number=1).items() if label.starts_document is False}
    patterns, chains = ws.settings.index.continuations, list[list[str]]()
    for fileid, name in names:
        if chains and (fileid in carried or (patterns and any(pattern.search(name) for pattern in patterns))):
            chains[-1].append(fileid)
        else:
            chains.append([fileid])
    return chains


def chain_pages(chain: Sequence[IndexedFile]) -> list[PageId]:
    return [page for file in chain for page in file.page_ids]


def unsplit_chains(ws: Workspace) -> Iterator[tuple[list[IndexedFile], str]]:
    """The chains that have been read, and have changed since they were split, each with its key to come."""
    revisions, inputs = ws.labels.revisions(), key_of(split.VERSION, ws.models.identity("pages"))
    # Most files stand alone and have no labels. Their keys are such that SQLite can check them all at once.
    plain = ws.results.behind(LEVEL, page_level.LEVEL, inputs)
    names = ws.db.execute(f"SELECT fileid, name FROM files WHERE {HAS_PAGES} ORDER BY position, name")
    for chain in _chains(ws, names):
        if len(chain) == 1 and chain[0] not in revisions:
            if chain[0] in plain:
                yield [ws.files.get(chain[0])], plain[chain[0]]
        elif len(read := ws.results.finished(page_level.LEVEL, chain)) == len(chain):
            key = key_of(inputs, [(fileid, read[fileid], revisions.get(fileid)) for fileid in chain])
            if ws.results.finished(LEVEL, chain) != dict.fromkeys(chain, key):
                yield list(map(ws.files.get, chain)), key


def update_split(ws: Workspace, runtime: Runtime) -> None:
    due, folder = list(unsplit_chains(ws)), ws.models.latest("pages")
    if not due:
        return
    runtime.progress.start("Finding documents", sum(file.pages for chain, _ in due for file in chain))
    model = PageModel(folder, runtime.backend) if folder else None
    for chain, key in due:
        pages = chain_pages(chain)
        labels = {page: label for file in chain for page, label in ws.labels.pages(file.fileid).items()}
        verdicts = split.split_pages(
            pages, lambda ids: stored_cues(ws, ids), lambda ids: stored_embeddings(ws, ids), labels, model
        )
        with transaction(ws.db):
            ws.pages.record_split(pages, verdicts, gather_documents(pages, verdicts))
            for file in chain:
                ws.results.finish(LEVEL, file.fileid, key)
        runtime.progress.advance(len(pages))


def outdated_files(ws: Workspace, level: str, inputs: object, progress: Progress, activity: str) -> dict[str, str]:
    """The files whose pages, split, labels or `inputs` have changed since `level` last finished them, with new keys."""
    if due := ws.results.behind(level, LEVEL, key_of(inputs)):
        ws.results.reopen(level, due)
        progress.start(activity, sum(ws.files.get(fileid).pages for fileid in due))
    return due


def outdated_documents(
    ws: Workspace, level: str, inputs: object, progress: Progress, activity: str
) -> Iterator[Document]:
    """Those of `outdated_files`. A file is marked as finished when the caller comes back after its last document."""
    for fileid, key in outdated_files(ws, level, inputs, progress, activity).items():
        for document in ws.pages.documents(fileid):
            yield document
            progress.advance(len(document.pages))
        ws.results.finish(level, fileid, key)
