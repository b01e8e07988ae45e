"""Learning where sections change, which pieces make one region, and which value belongs to which key."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.regions.assembly import Assembler, region_pairs
from unbinder.predict.regions.forest import Forest
from unbinder.predict.regions.scheme import Scheme
from unbinder.predict.regions.spacing import Spacing, gaps_above
from unbinder.predict.regions.units import CutPage
from unbinder.records.labels import OTHER
from unbinder.records.tags import TaggedRegion, Tags
from unbinder_training.regions.examples import Example, unit_regions

TREES = 150
TREE_DEPTH = 6
LARGEST_LEAF, PAIRS_PER_LEAF_SIZE = 10, 50
"""The least size of a leaf grows with the number of pairs, up to this."""
LEARNING_RATE = 0.1
CERTAIN_LOG_ODDS = 5.0

LabelledPair = tuple[NDArray[np.float32], bool]


def fit_assembler(examples: Sequence[Example], scheme: Scheme, seed: int) -> Assembler:
    """Learns whichever of joins, links and spacing the examples show."""
    pages = [pair for example in examples for pair in zip(example.pages, example.gold, strict=True)]
    joins = [row for page, gold in pages for row in _joins(page, gold, scheme)] if scheme.marks_starts else []
    # A page without links has not been linked yet; it does not show that its keys have no values.
    links = [row for page, gold in pages if gold.links for row in _links(page, gold, scheme)]
    spacing = None if scheme.marks_starts else _fit_spacing(examples)
    return Assembler(scheme, fit_forest(joins, seed), fit_forest(links, seed), spacing)


def _fit_spacing(examples: Sequence[Example]) -> Spacing | None:
    from sklearn.linear_model import LogisticRegression

    steps = [
        (gaps, before != after)
        for example in examples
        for gaps, (before, after) in zip(gaps_above(example.pages)[1:], pairwise(example.tags), strict=True)
        if before and after
    ]
    changes = [changed for _, changed in steps]
    if len(set(changes)) < 2:
        return None
    model = LogisticRegression().fit([gaps for gaps, _ in steps], changes)
    # The chain's transitions already hold the usual rate of change.
    return Spacing(model.coef_[0], model.intercept_ - np.log(changes.count(True) / changes.count(False)))


def _joins(page: CutPage, gold: Tags, scheme: Scheme) -> Iterator[LabelledPair]:
    owners, pieces = [], []
    placed = zip(unit_regions(page, gold), page.span_of, page.units, strict=True)
    for (owner, _), units in groupby(placed, key=lambda unit: unit[:2]):
        if owner is not None:
            owners.append(owner)
            words = tuple(word for _, _, unit in units for word in unit.words)
            pieces.append(TaggedRegion(gold.regions[owner].label, words, 1.0))
    pairs = region_pairs(page, pieces, scheme).joins()
    for (earlier, later), row in zip(pairs.ends, pairs.rows, strict=True):
        if pieces[later].label != OTHER:
            yield row, owners[earlier] == owners[later]


def _links(page: CutPage, gold: Tags, scheme: Scheme) -> Iterator[LabelledPair]:
    linked = {(link.key, link.value) for link in gold.links}
    pairs = region_pairs(page, gold.regions, scheme).links(scheme.linked_numbers)
    return ((row, ends in linked) for ends, row in zip(pairs.ends, pairs.rows, strict=True))


def fit_forest(pairs: Sequence[LabelledPair], seed: int) -> Forest | None:
    """Trees that tell the true pairs from the rest, or None when no pair is true."""
    from sklearn.ensemble import GradientBoostingClassifier

    answers = [answer for _, answer in pairs]
    if not any(answers):
        return None
    if all(answers):
        leaf = np.zeros(1, dtype=np.int64)
        return Forest(leaf, leaf.copy(), np.zeros(1), leaf.copy(), leaf.copy(), np.array([CERTAIN_LOG_ODDS]))
    model = GradientBoostingClassifier(
        init="zero",
        n_estimators=TREES,
        learning_rate=LEARNING_RATE,
        max_depth=TREE_DEPTH,
        min_samples_leaf=min(LARGEST_LEAF, 1 + len(pairs) // PAIRS_PER_LEAF_SIZE),
        max_features="sqrt",
        random_state=seed,
    ).fit(np.array([row for row, _ in pairs]), answers)
    trees = [estimator.tree_ for estimator in model.estimators_[:, 0]]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])

    def children(side: str) -> NDArray[np.int64]:
        by_tree = (np.where(getattr(tree, side) < 0, np.arange(tree.node_count), getattr(tree, side)) for tree in trees)
        return np.concatenate([root + nodes for root, nodes in zip(roots, by_tree, strict=True)])

    return Forest(
        roots=roots,
        feature=np.concatenate([tree.feature.clip(0) for tree in trees]),
        threshold=np.concatenate([tree.threshold for tree in trees]),
        left=children("children_left"),
        right=children("children_right"),
        value=LEARNING_RATE * np.concatenate([tree.value[:, 0, 0] for tree in trees]),
    )
