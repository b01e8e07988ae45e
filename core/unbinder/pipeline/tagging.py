"""Tagging each document's regions, with people's labels laid over the model's."""

from itertools import groupby

from unbinder.payload import key_of
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.splitting import outdated_documents
from unbinder.records.labels import RegionLabel
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace, stages
from unbinder.workspace.database import transaction

LEVEL = "tags"


def update_tags(ws: Workspace, runtime: Runtime) -> None:
    folder = ws.models.latest("regions")
    if not (folder or "region" in ws.labels.counts() or ws.results.finished(LEVEL)):
        return
    from unbinder.predict.regions.stage import VERSION, apply_labels, load_tagger

    tagger, inputs = folder and load_tagger(folder, runtime.backend), (VERSION, ws.models.identity("regions"))
    for document in outdated_documents(ws, LEVEL, inputs, runtime.progress, "Tagging regions"):
        labels = [(ws.labels.regions(*page), ws.labels.links(*page)) for page in document.pages]
        key = key_of(inputs, document.type, document.pages, labels)
        if all(ws.results.key(stages.TAGS, page) == key for page in document.pages):
            continue
        pages = ws.parsed_pages(document.pages)
        found = tagger.tag(pages, document.type) if tagger else [Tags()] * len(pages)
        with transaction(ws.db):
            for page, tags, (regions, links) in zip(pages, found, labels, strict=True):
                ws.results.put(stages.TAGS, page.id, key, apply_labels(page, tags, regions, links))


def misfit_labels(ws: Workspace) -> list[RegionLabel]:
    """The region labels that hold no word since their page was last read."""
    from unbinder.predict.regions.stage import misfits

    by_page = groupby(sorted(ws.labels.regions(), key=lambda label: label.page), key=lambda label: label.page)
    return [label for page, own in by_page if (parsed := ws.parsed(page)) for label in misfits(parsed, list(own))]
