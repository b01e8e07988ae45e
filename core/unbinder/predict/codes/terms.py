"""Narratives as sets of terms, and those as weighted vectors."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from unbinder.records.reading import REDACTED

STEM_LETTERS = 5
PIECE_LETTERS = 4
MOST_TERMS = 150_000
WORD, PHRASE, PIECE = "w", "s", "p"
"""A term's first letter gives its kind: a word; one stem or two; a run of letters, which survives most OCR errors."""
KIND_WEIGHTS = {WORD: 0.3, PHRASE: 0.7, PIECE: 0.65}
_WORD = re.compile(r"[^\W\d_]{2,}")

Floats = NDArray[np.float32]


def plain_words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text.replace(REDACTED, " ")).casefold())


def text_terms(text: str) -> set[str]:
    """The text's terms. Each counts once, since records repeat a sentence for each person it concerns."""
    words = plain_words(text)
    stems = [word[:STEM_LETTERS] for word in words]
    padded = [f" {word} " for word in set(words)]
    return {
        *(WORD + word for word in words),
        *(PHRASE + stem for stem in stems),
        *(f"{PHRASE}{first} {second}" for first, second in pairwise(stems)),
        *(PIECE + word[at : at + PIECE_LETTERS] for word in padded for at in range(len(word) - PIECE_LETTERS + 1)),
    }


class Vocabulary:
    """The terms that a model knows, and their columns."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.terms = terms
        self.columns = {term: column for column, term in enumerate(terms)}
        kinds = np.array([term[0] for term in terms], str)
        self.kinds = {kind: kinds == kind for kind in KIND_WEIGHTS}

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Vocabulary":
        counts = Counter(term for text in texts for term in text_terms(text))
        shared = sorted((term for term, count in counts.items() if count > 1), key=lambda term: (-counts[term], term))
        return cls(shared[:MOST_TERMS])

    def presence(self, texts: Iterable[str]) -> sparse.csr_matrix:
        """A row for each text, with a one for each term that it holds."""
        known = (sorted(self.columns[term] for term in text_terms(text) if term in self.columns) for text in texts)
        rows = [np.array(columns, np.int32) for columns in known]
        columns, ends = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
        return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, ends), (len(rows), len(self.terms)))


@dataclass(frozen=True, slots=True)
class Features:
    """What is learned from the narratives without their codes."""

    rarity: Floats
    """Each term's inverse document frequency; 0 for a term that is not used."""
    topics: Floats
    """A row for each topic and a column for each term that is a word."""

    def vectors(self, vocabulary: Vocabulary, presence: sparse.csr_matrix) -> sparse.csr_matrix:
        """TF-IDF with each kind of term scaled by itself, then the topic weights."""
        parts = {kind: tf_idf(presence[:, columns], self.rarity[columns]) for kind, columns in vocabulary.kinds.items()}
        topic_weights = sparse.csr_matrix(parts[WORD] @ self.topics.T)
        return sparse.hstack([*(KIND_WEIGHTS[kind] * part for kind, part in parts.items()), topic_weights], "csr")


def tf_idf(presence: sparse.csr_matrix, rarity: Floats) -> sparse.csr_matrix:
    """The rows weighted by rarity and scaled to length 1; 0 where a text has no term."""
    lengths = np.sqrt(presence @ rarity**2)
    return presence.multiply(rarity).multiply(1 / np.maximum(lengths, 1e-6)[:, None]).tocsr()
