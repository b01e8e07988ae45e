"""Learning the head from a few labels and many unlabelled pages.

A dozen labels miss most of a type's layouts. But a page takes its type from the document it is in, and printed page
numbers say where documents start in layouts that nobody labelled. So the model decodes the sample, learns from what it
is surest of, and does so again.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from unbinder.predict.pages.boundaries import sign_weights
from unbinder.predict.pages.model import PageScores, combine_scores, join_scores
from unbinder.predict.pages.split import decode_with_labels
from unbinder.records.labels import PageLabel
from unbinder_models.pages.head import Fusion, HeadShape, PageHead
from unbinder_training.pages.attachments import attachment_odds
from unbinder_training.pages.page_sample import PageSample, labelled_documents
from unbinder_training.pages.recipe import PageRecipe

SIGN_PENALTY = 1.0
"""How firmly the weights of the signs are held to their priors."""
USUAL_LIKENESS = 0.5
"""Stands in for the likeness of a type's documents while there are too few of them to measure it."""
LOWEST_LIKENESS = 0.1
GUESS_STRICTNESS = 1.35
"""A page that the model typed vouches only for close lookalikes, or a type would creep into its neighbours."""
PROTOTYPES_FOR_EACH_TYPE = 1000


@dataclass(frozen=True, slots=True)
class Learned:
    """A page model that is not yet calibrated or saved."""

    head: PageHead
    types: tuple[str, ...]
    sign_weights: NDArray[np.float32]
    attachment_odds: float


@dataclass(frozen=True, slots=True)
class Targets:
    """For each page a class, and the weight it is learned with; 0 where nothing is known."""

    classes: NDArray[np.intp]
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, classes: Sequence[int | None]) -> Self:
        known = [each is not None for each in classes]
        return cls(np.array([each or 0 for each in classes], np.intp), np.array(known, np.float64))


@dataclass(frozen=True, slots=True)
class Chances:
    """Each page's probabilities of being in a document of each type, of starting one, and of being an attachment."""

    types: NDArray[np.float64]
    starts: NDArray[np.float64]
    attached: NDArray[np.float64]


def learn(
    sample: PageSample,
    fusion: Fusion,
    fused: Tensor,
    labels: Sequence[PageLabel | None],
    recipe: PageRecipe,
    by_name: Mapping[str, Tensor] | None = None,
) -> Learned:
    """Fits the head and the signs' weights. `by_name` holds weights that are added to those learned for each type."""
    readable = np.array([page.readable for page in sample.cues])
    named = [label.page_type if label and shown else None for label, shown in zip(labels, readable, strict=True)]
    types = tuple(sorted({name for name in named if name}))
    given_types = Targets.of([types.index(name) if name else None for name in named])
    given_starts = Targets.of([label.starts_document if label else None for label in labels])

    documents = labelled_documents(sample, labels)
    least = _least_likeness(fused, given_types, documents, recipe)
    head = PageHead(HeadShape(fusion.widths, fusion.rank, len(types)), fusion)
    head.prototypes = _prototypes(fused, given_types, least)
    for parameter in head.parameters():
        torch.nn.init.zeros_(parameter)
    from_names = torch.stack([(by_name or {}).get(name, torch.zeros(fused.shape[1])) for name in types])
    _fit_types(head, fused, given_types, from_names, recipe)
    before = sample.pages_before()
    strange = readable & _unlike_other_documents(fused, head.prototypes, _thinned(given_types), documents)
    learned = Learned(head, types, sign_weights(), attachment_odds(sample, strange, before, labels))

    for _ in range(recipe.rounds):
        chances = decoded_chances(sample, score_sample(learned, sample, fused), types, labels)
        in_type = chances.types * readable[:, None]
        _fit_types(head, fused, _with_guesses(given_types, in_type, recipe), from_names, recipe)
        # An attachment vouches for nothing, or one document of an unlabelled type that was taken for one would make
        # all its like familiar.
        of_type = in_type * (1 - chances.attached[:, None])
        head.prototypes = _prototypes(fused, _with_guesses(given_types, of_type, recipe), least)
        starts = _with_guesses(given_starts, np.column_stack([1 - chances.starts, chances.starts]), recipe)
        learned = replace(learned, sign_weights=_fit_starts(head, fused, sample, starts, recipe))
    if not recipe.rounds:
        learned = replace(learned, sign_weights=_fit_starts(head, fused, sample, given_starts, recipe))
    return learned


def score_sample(learned: Learned, sample: PageSample, fused: Tensor) -> PageScores:
    """The scores that the learned model gives the sample's pages."""
    with torch.no_grad():
        outputs = [output.numpy() for output in learned.head.score(fused)]
    odds = sample.signs @ learned.sign_weights
    return join_scores(
        [
            combine_scores([each[run] for each in outputs], sample.cues[run], odds[run], learned.attachment_odds)
            for run in sample.runs
        ]
    )


def decoded_chances(
    sample: PageSample, scores: PageScores, types: Sequence[str], labels: Sequence[PageLabel | None]
) -> Chances:
    runs = [decode_with_labels(scores[run], types, labels[run])[0] for run in sample.runs]
    return Chances(
        types=np.vstack([decoded.type_probabilities[:, : len(types)] for decoded in runs]),
        starts=np.concatenate([decoded.start_probabilities for decoded in runs]),
        attached=np.concatenate([decoded.attachment_probabilities for decoded in runs]),
    )


def _with_guesses(given: Targets, chances: NDArray[np.float64], recipe: PageRecipe) -> Targets:
    """The targets, with the sure answers of the model for the pages that have none."""
    guessed = (given.weights == 0) & (chances.max(1) >= recipe.sure)
    return Targets(np.where(guessed, chances.argmax(1), given.classes), given.weights + recipe.guess_weight * guessed)


def _least_likeness(
    fused: Tensor, given: Targets, documents: Sequence[Sequence[int]], recipe: PageRecipe
) -> NDArray[np.float64]:
    """For each type, how like one of its pages a page must be. A rigid form asks for more than a varied type."""
    document_of = {at: number for number, members in enumerate(documents) for at in members}
    rows = _thinned(given)
    least = []
    for kind in np.unique(given.classes[rows]):
        of_type = rows[given.classes[rows] == kind]
        owners = np.array([document_of[at] for at in of_type])
        nearest = np.where(owners[:, None] == owners, -np.inf, (fused[of_type] @ fused[of_type].T).numpy()).max(1)
        measured = [nearest[owners == owner].mean() for owner in np.unique(owners)] if np.isfinite(nearest[0]) else []
        least.append(recipe.familiar * max(np.median([*measured, USUAL_LIKENESS]), LOWEST_LIKENESS))
    return np.array(least)


def _prototypes(fused: Tensor, known: Targets, least: NDArray[np.float64]) -> Tensor:
    """Pages of known type, scaled so that a dot product of 1 is the least likeness that counts."""
    rows = _thinned(known)
    asked = least[known.classes[rows]] * np.where(known.weights[rows] >= 1, 1, GUESS_STRICTNESS)
    return fused[rows] / torch.tensor(asked[:, None], dtype=torch.float32)


def _unlike_other_documents(
    fused: Tensor, prototypes: Tensor, rows: NDArray[np.intp], documents: Sequence[Sequence[int]]
) -> NDArray[np.bool_]:
    """Whether each page is strange to the prototypes, which are the pages at `rows`, leaving out its own document's."""
    likeness = (fused @ prototypes.T).numpy()
    for members in documents:
        likeness[np.ix_(np.array(members), np.flatnonzero(np.isin(rows, members)))] = 0
    return likeness.max(1) < 1


def _thinned(known: Targets) -> NDArray[np.intp]:
    """The rows of known type, evenly thinned where a type has too many."""
    rows = np.flatnonzero(known.weights)
    by_type = (rows[known.classes[rows] == kind] for kind in np.unique(known.classes[rows]))
    return np.concatenate([of_type[:: -(-len(of_type) // PROTOTYPES_FOR_EACH_TYPE)] for of_type in by_type])


def _fit_types(head: PageHead, fused: Tensor, targets: Targets, from_names: Tensor, recipe: PageRecipe) -> None:
    rows = np.flatnonzero(targets.weights)
    classes, weights = targets.classes[rows], targets.weights[rows]
    # A rare type counts for as much as a common one: the decoder, not the head, says how often each occurs.
    totals = np.bincount(classes, weights)
    balanced = torch.tensor(weights * totals.mean() / totals[classes], dtype=torch.float32)
    x, y = fused[rows], torch.from_numpy(classes)
    _minimise(
        lambda: (
            balanced @ cross_entropy(head.types(x), y, reduction="none")
            + recipe.type_penalty * (head.types.weight.square().sum() + head.types.bias.square().sum())
        ),
        list(head.types.parameters()),
    )
    with torch.no_grad():
        head.types.weight += from_names


def _fit_starts(
    head: PageHead, fused: Tensor, sample: PageSample, targets: Targets, recipe: PageRecipe
) -> NDArray[np.float32]:
    """Fits the head's edges, and returns the weights of the signs."""
    before = sample.pages_before()
    # Where the page before is out of view, a start says nothing about what precedes one.
    usable = np.array([page.readable for page in sample.cues]) & (before != np.arange(len(before)))
    rows = np.flatnonzero(targets.weights * (usable | sample.opens_file))
    current = fused[rows]
    previous = fused[before[rows]] * torch.from_numpy(usable[rows, None])
    signs, prior = torch.from_numpy(sample.signs[rows]), torch.from_numpy(sign_weights())
    y, weights = (torch.tensor(column[rows], dtype=torch.float32) for column in (targets.classes, targets.weights))
    shift, edges = torch.zeros_like(prior, requires_grad=True), head.edges.weight
    _minimise(
        lambda: (
            binary_cross_entropy_with_logits(
                signs @ (prior + shift) + current @ edges[0] + previous @ edges[1], y, weights, reduction="sum"
            )
            + recipe.start_penalty * edges.square().sum()
            + SIGN_PENALTY * shift.square().sum()
        ),
        [shift, edges],
    )
    return (prior + shift).detach().numpy()


def _minimise(loss: Callable[[], Tensor], parameters: Sequence[Tensor]) -> None:
    optimiser = torch.optim.LBFGS(parameters, max_iter=40, tolerance_change=1e-4, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        (value := loss()).backward()
        return value

    optimiser.step(step)
