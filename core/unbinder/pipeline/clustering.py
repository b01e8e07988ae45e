"""Putting pages into the clusters that discovery found, and describing each cluster."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from unbinder.payload import Stage, key_of
from unbinder.pipeline import embedding, page_level
from unbinder.pipeline.embedding import stored_cues, stored_embeddings
from unbinder.pipeline.runtime import Runtime
from unbinder.predict.clusters import KIND, NOISE, ClusterModel, balanced
from unbinder.predict.pages.terms import page_terms
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace
from unbinder.workspace.database import transaction
from unbinder.workspace.results import COLLECTION

LEVEL = "clusters"
BLOCK = 2000
PAGES_DESCRIBED = 40
TELLING_WORDS = 8
LEAST_SHARE_WITH_WORD = 0.3
GROWTH = 0.05
"""Clusters are described again each time that they have grown by this share."""


@dataclass(frozen=True, slots=True)
class Portrait:
    cluster: int
    pages: tuple[PageId, ...]
    """Members from all through the cluster, the most typical first."""
    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Gallery:
    model: str = ""
    """The identity of the cluster model whose numbers these are."""
    portraits: tuple[Portrait, ...] = ()


GALLERY = Stage("gallery", Gallery)


def stored_gallery(ws: Workspace) -> Gallery:
    """Empty before discovery, and while pages are still being moved to new clusters."""
    gallery = ws.results.get(GALLERY, COLLECTION)
    return gallery if gallery and gallery.model == ws.models.identity(KIND) else Gallery()


def update_clusters(ws: Workspace, runtime: Runtime) -> None:
    """Does nothing until `discover` has run. Call it after pages are embedded and typed."""
    if not (folder := ws.models.latest(KIND)):
        return
    model, identity = ClusterModel.load(folder), ws.models.identity(KIND)
    keys = ws.results.behind(LEVEL, page_level.LEVEL, identity)
    embedded = ws.results.finished(embedding.LEVEL, keys)
    ready = [ws.files.get(fileid) for fileid, encoders in embedded.items() if encoders == model.info.encoders]
    if len(ready) < len(embedded):
        runtime.progress.note("The encoders have changed, so new pages are in no cluster. Run `unbinder discover`.")
    if ready:
        runtime.progress.start("Clustering pages", sum(file.pages for file in ready))
        _assign(ws, ready, keys, model, runtime)
    sizes = dict(ws.db.execute("SELECT cluster, count(*) FROM pages WHERE cluster > 0 GROUP BY cluster"))
    if ws.results.key(GALLERY, COLLECTION) != _gallery_key(ws, stored_gallery(ws), sizes):
        runtime.progress.start("Describing clusters", 1)
        gallery = Gallery(identity, _portraits(ws, sizes, model.info.image_width))
        ws.results.put(GALLERY, COLLECTION, _gallery_key(ws, gallery, sizes), gallery)


def _gallery_key(ws: Workspace, gallery: Gallery, sizes: Mapping[int, int]) -> str:
    # Telling words are text, so they are chosen afresh when a page they came from is read again or forgotten.
    sources = sorted({page.fileid for portrait in gallery.portraits for page in portrait.pages})
    size = int(math.log(1 + sum(sizes.values()), 1 + GROWTH))
    return key_of(gallery.model, list(sizes), size, ws.results.finished(LEVEL, sources))


def _assign(
    ws: Workspace, files: Sequence[IndexedFile], keys: Mapping[str, str], model: ClusterModel, runtime: Runtime
) -> None:
    same_classifier = model.info.page_model == ws.models.identity("pages")
    # Blocks run across files, since comparing a page or two at a time takes ten times as long.
    everything = (ws.pages.get(page) for file in files for page in file.page_ids)
    while rows := list(islice(everything, BLOCK)):
        clusters: dict[PageId, int | None] = {row.id: None for row in rows}
        if readable := [row for row in rows if row.status == "ok"]:
            pages = [row.id for row in readable]
            scores = [row.verdict.scores if row.verdict else {} for row in readable] if same_classifier else None
            found = model.nearest(stored_embeddings(ws, pages), scores)
            clusters.update(zip(pages, (each.cluster if each.inside else NOISE for each in found), strict=True))
        with transaction(ws.db):
            query = "UPDATE pages SET cluster = ? WHERE fileid = ? AND number = ?"
            ws.db.executemany(query, ((cluster, *page) for page, cluster in clusters.items()))
        runtime.progress.advance(len(rows))
    with transaction(ws.db):
        for file in files:
            ws.results.finish(LEVEL, file.fileid, keys[file.fileid])


def _portraits(ws: Workspace, sizes: Mapping[int, int], image_width: int) -> tuple[Portrait, ...]:
    query = """SELECT fileid, number FROM pages WHERE cluster = ?
        AND EXISTS (SELECT 1 FROM finished WHERE fileid = pages.fileid AND level = ?) ORDER BY fileid, number"""
    members, shares = {}, {}
    for cluster, size in sizes.items():
        rows = ws.db.execute(query, (cluster, embedding.LEVEL))
        if pages := [PageId(*row) for row in islice(rows, 0, None, math.ceil(size / PAGES_DESCRIBED))]:
            vectors = balanced(stored_embeddings(ws, pages), image_width)
            members[cluster] = tuple(pages[at] for at in np.argsort(-(vectors @ vectors.mean(0)), kind="stable"))
            counts = Counter(term for cues in stored_cues(ws, pages) for term in page_terms(cues))
            shares[cluster] = {term: count / len(pages) for term, count in counts.items() if count > 1}
    words = telling_words(shares)
    return tuple(Portrait(cluster, pages, words[cluster]) for cluster, pages in members.items())


def telling_words(shares: Mapping[int, Mapping[str, float]]) -> dict[int, tuple[str, ...]]:
    """From the share of each cluster's pages that have each term: those common there and rare in the others."""
    totals: dict[str, float] = {}
    for terms in shares.values():
        for term, share in terms.items():
            totals[term] = totals.get(term, 0) + share
    words = {}
    for cluster, terms in shares.items():
        # A word at the top of the page is a second term, so headings gain twice.
        worth: dict[str, float] = {}
        for term, share in terms.items():
            if share >= LEAST_SHARE_WITH_WORD:
                word = term.removeprefix("^")
                worth[word] = worth.get(word, 0) + share * math.log((len(shares) + 1) / (totals[term] - share + 1))
        words[cluster] = tuple(word for _, word in sorted((-value, word) for word, value in worth.items()))
    return {cluster: ranked[:TELLING_WORDS] for cluster, ranked in words.items()}
