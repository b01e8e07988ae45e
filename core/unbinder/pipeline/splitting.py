"""Typing the pages of each file and splitting them into documents."""

from collections.abc import Iterator, Sequence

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

LEVEL = "split"


def file_chains(ws: Workspace) -> list[list[IndexedFile]]:
    """Runs of files that a document may cross: the settings or a person's label say which file carries on."""
    carried = {page for page, label in ws.labels.pages(number=1).items() if label.starts_document is False}
    chains: list[list[IndexedFile]] = []
    for file in ws.files.with_pages():
        declared = any(pattern.search(file.name) for pattern in ws.settings.index.continuations)
        if chains and (declared or PageId(file.fileid, 1) in carried):
            chains[-1].append(file)
        else:
            chains.append([file])
    return chains


def chain_pages(chain: Sequence[IndexedFile]) -> list[PageId]:
    return [page for file in chain for page in file.page_ids]


def update_split(ws: Workspace, runtime: Runtime) -> None:
    read, finished = ws.results.finished(page_level.LEVEL), ws.results.finished(LEVEL)
    revisions, identity, folder = ws.labels.revisions(), ws.models.identity("pages"), ws.models.latest("pages")
    due = []
    for chain in file_chains(ws):
        key = key_of(split.VERSION, identity, [(f.fileid, read.get(f.fileid), revisions.get(f.fileid)) for f in chain])
        if all(file.fileid in read for file in chain) and any(finished.get(file.fileid) != key for file in chain):
            due.append((chain, key))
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


def outdated_documents(
    ws: Workspace, level: str, inputs: object, progress: Progress, activity: str
) -> Iterator[Document]:
    """The documents of each file whose pages, split, labels or `inputs` have changed since `level` last finished it.

    A file is marked as finished when the caller comes back for more after its last document.
    """
    if not (due := ws.results.behind(level, LEVEL, key_of(inputs))):
        return
    ws.results.reopen(level, due)
    files = list(map(ws.files.get, due))
    progress.start(activity, sum(file.pages for file in files))
    for file in files:
        for document in ws.pages.documents(file.fileid):
            yield document
            progress.advance(len(document.pages))
        ws.results.finish(level, file.fileid, due[file.fileid])
