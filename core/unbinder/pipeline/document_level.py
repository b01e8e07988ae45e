"""Splitting files into documents."""

from unbinder.backend import OnnxBackend
from unbinder.extract.links import linked_fields
from unbinder.pipeline import page_level
from unbinder.predict.pages import split
from unbinder.predict.pages.documents import gather_documents
from unbinder.progress import Progress
from unbinder.records.fields import DocumentFields
from unbinder.workspace import Workspace, stages


def update_documents(ws: Workspace, progress: Progress) -> None:
    read = ws.results.finished(page_level.LEVEL)
    for file in ws.files.with_pages():
        if file.fileid in read:
            pages, cues = zip(*ws.results.of_file(stages.CUES, file.fileid), strict=True)
            verdicts = split.split_pages(pages, cues, ws.labels.pages(file.fileid))
            ws.pages.record_split(pages, verdicts, gather_documents(pages, verdicts))
    if folder := ws.models.latest("regions"):
        from unbinder.predict.regions.stage import apply_labels, load_tagger

        tagger = load_tagger(folder, OnnxBackend())
        for document in ws.documents():
            parsed = list(filter(None, map(ws.parsed, document.pages)))
            fields = []
            for page, tags in zip(parsed, tagger.tag(parsed, document.type), strict=True):
                tags = apply_labels(page, tags, ws.labels.regions(*page.id), ws.labels.links(*page.id))
                ws.results.put(stages.TAGS, page.id, "", tags)
                fields += linked_fields(page, tags)
            ws.results.put(stages.FIELDS, document.pages[0], "", DocumentFields(tuple(fields)))
