"""A page's words in the orders and coordinates that fields, sections and searches need."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from unbinder.records.documents import ParsedPage
from unbinder.records.fields import Field
from unbinder.records.page_view import shown
from unbinder.records.reading import Word


def reading_order(page: ParsedPage) -> Iterator[int]:
    """The indexes of the page's words, in reading order."""
    return (index for line in page.layout.lines for index in line.words)


def word_ranks(page: ParsedPage) -> dict[int, int]:
    """Each word's place in reading order, by its index."""
    return {index: rank for rank, index in enumerate(reading_order(page))}


def shown_words(page: ParsedPage, indexes: Iterable[int]) -> list[Word]:
    """The words at these indexes, with their boxes on the page as a viewer shows it."""
    words = (page.reading.words[index] for index in indexes)
    return [replace(word, box=shown(page.reading.frame, word.box)) for word in words]


def value_words(field: Field) -> list[Word]:
    """A field's value as words that all have its box. One more, with no confidence, stands for what was not read."""
    words = [Word(text, field.box) for text in field.value.split()]
    return words if words and field.state != "unreadable" else [*words, Word(field.state, field.box, confidence=0)]
