"""What the models said when an audit was drawn.

An audit's labels override the model on those very pages, and the next model learns from them. Set against today's
results the audit would find no error at all, so the results are made again from what was there before it.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path

from unbinder.execution.backend import OnnxBackend
from unbinder.payload import from_json
from unbinder.pipeline import embedding, splitting
from unbinder.pipeline import narratives as stored
from unbinder.predict.codes.model import suggest_codes
from unbinder.predict.pages.documents import gather_documents
from unbinder.predict.pages.encoder import encoder_info
from unbinder.predict.pages.model import PageModel
from unbinder.predict.pages.split import split_pages
from unbinder.progress import Progress
from unbinder.records.documents import Document, PageId
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.models import CARD
from unbinder.workspace.samples import Sample


def documents_at(ws: Workspace, sample: Sample, progress: Progress) -> list[Document]:
    model, labels = _page_model(ws, sample.at), _page_labels(ws, sample)
    progress.start("Setting the audit against the model", ws.pages.ledger().pages)
    split, documents = ws.results.finished(splitting.LEVEL), []
    chains = (chain for chain in splitting.file_chains(ws) if all(file.fileid in split for file in chain))
    for pages in map(splitting.chain_pages, chains):
        verdicts = split_pages(
            pages,
            lambda ids: embedding.stored_cues(ws, ids),
            lambda ids: embedding.stored_embeddings(ws, ids),
            labels,
            model,
        )
        documents += gather_documents(pages, verdicts)
        progress.advance(len(pages))
    return documents


def codes_at(ws: Workspace, moment: str, documents: Sequence[Document]) -> list[tuple[str, ...]]:
    if not (folder := _bundle(ws, stored.KIND, moment)):
        return [()] * len(documents)
    texts = (stored.narrative_of(ws, document).text for document in documents)
    return [suggestion.codes for suggestion in suggest_codes(ws, folder, texts, OnnxBackend(), cores=1)]


def _page_model(ws: Workspace, moment: str) -> PageModel | None:
    """None also when the pages have since been embedded by other encoders, which that model cannot read."""
    folder = _bundle(ws, "pages", moment)
    if folder and {*ws.results.finished(embedding.LEVEL).values()} == {encoder_info(folder / "encoders").identity}:
        return PageModel(folder, OnnxBackend())
    return None


def _bundle(ws: Workspace, kind: str, moment: str) -> Path | None:
    cards = sorted((ws.models.root / kind).glob(f"[0-9]*/{CARD}"), reverse=True)
    return next((card.parent for card in cards if json.loads(card.read_bytes())["trained"] <= moment), None)


def _page_labels(ws: Workspace, sample: Sample) -> dict[PageId, PageLabel]:
    # A draw is timed to the second. Within that second, the first change to a drawn page is known to have come after.
    rows = ws.labels.db.execute(
        """SELECT change, at > :drawn, fileid, page, value FROM labels JOIN changes ON changes.id = change
        WHERE kind = 'page' AND substr(at, 1, 19) <= substr(:drawn, 1, 19) ORDER BY labels.id""",
        {"drawn": sample.at},
    ).fetchall()
    drawn = set(sample.drawn)
    after = min((change for change, late, *page, _ in rows if late and PageId(*page) in drawn), default=math.inf)
    values = {PageId(*page): value for change, _, *page, value in rows if change < after}
    return {page: from_json(PageLabel, value) for page, value in values.items() if value}
