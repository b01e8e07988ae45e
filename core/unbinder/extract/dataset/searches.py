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
from unbinder.geometry import Box, enclose
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import UNCHECKED, Evidence, Truth
from unbinder.records.page_view import shown
from unbinder.records.reading import Word
from unbinder.user_regex import UserRegex

QUOTED_WORDS = 8
"""On each side of a match."""
HYPHENS = ("-", "\u00ad")


class Match(NamedTuple):
    quote: str
    box: Box
    stance: Truth


def mentions(facts: Facts, patterns: Sequence[UserRegex]) -> list[Evidence]:
    """What the narrative says. The rest of the document cannot make it true, but can keep it from being false."""
    found: list[Evidence] = []
    for section, words in facts.passages:
        place = Evidence("narrative", section.label or section.heading, "", "present", section.page)
        own = [replace(place, text=m.quote, box=m.box, result=m.stance) for m in _matches(words, patterns)]
        found += own + list(_not_read(words, place, facts))
        if not own:
            found.append(replace(place, box=enclose(word.box for word in words), result="false"))
    if found and all(each.result == "false" for each in found):
        found += _outside_narrative(facts, patterns)
    if not any(each.result == "true" for each in found):
        found += (ink for page in facts.pages for ink in _unread_ink(page, _cells_and_fields(page, facts)))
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
        elif field.page in printed and _affirms([Word(text, field.box) for text in field.value.split()], patterns):
            yield replace(field_evidence(field), result="unknown")
    for page in facts.pages:
        silent = unticked[page.id] | printed_words(page, printed.get(page.id, ()))
        for region in page.layout.regions:
            for match in _affirms(_shown_words(page, [at for at in region.words if at not in silent]), patterns):
                yield Evidence(
                    "page", "outside the narrative", match.quote, "present", page.id, match.box, result="unknown"
                )


def _affirms(words: Sequence[Word], patterns: Sequence[UserRegex]) -> list[Match]:
    return [match for match in _matches(words, patterns) if match.stance != "false"]


def _matches(words: Sequence[Word], patterns: Sequence[UserRegex]) -> list[Match]:
    """A word that ends in a hyphen is tried as it stands, and joined to the next with and without the hyphen."""
    found: dict[tuple[int, int], Match] = {}
    for pieces in _spellings(words):
        text, starts = "".join(pieces).rstrip(), [0, *accumulate(map(len, pieces))]
        for start, end in {span for pattern in patterns for span in pattern.spans(text) if span[0] < span[1]}:
            first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1)
            if not any(word.redacted or not word.confidence for word in words[first:last]):
                quote = " ".join(word.text for word in words[max(0, first - QUOTED_WORDS) : last + QUOTED_WORDS])
                box = enclose(word.box for word in words[first:last])
                found.setdefault((first, last), Match(quote, box, stance(text, start, end)))
    return [found[place] for place in sorted(found)]


def _spellings(words: Sequence[Word]) -> Iterator[list[str]]:
    """Each word's text with the space after it."""
    yield [f"{word.text} " for word in words]
    broken = [len(word.text) > 1 and word.text.endswith(HYPHENS) for word in words]
    for end in (-1, None) if any(broken) else ():
        yield [word.text[:end] if cut else f"{word.text} " for word, cut in zip(words, broken, strict=True)]


def _not_read(words: Sequence[Word], place: Evidence, facts: Facts) -> Iterator[Evidence]:
    for word in words:
        if word.redacted:
            yield replace(place, text=word.text, state="redacted", box=word.box, result="unknown")
        elif word.confidence < facts.settings.fields.legible_from and len(word.text) > 2:
            yield replace(place, state="unreadable", box=word.box, result="unknown")


def _unread_ink(page: ParsedPage, excused: Sequence[Box]) -> Iterator[Evidence]:
    for box in (shown(page.reading.frame, box) for box in page.reading.unread):
        if not any(other.holds_centre(box) for other in excused):
            yield Evidence("page", "unread ink", "", "unreadable", page.id, box, result="unknown")


def _cells_and_fields(page: ParsedPage, facts: Facts) -> list[Box]:
    """Where ink is no narrative: in a table, or in a field that was read. An unreadable field may hold anything."""
    if not page.reading.unread:
        return []
    told = {word.box for section, words in facts.passages if section.page == page.id for word in words}
    fields = (f.box for f in facts.found.fields if f.page == page.id and f.state != "unreadable" and f.box not in told)
    tables = (shown(page.reading.frame, table.box) for table in page.layout.tables)
    return [*fields, *(box for box in tables if not any(map(box.holds_centre, told)))]


def _shown_words(page: ParsedPage, indexes: Sequence[int]) -> list[Word]:
    return [
        replace(word, box=shown(page.reading.frame, word.box)) for word in map(page.reading.words.__getitem__, indexes)
    ]
