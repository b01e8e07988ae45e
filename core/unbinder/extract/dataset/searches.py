"""The `mentions` and `contains` tests. Each is false only if all the text that it searches was read."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from unbinder.extract.dataset.columns import field_evidence
from unbinder.extract.dataset.facts import Facts
from unbinder.extract.dataset.negation import stance
from unbinder.extract.narratives import printed_words
from unbinder.extract.page_words import shown_words
from unbinder.geometry import Box, enclose
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import UNCHECKED, Evidence, Truth
from unbinder.records.page_view import shown
from unbinder.records.reading import Word
from unbinder.user_regex import UserRegex

QUOTED_WORDS = 8
"""On each side of a match."""
SPECK_LETTERS = 2
"""A doubtful word this short is taken for a speck, which can hide no match."""
HYPHENS = ("-", "\u00ad")


class Match(NamedTuple):
    """A place where a pattern was found, with the words around it and whether they affirm it."""

    quote: str
    box: Box
    stance: Truth


def mentions(facts: Facts, patterns: Sequence[UserRegex]) -> list[Evidence]:
    """The evidence for and against the narrative's mentioning a pattern.

    The rest of the document cannot make that true, but can keep it from being false.
    """
    found: list[Evidence] = []
    for section, words in facts.passages:
        place = Evidence("narrative", section.label or section.heading, "", "present", section.page)
        matches = [replace(place, text=m.quote, box=m.box, result=m.stance) for m in _matches(words, patterns)]
        found += matches + list(_not_read(words, place, facts))
        if not matches:
            found.append(replace(place, box=enclose(word.box for word in words), result="false"))
    if found and all(each.result == "false" for each in found):
        found += _outside_narrative(facts, patterns)
    if not any(each.result == "true" for each in found):
        found += _ink_that_may_be_narrative(facts)
    return found


def contains(facts: Facts, patterns: Sequence[UserRegex]) -> Iterator[Evidence]:
    """Every match in the document, whatever is said of it."""
    for page, words in facts.texts():
        place = Evidence("page", "", "", "present", page)
        yield from (replace(place, text=m.quote, box=m.box, result="true") for m in _matches(words, patterns))
        yield from _not_read(words, place, facts)
        yield replace(place, box=enclose(word.box for word in words) if words else None, result="false")
    yield from (ink for page in facts.pages for ink in _unread_ink(page, ()))


def _outside_narrative(facts: Facts, patterns: Sequence[UserRegex]) -> Iterator[Evidence]:
    """Matches in headers, fields and tables. A form's own print and the label of an empty checkbox say nothing."""
    printed = {text.page: text.regions for text in facts.found.form_text}
    unticked: defaultdict[PageId, set[int]] = defaultdict(set)
    for field in facts.found.fields:
        if field.source == "checkbox" and field.value == UNCHECKED:
            unticked[field.page].update(field.words)
        elif field.page in printed and _undenied_matches(
            [Word(text, field.box) for text in field.value.split()], patterns
        ):
            yield replace(field_evidence(field), result="unknown")
    for page in facts.pages:
        silent = unticked[page.id] | printed_words(page, printed.get(page.id, ()))
        for region in page.layout.regions:
            for match in _undenied_matches(
                shown_words(page, [at for at in region.words if at not in silent]), patterns
            ):
                yield Evidence(
                    "page", "outside the narrative", match.quote, "present", page.id, match.box, result="unknown"
                )


def _undenied_matches(words: Sequence[Word], patterns: Sequence[UserRegex]) -> list[Match]:
    return [match for match in _matches(words, patterns) if match.stance != "false"]


def _matches(words: Sequence[Word], patterns: Sequence[UserRegex]) -> list[Match]:
    """The patterns' matches among the words, in order.

    A word that ends in a hyphen is tried as it stands, and joined to the next with and without the hyphen.
    """
    found: dict[tuple[int, int], Match] = {}
    for pieces in _spellings(words):
        text = "".join(pieces).rstrip()
        starts = [0, *accumulate(map(len, pieces))]
        for start, end in {span for pattern in patterns for span in pattern.spans(text) if span[0] < span[1]}:
            first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1)
            if not any(word.redacted or not word.confidence for word in words[first:last]):
                quote = " ".join(word.text for word in words[max(0, first - QUOTED_WORDS) : last + QUOTED_WORDS])
                box = enclose(word.box for word in words[first:last])
                found.setdefault((first, last), Match(quote, box, stance(text, start, end)))
    return [found[place] for place in sorted(found)]


def _spellings(words: Sequence[Word]) -> Iterator[list[str]]:
    """Each way to spell the text, as a piece for each word that includes any space after it."""
    spaced = [f"{word.text} " for word in words]
    yield spaced
    broken = {at for at, word in enumerate(words) if len(word.text) > 1 and word.text.endswith(HYPHENS)}
    if broken:
        yield [words[at].text[:-1] if at in broken else piece for at, piece in enumerate(spaced)]
        yield [words[at].text if at in broken else piece for at, piece in enumerate(spaced)]


def _not_read(words: Sequence[Word], place: Evidence, facts: Facts) -> Iterator[Evidence]:
    """Evidence for each word that is withheld or was read too doubtfully to be searched."""
    for word in words:
        if word.redacted:
            yield replace(place, text=word.text, state="redacted", box=word.box, result="unknown")
        elif word.confidence < facts.settings.fields.legible_from and len(word.text) > SPECK_LETTERS:
            yield replace(place, state="unreadable", box=word.box, result="unknown")


def _unread_ink(page: ParsedPage, excused: Sequence[Box]) -> Iterator[Evidence]:
    for box in (shown(page.reading.frame, box) for box in page.reading.unread):
        if not any(other.holds_centre(box) for other in excused):
            yield Evidence("page", "unread ink", "", "unreadable", page.id, box, result="unknown")


def _ink_that_may_be_narrative(facts: Facts) -> Iterator[Evidence]:
    """Unread ink, unless it is in a table or in a field that was read. An unreadable field may hold anything."""
    narrative = defaultdict[PageId, set[Box]](set)
    for section, words in facts.passages:
        narrative[section.page].update(word.box for word in words)
    fields = defaultdict[PageId, list[Box]](list)
    for field in facts.found.fields:
        if field.state != "unreadable" and field.box not in narrative[field.page]:
            fields[field.page].append(field.box)
    for page in facts.pages:
        if page.reading.unread:
            tables = (shown(page.reading.frame, table.box) for table in page.layout.tables)
            other_tables = (box for box in tables if not any(map(box.holds_centre, narrative[page.id])))
            yield from _unread_ink(page, [*fields[page.id], *other_tables])
