"""Gathering what earlier stages found on a run of pages."""

from collections.abc import Callable, Sequence
from typing import Any

from unbinder.predict.pages.encoder import Vectors, stack_embeddings
from unbinder.records.cues import Embedding, PageCues
from unbinder.records.documents import PageId
from unbinder.records.stamps import PageStamps

Fetch = Callable[[type, PageId], Any]
"""Gives a page's result of a type, or None."""


def cues_of(fetch: Fetch, pages: Sequence[PageId]) -> list[PageCues]:
    """Each page's cues; those of an unreadable page where it has none."""
    return [fetch(PageCues, page) or PageCues() for page in pages]


def stamps_of(fetch: Fetch, pages: Sequence[PageId]) -> list[PageStamps]:
    return [fetch(PageStamps, page) or PageStamps() for page in pages]


def embeddings_of(fetch: Fetch, pages: Sequence[PageId]) -> Vectors:
    """One row for each page, all of which must have been embedded."""
    return stack_embeddings([fetch(Embedding, page) or b"" for page in pages])
