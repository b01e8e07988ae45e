"""Regions for the words that are no part of a page's running text."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from unbinder.layout.blocks import text_region
from unbinder.layout.line_numbers import LineNumbers
from unbinder.layout.page_text import line_of
from unbinder.records.layout import ASIDES, Region
from unbinder.records.reading import Word


def aside_regions(words: Sequence[Word], counts: Sequence[LineNumbers]) -> Iterator[Region]:
    """A region for each run of struck words, comment and set of line numbers, the form data and the watermark."""
    numbers = {index for count in counts for index in count.words}
    marked = [index for index, word in enumerate(words) if word.mark in ASIDES and index not in numbers]
    for kind in ASIDES:
        of_kind = [index for index in marked if words[index].mark == kind]
        for run in _runs(words, of_kind) if kind in ("struck", "comment") else filter(None, [of_kind]):
            lines = groupby(run, lambda index: words[index].line)
            yield text_region(kind, [line_of(words, list(line)) for _, line in lines])
    for count in counts:
        yield text_region("line_numbers", [line_of(words, [index]) for index in count.words])


def _runs(words: Sequence[Word], indexes: Sequence[int]) -> list[list[int]]:
    """Runs of words that follow one another in the source. Each comment is one line."""
    runs: list[list[int]] = []
    for index in indexes:
        follows = runs and runs[-1][-1] == index - 1
        if not follows or (words[index].mark == "comment" and words[index].line != words[index - 1].line):
            runs.append([])
        runs[-1].append(index)
    return runs
