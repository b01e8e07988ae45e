"""Comparing names however they are spelt."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@lru_cache(maxsize=1 << 16)
def plain(text: str) -> str:
    """The letters and digits alone, in lower case."""
    return _NOT_ALPHANUMERIC.sub("", (text if text.isascii() else unicodedata.normalize("NFKC", text)).casefold())


def column_name(text: str) -> str:
    """The text in lower case, with underscores for spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).casefold()).strip("_")


class Spellings:
    """Keeps "Arrest report" and "arrest_report" one label, spelt as it was first given."""

    def __init__(self, known: Iterable[str | None]) -> None:
        self.first: dict[str, str] = {}
        for name in filter(None, known):
            self(name)

    def __call__(self, name: str) -> str:
        key = column_name(name).rstrip(".,;:")
        return self.first.setdefault(key, " ".join(name.split()))
