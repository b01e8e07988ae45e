"""The pages that a model learns from: every labelled one, and runs of unlabelled ones from across the collection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from unbinder.pipeline.splitting import chain_pages, file_chains
from unbinder.pipeline.stages import READ
from unbinder.pipeline.stored import stored_cues
from unbinder.predict.pages.boundaries import front_signs
from unbinder.predict.pages.split import blocks
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps

RUN_PAGES = 40
NEIGHBOURS = 2


@dataclass(frozen=True, slots=True)
class PageSample:
    pages: Sequence[PageId]
    cues: Sequence[PageCues]
    signs: NDArray[np.float32]
    runs: Sequence[slice]
    """Stretches of consecutive pages."""
    opens_file: NDArray[np.bool_]
    """Where a page has none before it. Elsewhere the first page of a run only has its neighbour out of view."""


def gather_pile(ws: Workspace, labels: Mapping[PageId, PageLabel], unlabelled: int) -> PageSample:
    read = ws.results.finished(READ.name)
    chains = [chain_pages(chain) for chain in file_chains(ws) if all(file.fileid in read for file in chain)]
    total = sum(map(len, chains))
    period = max(RUN_PAGES, RUN_PAGES * total // unlabelled) if unlabelled else 0
    pages, cues, signs, places, opens = [], [], [], [], []
    offset = 0
    for number, chain in enumerate(chains):
        wanted = (offset + np.arange(len(chain))) % period < RUN_PAGES if period else np.zeros(len(chain), np.bool_)
        offset += len(chain)
        for at in (at for at, page in enumerate(chain) if page in labels):
            wanted[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1] = True
        # Signs are worked out in the same blocks as when predicting, since lookalikes are sought within a block.
        for block, inner in blocks(len(chain)):
            rows = inner.start + np.flatnonzero(wanted[block][inner])
            if len(rows):
                block_cues = stored_cues(ws, chain[block])
                signs.append(
                    front_signs(
                        block_cues, [page_stamps(ws, page) for page in chain[block]], stored_cues(ws, chain[:1])[0]
                    )[rows]
                )
                cues += [block_cues[row] for row in rows]
                pages += [chain[block.start + row] for row in rows]
                places += [offset - len(chain) + number + block.start + row for row in rows]
                opens += [block.start + row == 0 for row in rows]
    edges = [0, *(np.flatnonzero(np.diff(places) != 1) + 1).tolist(), len(pages)]
    runs = [slice(start, stop) for start, stop in pairwise(edges)]
    return PageSample(pages, cues, np.vstack(signs) if signs else np.zeros((0, 0), np.float32), runs, np.array(opens))


def labelled_documents(pile: PageSample, labels: Sequence[PageLabel | None]) -> list[list[int]]:
    """The labelled pages' indexes, grouped as far as the labels tell their documents apart."""
    documents: list[list[int]] = []
    firsts = {run.start for run in pile.runs}
    for at, label in enumerate(labels):
        if label:
            before = None if at in firsts else labels[at - 1]
            same_type = before and (before.page_type == label.page_type or label.starts_document is False)
            if same_type and not label.starts_document:
                documents[-1].append(at)
            else:
                documents.append([at])
    return documents
