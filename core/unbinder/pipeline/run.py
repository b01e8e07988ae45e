"""The stages in order."""

from unbinder.backend import Device
from unbinder.pipeline.document_level import update_documents
from unbinder.pipeline.intake import Inputs, take_in
from unbinder.pipeline.page_level import forget_failures, update_pages
from unbinder.pipeline.workers import Engine
from unbinder.progress import SILENT, Progress
from unbinder.workspace import Workspace


def run(
    ws: Workspace, inputs: Inputs, engine: Engine, device: Device, progress: Progress = SILENT, retry: bool = False
) -> bool:
    with ws.running():
        take_in(ws, inputs, engine, progress)
        if retry:
            forget_failures(ws)
        unreached = update_pages(ws, engine, device, progress)
        update_documents(ws, progress)
    return not unreached
