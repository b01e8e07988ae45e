"""Finding the passages in which a document tells what happened."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from unbinder.config.codes import CodeSettings
from unbinder.geometry import Box, enclose
from unbinder.prose import is_passage
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import FormText
from unbinder.records.layout import Region
from unbinder.records.reading import REDACTED
from unbinder.records.tags import Tags
from unbinder.spelling import column_name

CLAIMED_SHARE = 0.5
"""The most of a block's words that may be tagged or printed on the form, for it to be a narrative."""
COPIED_SHARE = 0.95
"""A page with more than this share of printed words is a copy of a document, not a filled-in form."""
_WORDY = re.compile(r"[^\W\d_]")


@dataclass(frozen=True, slots=True)
class Passage:
    """One block of a narrative."""

    page: PageId
    box: Box
    """On the page as a viewer shows it."""
    text: str
    """On one line, with each redaction's token in its place."""
    words: tuple[int, ...]
    """Indexes into `Reading.words`, one for each word of the text."""
    tagged: bool
    """False for a block that was taken because it looks like prose."""


@dataclass(frozen=True, slots=True)
class Narrative:
    """The result of the narrative stage: one document's passages, in reading order."""

    passages: tuple[Passage, ...] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(passage.text for passage in self.passages)


def narrative_regions(
    pages: Iterable[ParsedPage], tags: Iterable[Tags | None], settings: CodeSettings, form: Iterable[FormText] = ()
) -> list[Passage]:
    """One document's narrative in reading order. `tags` has an entry for each page.

    These are the regions tagged as narrative or, if there are none, the prose that is neither tagged as something
    else nor printed on the `form`.
    """
    labels = set(map(column_name, settings.narrative_labels))
    tagged: list[Passage] = []
    prose: list[Passage] = []
    printed = {text.page: text.regions for text in form}
    for page, page_tags in zip(pages, tags, strict=True):
        regions = page_tags.regions if page_tags else ()
        tagged += (_passage(page, r.words, True) for r in regions if r.words and column_name(r.label) in labels)
        if not tagged:
            claimed = {word for region in regions for word in region.words}
            claimed |= printed_words(page, printed.get(page.id, ()))
            prose += (_passage(page, block.words, False) for block in _prose_blocks(page, claimed))
    return tagged or prose


def has_legible_text(text: str) -> bool:
    """Whether anything is left to code once the redactions are set aside."""
    return bool(_WORDY.search(text.replace(REDACTED, "")))


def _passage(page: ParsedPage, indexes: Sequence[int], tagged: bool) -> Passage:
    words = [page.reading.words[index] for index in indexes]
    box = page.reading.frame.to_page(enclose(word.box for word in words))
    return Passage(page.id, box.rounded(), " ".join(word.text for word in words), tuple(indexes), tagged)


def printed_words(page: ParsedPage, regions: Sequence[int]) -> set[int]:
    """The words of the regions that are printed on every copy of the page's form."""
    words = {word for number in regions for word in page.layout.regions[number].words}
    # A report that was released three times looks like a form too, but one with nothing filled in.
    return set() if len(words) > COPIED_SHARE * len(page.reading.words) else words


def _prose_blocks(page: ParsedPage, claimed: set[int]) -> Iterator[Region]:
    """The page's blocks of prose, other than those that are mostly `claimed` words."""

    def is_eligible(block: Region) -> bool:
        free = sum(word in claimed for word in block.words) <= CLAIMED_SHARE * len(block.words)
        return (
            free
            and block.kind in ("text", "list")
            and (is_passage([line.text for line in block.lines]) or _is_withheld(block))
        )

    # A paragraph that is wholly redacted belongs to the prose beside it: without it the story would seem complete.
    for keep, run in groupby((block for block in page.layout.regions if block.lines), is_eligible):
        blocks = list(run)
        if keep and not all(map(_is_withheld, blocks)):
            yield from blocks


def _is_withheld(block: Region) -> bool:
    return REDACTED in block.text and not has_legible_text(block.text)
