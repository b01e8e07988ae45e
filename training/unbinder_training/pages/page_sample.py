"""The pages that a model learns from: every labelled one, and runs of unlabelled ones from across the collection."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from unbinder.pipeline.splitting import chain_pages, file_chains
from unbinder.pipeline.stages import READ
from unbinder.predict.pages.boundaries import front_signs, previous_readable
from unbinder.predict.pages.split import blocks
from unbinder.queries.stored import stored_cues
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps

RUN_PAGES = 40
NEIGHBOURS = 2


@dataclass(frozen=True, slots=True)
class PageSample:
    """The pages that training sees, with their cues and signs."""

    pages: Sequence[PageId]
    cues: Sequence[PageCues]
    signs: NDArray[np.float32]
    runs: Sequence[slice]
    """Stretches of consecutive pages."""
    opens_file: NDArray[np.bool_]
    """Where a page has none before it. Elsewhere the first page of a run only has its neighbour out of view."""

    def pages_before(self) -> NDArray[np.intp]:
        """For each page, the index of the last readable one before it in its run; its own where there is none."""
        return np.concatenate([run.start + previous_readable(self.cues[run]) for run in self.runs])


@dataclass(frozen=True, slots=True)
class _SampledPage:
    id: PageId
    cues: PageCues
    signs: NDArray[np.float32]
    place: int
    """In its chain of files, from 0."""


def sample_pages(ws: Workspace, labels: Mapping[PageId, PageLabel], unlabelled: int) -> PageSample:
    """The labelled pages with their neighbours, and about `unlabelled` others in evenly spaced runs."""
    read = ws.results.finished(READ.name)
    chains = [chain_pages(chain) for chain in file_chains(ws) if all(file.fileid in read for file in chain)]
    period = max(RUN_PAGES, RUN_PAGES * sum(map(len, chains)) // unlabelled) if unlabelled else 0
    sampled: list[_SampledPage] = []
    run_starts, offset = [], 0
    for chain in chains:
        wanted = (offset + np.arange(len(chain))) % period < RUN_PAGES if period else np.zeros(len(chain), np.bool_)
        offset += len(chain)
        for at in (at for at, page in enumerate(chain) if page in labels):
            wanted[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1] = True
        for page in _with_signs(ws, chain, wanted):
            if not (page.place and wanted[page.place - 1]):
                run_starts.append(len(sampled))
            sampled.append(page)
    return PageSample(
        pages=[page.id for page in sampled],
        cues=[page.cues for page in sampled],
        signs=np.array([page.signs for page in sampled], np.float32),
        runs=[slice(start, stop) for start, stop in pairwise([*run_starts, len(sampled)])],
        opens_file=np.array([page.place == 0 for page in sampled], np.bool_),
    )


def _with_signs(ws: Workspace, chain: Sequence[PageId], wanted: NDArray[np.bool_]) -> Iterator[_SampledPage]:
    """The wanted pages. Lookalikes are sought within a block, so the blocks are those that prediction uses."""
    for block, inner in blocks(len(chain)):
        rows = inner.start + np.flatnonzero(wanted[block][inner])
        if len(rows):
            pages = chain[block]
            cues = stored_cues(ws, pages)
            signs = front_signs(cues, [page_stamps(ws, page) for page in pages], *stored_cues(ws, chain[:1]))
            yield from (_SampledPage(pages[row], cues[row], signs[row], block.start + row) for row in rows)


def labelled_documents(sample: PageSample, labels: Sequence[PageLabel | None]) -> list[list[int]]:
    """The labelled pages' indexes, grouped as far as the labels tell their documents apart."""
    documents: list[list[int]] = []
    firsts = {run.start for run in sample.runs}
    for at, label in enumerate(labels):
        if label:
            before = None if at in firsts else labels[at - 1]
            same_type = before and (before.page_type == label.page_type or label.starts_document is False)
            if same_type and not label.starts_document:
                documents[-1].append(at)
            else:
                documents.append([at])
    return documents
