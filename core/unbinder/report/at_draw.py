"""What the models said when an audit was drawn.

An audit's labels override the model on those very pages, and the next model learns from them. Set against today's
results the audit would find no error at all, so the results are made again from what was there before it.
"""

import json
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from unbinder.execution.backend import OnnxBackend
from unbinder.pipeline import embedding, splitting
from unbinder.pipeline.coding import suggest_codes
from unbinder.pipeline.page_rules import PageRules, adopted_rules
from unbinder.pipeline.stages import SPLIT
from unbinder.predict.pages.documents import gather_documents
from unbinder.predict.pages.encoder import encoder_info
from unbinder.predict.pages.model import PageModel
from unbinder.predict.pages.split import split_pages
from unbinder.progress import Progress
from unbinder.queries import stored
from unbinder.records.documents import Document, PageId
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.models import CARD
from unbinder.workspace.samples import Sample

TO_SECONDS = len("2020-12-31T23:59:59")


def documents_at(ws: Workspace, sample: Sample, progress: Progress) -> list[Document]:
    """The documents as the model and the labels gave them when the sample was drawn."""
    model = _page_model(ws, sample.at)
    labels = _page_labels(ws, sample)
    progress.start("Setting the audit against the model", ws.pages.ledger().pages)
    split = ws.results.finished(SPLIT.name)
    documents = []
    chains = (chain for chain in splitting.file_chains(ws) if all(file.fileid in split for file in chain))
    rules = PageRules(ws, adopted_rules(ws), fetch := partial(stored.stored, ws))
    for pages in map(splitting.chain_pages, chains):
        verdicts = split_pages(pages, fetch, labels, model, rules.decisions(pages))
        documents += gather_documents(pages, verdicts)
        progress.advance(len(pages))
    return documents


def codes_at(ws: Workspace, moment: str, documents: Sequence[Document]) -> list[tuple[str, ...]]:
    """Each document's codes, from the model that was in use at that moment."""
    if not (folder := _bundle(ws, "codes", moment)):
        return [()] * len(documents)
    texts = (narrative.text for narrative in stored.narratives_of(ws, documents))
    return [suggestion.codes for suggestion in suggest_codes(ws, folder, texts, OnnxBackend(), cores=1)]


def _page_model(ws: Workspace, moment: str) -> PageModel | None:
    """The page model of that moment. None also if pages have since been embedded by encoders that it cannot read."""
    folder = _bundle(ws, "pages", moment)
    if folder and embedding.encoders_identity(ws) == encoder_info(folder / "encoders").identity:
        return PageModel(folder, OnnxBackend())
    return None


def _bundle(ws: Workspace, kind: str, moment: str) -> Path | None:
    cards = sorted((ws.models.root / kind).glob(f"[0-9]*/{CARD}"), reverse=True)
    return next((card.parent for card in cards if json.loads(card.read_bytes())["trained"] <= moment), None)


def _page_labels(ws: Workspace, sample: Sample) -> dict[PageId, PageLabel]:
    # A draw is timed to the second. Within that second, the first change to a drawn page is known to have come after.
    entries = [each for each in ws.labels.history(PageLabel) if each.at[:TO_SECONDS] <= sample.at[:TO_SECONDS]]
    drawn = set(sample.drawn)
    after = min((each.change for each in entries if each.at > sample.at and each.page in drawn), default=math.inf)
    labels = {each.page: each.label for each in entries if each.change < after}
    return {page: label for page, label in labels.items() if label}
