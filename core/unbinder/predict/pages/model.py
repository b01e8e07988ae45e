"""Running a trained page model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from unbinder.execution.backend import Backend
from unbinder.payload import from_json
from unbinder.predict.pages.boundaries import previous_readable, sign_weights
from unbinder.predict.pages.encoder import Vectors
from unbinder.predict.pages.sequence import RULED_OUT
from unbinder.predict.pages.terms import term_matrix
from unbinder.predict.pages.wording import PrintedForm
from unbinder.records.cues import PageCues

MANIFEST = "model.json"


@dataclass(frozen=True, slots=True)
class Calibration:
    """Temperatures that make the decoded probabilities match how often held-out pages were right."""

    types: float = 1.0
    starts: float = 1.0


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """What a page model's bundle holds besides its networks."""

    types: tuple[str, ...]
    terms: tuple[str, ...]
    calibration: Calibration
    attachment_odds: float = RULED_OUT
    sign_shifts: Mapping[str, float] = field(default_factory=dict)
    """What training added to the prior weight of each sign. Bundles of 0.1.0 and 0.2.0 have none."""
    least_confidence: float = 0.0
    """Below this a document is `unknown`."""
    forms: Mapping[str, PrintedForm] = field(default_factory=dict)
    """The types that are printed forms. A document that lacks the wording is `unknown`."""


@dataclass(frozen=True, slots=True)
class PageScores:
    """What is known of each of a run of pages before they are decoded together."""

    types: NDArray[np.float32]
    """Log-probabilities, a column for each type."""
    strangeness: NDArray[np.float32]
    """The log-odds that the page is like no labelled type."""
    front_odds: NDArray[np.float32]
    attachment_odds: float = RULED_OUT
    """The log-odds that a run of strange pages is attached to the document before it, other signs aside."""

    def __getitem__(self, rows: slice) -> "PageScores":
        return PageScores(self.types[rows], self.strangeness[rows], self.front_odds[rows], self.attachment_odds)


def join_scores(parts: Sequence[PageScores]) -> PageScores:
    """The scores of consecutive runs of pages, end to end."""
    types, strangeness, odds = zip(*((p.types, p.strangeness, p.front_odds) for p in parts), strict=True)
    return PageScores(np.vstack(types), np.hstack(strangeness), np.hstack(odds), parts[0].attachment_odds)


def untrained_scores(signs: NDArray[np.float32]) -> PageScores:
    """The scores that the shipped prior gives alone, with no types."""
    count = len(signs)
    return PageScores(np.zeros((count, 0), np.float32), np.zeros(count, np.float32), signs @ sign_weights())


def combine_scores(
    head: Sequence[NDArray[np.float32]],
    cues: Sequence[PageCues],
    sign_odds: NDArray[np.float32],
    attachment_odds: float,
) -> PageScores:
    """The head's outputs for each page, put together with the page before and the signs of continuity."""
    types, strangeness, edges = head
    readable = np.array([page.readable for page in cues])
    opens_and_closes = edges[:, 0] + edges[previous_readable(cues), 1]
    front_odds = sign_odds + opens_and_closes * readable
    return PageScores(types * readable[:, None], strangeness * readable, front_odds, attachment_odds)


class PageModel:
    """A trained head, loaded on a back end."""

    def __init__(self, folder: Path, backend: Backend) -> None:
        self.info = from_json(ModelInfo, (folder / MANIFEST).read_bytes())
        self.head = backend.load(folder, "head", threads=1)

    def score(self, cues: Sequence[PageCues], embeddings: Vectors, signs: NDArray[np.float32]) -> PageScores:
        """The scores of a run of consecutive pages."""
        head = self.head({"embeddings": embeddings, "terms": term_matrix(cues, self.info.terms)})
        return combine_scores(head, cues, signs @ sign_weights(self.info.sign_shifts), self.info.attachment_odds)
