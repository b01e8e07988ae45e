"""Topics: groups of words that narratives use together, found without any codes."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from unbinder.errors import UnbinderError
from unbinder.predict.codes.terms import WORD, Features, Vocabulary, tf_idf
from unbinder_training.codes.examples import Example
from unbinder_training.codes.recipe import CodeRecipe

TOPICS_FILE = "topics.json"
COMMONPLACE_SHARE = 0.5
"""A word in more of the narratives than this marks no topic, in whatever language."""
ROUNDS = 40
WORDS_SHOWN = 10
NARRATIVES_SHOWN = 3
EXCERPT_LETTERS = 300


@dataclass(frozen=True, slots=True)
class Topic:
    words: tuple[str, ...]
    narratives: int
    """How many have it as their strongest topic."""
    typical: tuple[tuple[str, str], ...]
    """The id and the start of each of its most typical narratives."""


_TOPICS = TypeAdapter(list[Topic])


def fit_features(vocabulary: Vocabulary, presence: sparse.csr_matrix, recipe: CodeRecipe) -> Features:
    """The terms' rarity, and topics found by non-negative matrix factorisation."""
    count, holding = presence.shape[0], presence.getnnz(0)
    rarity = np.where(holding > 1, np.log((1 + count) / (1 + holding)) + 1, 0).astype(np.float32)
    words = vocabulary.kinds[WORD]
    telling = np.array([word not in ENGLISH_STOP_WORDS for word in _words(vocabulary)], bool)
    telling &= (holding[words] > 1) & (holding[words] <= COMMONPLACE_SHARE * count)
    topics = np.zeros((min(recipe.topics, math.isqrt(count), telling.sum()), len(telling)), np.float32)
    if len(topics):
        vectors = tf_idf(presence[:, words][:, telling], rarity[words][telling])
        # A perfect fit, to a few repeated texts, leaves an error that rounds to less than zero.
        with warnings.catch_warnings(), np.errstate(invalid="ignore"):
            # The topics' words stop changing long before their weights converge.
            warnings.simplefilter("ignore", ConvergenceWarning)
            factors = NMF(len(topics), init="nndsvda", max_iter=ROUNDS, random_state=recipe.seed).fit(vectors)
        topics[:, telling] = recipe.topic_weight * normalize(factors.components_)
    return Features(rarity, topics)


def find_topics(examples: Sequence[Example], recipe: CodeRecipe) -> list[Topic]:
    """The narratives' topics, found without training a model of codes."""
    vocabulary = Vocabulary.of(example.text for example in examples)
    if vocabulary.kinds[WORD].any():
        presence = vocabulary.presence(example.text for example in examples)
        if topics := describe_topics(examples, vocabulary, presence, fit_features(vocabulary, presence, recipe)):
            return topics
    raise UnbinderError(f"there are no topics in {len(examples)} narratives; it takes more of them, and some variety")


def describe_topics(
    examples: Sequence[Example], vocabulary: Vocabulary, presence: sparse.csr_matrix, features: Features
) -> list[Topic]:
    """Each topic's words and typical narratives, the largest topic first."""
    if not len(features.topics):
        return []
    words, is_word = _words(vocabulary), vocabulary.kinds[WORD]
    weights = tf_idf(presence[:, is_word], features.rarity[is_word]) @ features.topics.T
    sizes = np.bincount(weights.argmax(1)[weights.any(1)], minlength=len(features.topics))
    return [
        Topic(
            tuple(words[column] for column in _strongest(features.topics[at])[:WORDS_SHOWN]),
            int(sizes[at]),
            _typical([examples[row] for row in _strongest(weights[:, at])]),
        )
        for at in _strongest(sizes)
    ]


def _words(vocabulary: Vocabulary) -> list[str]:
    return [term[1:] for term in vocabulary.terms if term[0] == WORD]


def _strongest(weights: NDArray[np.number]) -> list[int]:
    return np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist()


def _typical(ranked: Sequence[Example]) -> tuple[tuple[str, str], ...]:
    ids: dict[str, str] = {}
    for example in ranked:
        ids.setdefault(textwrap.shorten(example.text, EXCERPT_LETTERS, placeholder=" …"), example.id)
        if len(ids) == NARRATIVES_SHOWN:
            break
    return tuple((name, excerpt) for excerpt, name in ids.items())


def save_topics(folder: Path, topics: Sequence[Topic]) -> None:
    (folder / TOPICS_FILE).write_bytes(_TOPICS.dump_json(list(topics), indent=2))


def load_topics(folder: Path) -> list[Topic]:
    return _TOPICS.validate_json((folder / TOPICS_FILE).read_bytes())
