"""Pages as bags of terms. Printed wording tells forms apart better than its meaning does."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unbinder.records.cues import PageCues

MAX_TERMS = 8000
_WORD = re.compile(r"[^\W\d_]{3,}")


def page_terms(cues: PageCues) -> set[str]:
    """The page's words. One at the top of the page counts a second time, as a separate term."""
    return {*_WORD.findall(cues.text.casefold()), *(f"^{word}" for word in _WORD.findall(cues.head.casefold()))}


def choose_terms(pages: Sequence[PageCues]) -> list[str]:
    """The commonest terms. One that occurs on a single page links it to nothing, and is often misread."""
    counts = Counter(term for page in pages for term in page_terms(page))
    shared = sorted((term for term, count in counts.items() if count > 1), key=lambda term: (-counts[term], term))
    return shared[:MAX_TERMS] or [""]


def term_matrix(pages: Sequence[PageCues], terms: Sequence[str]) -> NDArray[np.float32]:
    """A row for each page, with a one for each term that it holds."""
    column = {term: index for index, term in enumerate(terms)}
    matrix = np.zeros((len(pages), len(terms)), np.float32)
    for row, page in zip(matrix, pages, strict=True):
        row[[column[term] for term in page_terms(page) if term in column]] = 1
    return matrix


def rarity(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each term's inverse document frequency."""
    return np.log((1 + len(matrix)) / (1 + matrix.sum(0))).astype(np.float32) + 1


def unit_rows(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-6)
