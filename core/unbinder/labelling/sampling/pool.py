"""What a sample is drawn from."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unbinder.pipeline import embedding
from unbinder.pipeline.clustering import stored_gallery
from unbinder.pipeline.embedding import stored_embeddings
from unbinder.predict.pages.encoder import Vectors
from unbinder.records.documents import UNKNOWN, PageId
from unbinder.workspace import Workspace
from unbinder.workspace.samples import Unit
from unbinder.shuffling import Keys, page_keys

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Pool:
    """Pages, or documents by their first pages. What is costly to fetch is asked for only of a few rows."""

    fileids: Sequence[str]
    numbers: NDArray[np.int64]
    types: Sequence[str]
    confidence: NDArray[np.float64]
    clusters: NDArray[np.int64]
    """Below 1 for an item in none."""
    done: Sequence[PageId]
    """The items that are labelled."""
    typical: Sequence[PageId]
    """Each cluster's medoid."""
    scores: Callable[[Sequence[PageId]], Sequence[Mapping[str, float]]]
    embeddings: Callable[[Sequence[PageId]], Vectors | None]

    @cached_property
    def keys(self) -> Keys:
        return page_keys(self.fileids, self.numbers)

    @cached_property
    def labelled(self) -> NDArray[np.bool_]:
        return self.among(self.done)

    def among(self, pages: Sequence[PageId]) -> NDArray[np.bool_]:
        numbers = np.array([page.number for page in pages], np.int64)
        return np.isin(self.keys, page_keys([page.fileid for page in pages], numbers))

    def pages(self, rows: Rows) -> tuple[PageId, ...]:
        return tuple(PageId(self.fileids[row], int(self.numbers[row])) for row in rows)


def gather_pool(ws: Workspace, unit: Unit, regions: bool = False) -> Pool:
    # Whole columns come as text: a row at a time takes several times as long.
    fileids, numbers, types, confidence, clusters = ws.db.execute(
        f"""SELECT group_concat(fileid), group_concat(number), json_group_array(coalesce(page_type, :unknown)),
        group_concat(CAST(1e6 * coalesce(confidence, 0) AS INTEGER)), group_concat(coalesce(cluster, 0))
        FROM pages NOT INDEXED WHERE {"status = 'ok'" if unit == "pages" else "starts_document"}""",
        {"unknown": UNKNOWN},
    ).fetchone()
    return Pool(
        fileids.split(",") if fileids else [],
        _integers(numbers),
        json.loads(types),
        _integers(confidence) / 1e6,
        _integers(clusters),
        _labelled(ws, unit, regions),
        [portrait.pages[0] for portrait in stored_gallery(ws).portraits],
        lambda pages: [verdict.scores if (verdict := ws.pages.get(page).verdict) else {} for page in pages],
        lambda pages: _embeddings(ws, pages),
    )


def _integers(joined: str | None) -> NDArray[np.int64]:
    return np.fromstring(joined or "", np.int64, sep=",")


def _labelled(ws: Workspace, unit: Unit, regions: bool) -> list[PageId]:
    """A document counts once every page that can be read has a type, or has region labels."""
    if regions:
        query = "SELECT DISTINCT fileid, page FROM standing WHERE kind = 'region' AND value IS NOT NULL"
        marked = {PageId(*row) for row in ws.labels.db.execute(query)}
    else:
        marked = {page for page, label in ws.labels.pages().items() if label.page_type}
    if unit == "pages":
        return list(marked)
    return [
        document.pages[0]
        for document in filter(None, map(ws.pages.document, {_docid(ws, page) for page in marked}))
        if all(page in marked or ws.pages.get(page).status != "ok" for page in document.pages)
    ]


def _docid(ws: Workspace, page: PageId) -> str:
    return verdict.docid if (verdict := ws.pages.get(page).verdict) else ""


def _embeddings(ws: Workspace, pages: Sequence[PageId]) -> Vectors | None:
    """None unless the same encoders have embedded them all."""
    finished = ws.results.finished(embedding.LEVEL, {page.fileid for page in pages})
    encoders = {finished.get(page.fileid) for page in pages}
    return stored_embeddings(ws, pages) if len(encoders) == 1 and None not in encoders else None
