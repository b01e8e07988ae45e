"""Running a trained model of codes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import compress, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy import sparse
from scipy.special import expit

from unbinder.extract.narratives import has_legible_text
from unbinder.payload import to_json
from unbinder.predict.codes.embeddings import Embed, KernelRidge
from unbinder.predict.codes.manifest import MANIFEST, ModelCodes, model_codes
from unbinder.predict.codes.terms import Features, Floats, Vocabulary
from unbinder.records.codes import Suggestion

ARRAYS = "codes.safetensors"
TERMS = "terms.json"
BATCH = 200


@dataclass(frozen=True, slots=True)
class Scorer:
    """One logistic regression for each code."""

    weights: Floats
    """A row for each feature and a column for each code."""
    biases: Floats

    def scores(self, vectors: sparse.csr_matrix) -> Floats:
        return vectors @ self.weights + self.biases


@dataclass(frozen=True, slots=True)
class Calibration:
    """Turns the scores of the learned codes into probabilities, and those into codes."""

    slopes: Floats
    """One for each kind of `evidence`."""
    offsets: Floats
    thresholds: Floats
    lone_thresholds: Floats
    """Lower ones, for the best code of a narrative that would otherwise get none."""

    def probabilities(self, views: Sequence[Floats], terms: NDArray[np.integer]) -> Floats:
        return expit(evidence(views, terms) @ self.slopes + self.offsets)

    def given(self, probabilities: Floats) -> NDArray[np.bool_]:
        """Which codes each narrative is given."""
        strength = probabilities / self.thresholds
        best = np.arange(strength.shape[1]) == strength.argmax(1)[:, None]
        return (strength >= 1) | (best & (probabilities >= self.lone_thresholds))


def evidence(views: Sequence[Floats], terms: NDArray[np.integer]) -> Floats:
    """For each narrative and code: the narrative's length, then in each view its score and its strongest rival's.

    In some codebooks the codes exclude one another, and a long narrative earns more codes with weaker scores.
    """
    signs = [np.broadcast_to(np.log1p(terms)[:, None], views[0].shape)]
    for scores in views:
        ranked = np.sort(scores, axis=1)
        first = ranked[:, -1:]
        second = ranked[:, -2:-1] if scores.shape[1] > 1 else np.zeros_like(scores)
        signs += [scores, np.where(scores == first, second, first)]
    return np.stack(signs, axis=2)


@dataclass(frozen=True, slots=True)
class CodeModel:
    """A trained model of codes."""

    codes: ModelCodes
    vocabulary: Vocabulary
    features: Features
    scorer: Scorer
    ridge: KernelRidge | None
    calibration: Calibration

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_file(folder / ARRAYS)

        def part(kind: Any) -> Any:
            return kind(*(arrays[field.name] for field in fields(kind)))

        vocabulary = Vocabulary(json.loads((folder / TERMS).read_bytes()))
        ridge = part(KernelRidge) if "anchors" in arrays else None
        return cls(model_codes(folder), vocabulary, part(Features), part(Scorer), ridge, part(Calibration))

    def save(self, folder: Path) -> None:
        parts: list[Any] = [self.features, self.scorer, self.calibration, *([self.ridge] if self.ridge else [])]
        arrays = {
            f.name: np.ascontiguousarray(getattr(part, f.name), np.float32) for part in parts for f in fields(part)
        }
        save_file(arrays, folder / ARRAYS)
        (folder / TERMS).write_text(json.dumps(self.vocabulary.terms))
        (folder / MANIFEST).write_bytes(to_json(self.codes))

    def suggest(self, texts: Iterable[str], embed: Embed) -> Iterator[Suggestion]:
        """A suggestion for each text. One with no term that the model knows is left uncoded."""
        learned, remaining = self.codes.learned, iter(texts)
        while batch := list(islice(remaining, BATCH)):
            presence = self.vocabulary.presence(batch)
            scores = self.scorer.scores(self.features.vectors(self.vocabulary, presence))
            terms = presence.getnnz(1)
            by_embedding = [self.ridge.scores(embed(batch))] if self.ridge else []
            chances = self.calibration.probabilities([scores[:, : len(learned)], *by_embedding], terms)
            for at, given in enumerate(self.calibration.given(chances)):
                if not terms[at]:
                    yield Suggestion(legible=has_legible_text(batch[at]))
                    continue
                leads = _named(self.codes.scarce, scores[at, len(learned) :])
                yield Suggestion(_named(learned, chances[at]), tuple(compress(learned, given)), leads)


def _named(codes: Iterable[str], values: Floats) -> dict[str, float]:
    return {code: round(value, 4) for code, value in zip(codes, values.tolist(), strict=True)}
