"""The stages in order."""

from unbinder.errors import UnbinderError
from unbinder.pipeline.clustering import update_clusters
from unbinder.pipeline.coding import update_codes
from unbinder.pipeline.embedding import encoders_in_use, update_embeddings
from unbinder.pipeline.extraction import update_fields
from unbinder.pipeline.intake import Inputs, ingest
from unbinder.pipeline.page_level import forget_failures, update_pages
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.splitting import update_split
from unbinder.pipeline.tagging import update_tags
from unbinder.workspace import Workspace


def run(ws: Workspace, inputs: Inputs, runtime: Runtime, retry_failed: bool = False) -> bool:
    """Add the inputs and bring every stage up to date. Returns whether every original could be reached."""
    with ws.running():
        ingest(ws, inputs, runtime.engine, runtime.progress)
        if retry_failed:
            forget_failures(ws)
        unreached = update_pages(ws, runtime.engine, runtime.ocr_device, runtime.progress)
        if not ws.models.latest("pages") and ws.pages.ledger().ok:
            _embed_ahead(ws, runtime)
        _after_reading(ws, runtime)
    return not unreached


def refresh(ws: Workspace, runtime: Runtime) -> None:
    """Apply the newest labels and models to the pages already read. This needs no originals."""
    with ws.running():
        _after_reading(ws, runtime)


def _embed_ahead(ws: Workspace, runtime: Runtime) -> None:
    """Nothing needs the embeddings yet, but having them makes training and discovery quick."""
    try:
        encoders = encoders_in_use(ws, runtime)
    except UnbinderError as error:
        runtime.progress.note(f"Pages are read but not yet embedded: {error}")
    else:
        update_embeddings(ws, encoders, runtime)


def _after_reading(ws: Workspace, runtime: Runtime) -> None:
    if ws.models.latest("pages"):
        update_embeddings(ws, encoders_in_use(ws, runtime), runtime)
    update_split(ws, runtime)
    update_clusters(ws, runtime)
    update_tags(ws, runtime)
    update_fields(ws, runtime)
    update_codes(ws, runtime)
