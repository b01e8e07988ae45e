"""Tagging each document's regions, with people's labels laid over the model's."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby

from unbinder.payload import key_of
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.splitting import outdated_documents
from unbinder.predict.regions.anchoring import apply_labels, fully_labelled, misfits
from unbinder.records.documents import ParsedPage
from unbinder.records.labels import LinkLabel, RegionLabel
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace, stages
from unbinder.workspace.database import transaction

LEVEL = "tags"
DOCUMENTS_AT_ONCE = {"cpu": 1, "cuda": 32}
"""The GPU's process joins the windows of documents that are tagged side by side into batches."""


@dataclass(frozen=True, slots=True)
class Due:
    type: str
    key: str
    pages: Sequence[ParsedPage]
    labels: Sequence[tuple[list[RegionLabel], list[LinkLabel]]]
    """For each page."""


def update_tags(ws: Workspace, runtime: Runtime) -> None:
    folder, labelled = ws.models.latest("regions"), ws.labels.counts()
    if not (folder or "region" in labelled or ws.results.finished(LEVEL)):
        return
    from unbinder.predict.regions.stage import VERSION, load_tagger

    tagger, inputs = folder and load_tagger(folder, runtime.backend), (VERSION, ws.models.identity("regions"))
    at_once = DOCUMENTS_AT_ONCE[runtime.backend.device]

    def tag(due: Due) -> list[Tags]:
        settled = all(
            (links or "link" not in labelled) and fully_labelled(page, regions)
            for page, (regions, links) in zip(due.pages, due.labels, strict=True)
        )
        return tagger.tag(due.pages, due.type) if tagger and not settled else [Tags()] * len(due.pages)

    waiting: list[Due] = []
    for document in outdated_documents(ws, LEVEL, inputs, runtime.progress, "Tagging regions"):
        labels = [(ws.labels.regions(*page), ws.labels.links(*page)) for page in document.pages]
        key = key_of(inputs, document.type, document.pages, labels)
        if any(ws.results.key(stages.TAGS, page) != key for page in document.pages):
            waiting.append(Due(document.type, key, ws.parsed_pages(document.pages), labels))
        # Asking for the document after a file's last marks the file as finished.
        first = document.pages[0]
        if len(waiting) == at_once or first.number + len(document.pages) > ws.files.get(first.fileid).pages:
            with ThreadPoolExecutor(at_once) as threads:
                found = list(threads.map(tag, waiting))
            _store(ws, waiting, found)
            waiting.clear()


def _store(ws: Workspace, documents: Sequence[Due], found: Sequence[Sequence[Tags]]) -> None:
    with transaction(ws.db):
        for due, tagged in zip(documents, found, strict=True):
            for page, tags, (regions, links) in zip(due.pages, tagged, due.labels, strict=True):
                ws.results.put(stages.TAGS, page.id, due.key, apply_labels(page, tags, regions, links))


def misfit_labels(ws: Workspace) -> list[RegionLabel]:
    """The region labels that hold no word since their page was last read."""
    by_page = groupby(sorted(ws.labels.regions(), key=lambda label: label.page), key=lambda label: label.page)
    return [label for page, own in by_page if (parsed := ws.parsed(page)) for label in misfits(parsed, list(own))]
