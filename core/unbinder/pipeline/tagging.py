"""Tagging each document's regions, with people's labels laid over the model's."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

from unbinder.payload import key_of
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.splitting import outdated_documents
from unbinder.records.documents import Document, ParsedPage
from unbinder.records.labels import RegionLabel
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace, stages
from unbinder.workspace.database import transaction

LEVEL = "tags"
DOCUMENTS_AT_ONCE = {"cpu": 1, "cuda": 32}
"""The GPU's process joins the windows of documents that are tagged side by side into batches."""


def update_tags(ws: Workspace, runtime: Runtime) -> None:
    folder = ws.models.latest("regions")
    if not (folder or "region" in ws.labels.counts() or ws.results.finished(LEVEL)):
        return
    from unbinder.predict.regions.stage import VERSION, apply_labels, load_tagger

    tagger, inputs = folder and load_tagger(folder, runtime.backend), (VERSION, ws.models.identity("regions"))
    at_once, last_pages = DOCUMENTS_AT_ONCE[runtime.backend.device], {f.fileid: f.pages for f in ws.files.with_pages()}
    due: list[tuple[Document, str, list[Any]]] = []

    def tag(document: Document, pages: Sequence[ParsedPage]) -> list[Tags]:
        return tagger.tag(pages, document.type) if tagger else [Tags()] * len(pages)

    def settle() -> None:
        parsed = [ws.parsed_pages(document.pages) for document, _, _ in due]
        with ThreadPoolExecutor(at_once) as threads:
            found = list((threads.map if len(due) > 1 else map)(tag, (document for document, _, _ in due), parsed))
        with transaction(ws.db):
            for (_, key, labels), pages, tagged in zip(due, parsed, found, strict=True):
                for page, tags, (regions, links) in zip(pages, tagged, labels, strict=True):
                    ws.results.put(stages.TAGS, page.id, key, apply_labels(page, tags, regions, links))
        due.clear()

    for document in outdated_documents(ws, LEVEL, inputs, runtime.progress, "Tagging regions"):
        labels = [(ws.labels.regions(*page), ws.labels.links(*page)) for page in document.pages]
        key = key_of(inputs, document.type, document.pages, labels)
        if any(ws.results.key(stages.TAGS, page) != key for page in document.pages):
            due.append((document, key, labels))
        # Asking for the document after a file's last marks the file as finished.
        first = document.pages[0]
        if due and (len(due) == at_once or first.number + len(document.pages) > last_pages[first.fileid]):
            settle()


def misfit_labels(ws: Workspace) -> list[RegionLabel]:
    """The region labels that hold no word since their page was last read."""
    from unbinder.predict.regions.stage import misfits

    by_page = groupby(sorted(ws.labels.regions(), key=lambda label: label.page), key=lambda label: label.page)
    return [label for page, own in by_page if (parsed := ws.parsed(page)) for label in misfits(parsed, list(own))]
