"""Putting pages into the clusters that discovery found, and describing each cluster."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from unbinder.payload import key_of
from unbinder.pipeline.embedding import encoders_identity
from unbinder.pipeline.work import Work
from unbinder.predict.clusters import KIND, NOISE, ClusterModel, balanced
from unbinder.predict.pages.fetching import cues_of, embeddings_of
from unbinder.predict.pages.terms import page_terms
from unbinder.records.cues import Embedding
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace
from unbinder.workspace.results import READ

BLOCK = 2000
PAGES_DESCRIBED = 40
TELLING_WORDS = 8
LEAST_SHARE_WITH_WORD = 0.3
GROWTH = 0.05
"""Clusters are described again each time that they have grown by this share."""


@dataclass(frozen=True, slots=True)
class ClusterSummary:
    """What the gallery shows of one cluster."""

    cluster: int
    pages: tuple[PageId, ...]
    """Members from all through the cluster, the most typical first."""
    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Gallery:
    model: str = ""
    """The identity of the cluster model whose numbers these are."""
    portraits: tuple[ClusterSummary, ...] = ()
    made_from: str = ""


def has_clusters(ws: Workspace) -> bool:
    return bool(ws.models.latest(KIND))


def assign_clusters(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> None:
    """Put each readable page of the files into its nearest cluster, or into none."""
    ws, folder = work.ws, work.ws.models.latest(KIND)
    assert folder
    model = ClusterModel.load(folder)
    if encoders_identity(ws) != model.info.encoders:
        work.progress.note("The encoders have changed, so new pages are in no cluster. Run `unbinder discover`.")
        return
    same_classifier = model.info.page_model == ws.models.identity("pages")
    # Blocks run across files, since comparing a page or two at a time takes ten times as long.
    everything = (ws.pages.get(page) for (file,) in chains for page in file.page_ids)
    while rows := list(islice(everything, BLOCK)):
        clusters: dict[PageId, int | None] = {row.id: None for row in rows}
        if readable := [row for row in rows if row.status == "ok"]:
            pages = [row.id for row in readable]
            scores = [row.verdict.scores if row.verdict else {} for row in readable] if same_classifier else None
            found = model.nearest(embeddings_of(work.get, pages), scores)
            clusters.update(zip(pages, (each.cluster if each.inside else NOISE for each in found), strict=True))
        ws.clusters.assign(clusters)
        work.progress.advance(len(rows))


def describe_clusters(work: Work) -> None:
    """Describe the clusters again, if they have grown or a page that was quoted has changed."""
    ws, folder = work.ws, work.ws.models.latest(KIND)
    sizes = {cluster: size for cluster, size in ws.clusters.sizes().items() if cluster > 0}
    known: Gallery | None = work.previous()
    if folder and not (known and known.made_from == _made_from(ws, known.portraits, sizes)):
        work.progress.start("Describing clusters", 1)
        portraits = _portraits(work, sizes, ClusterModel.load(folder).info.image_width)
        work.store(Gallery(ws.models.identity(KIND), portraits, _made_from(ws, portraits, sizes)), "")


def _made_from(ws: Workspace, portraits: Sequence[ClusterSummary], sizes: Mapping[int, int]) -> str:
    # Telling words are text, so they are chosen afresh when a page they came from is read again or forgotten.
    sources = sorted({page.fileid for portrait in portraits for page in portrait.pages})
    size = int(math.log(1 + sum(sizes.values()), 1 + GROWTH))
    return key_of(list(sizes), size, ws.results.finished(READ, sources))


def _portraits(work: Work, sizes: Mapping[int, int], image_width: int) -> tuple[ClusterSummary, ...]:
    members, shares = {}, {}
    for cluster, size in sizes.items():
        spread = work.ws.clusters.members(cluster)[:: math.ceil(size / PAGES_DESCRIBED)]
        if pages := [page for page in spread if work.get(Embedding, page)]:
            vectors = balanced(embeddings_of(work.get, pages), image_width)
            members[cluster] = tuple(pages[at] for at in np.argsort(-(vectors @ vectors.mean(0)), kind="stable"))
            counts = Counter(term for cues in cues_of(work.get, pages) for term in page_terms(cues))
            shares[cluster] = {term: count / len(pages) for term, count in counts.items() if count > 1}
    words = telling_words(shares)
    return tuple(ClusterSummary(cluster, pages, words[cluster]) for cluster, pages in members.items())


def telling_words(shares: Mapping[int, Mapping[str, float]]) -> dict[int, tuple[str, ...]]:
    """Each cluster's words that are common in it and rare in the others, given the share of its pages with each."""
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
