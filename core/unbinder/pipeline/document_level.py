"""Splitting files into documents."""

from unbinder.pipeline import page_level
from unbinder.predict.pages import split
from unbinder.predict.pages.documents import gather_documents
from unbinder.progress import Progress
from unbinder.workspace import Workspace, stages


def update_documents(ws: Workspace, progress: Progress) -> None:
    read = ws.results.finished(page_level.LEVEL)
    for file in ws.files.with_pages():
        if file.fileid in read:
            pages, cues = zip(*ws.results.of_file(stages.CUES, file.fileid), strict=True)
            verdicts = split.split_pages(pages, cues, ws.labels.pages(file.fileid))
            ws.pages.record_split(pages, verdicts, gather_documents(pages, verdicts))
