"""Extracting each document's fields."""

from unbinder.extract.links import linked_fields
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.splitting import outdated_documents
from unbinder.records.fields import DocumentFields
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace, stages

LEVEL = "fields"


def update_fields(ws: Workspace, runtime: Runtime) -> None:
    for document in outdated_documents(ws, LEVEL, ws.models.identity("regions"), runtime.progress, "Reading fields"):
        fields = [
            field
            for page in ws.parsed_pages(document.pages)
            for field in linked_fields(page, ws.results.get(stages.TAGS, page.id) or Tags())
        ]
        ws.results.put(stages.FIELDS, document.pages[0], "", DocumentFields(tuple(fields)))
