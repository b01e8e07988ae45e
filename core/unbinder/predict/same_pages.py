"""Finding a page again in another version of its file, which may be scanned anew or redacted differently."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from rapidfuzz import fuzz, process

from unbinder.records.documents import PageId
from unbinder.records.reading import Reading

PROBES = 12
"""A page is looked for by this many of its rarest words."""
PAGES_TRIED = 3
MOST_COPIES = 50
"""A word on more pages than this says nothing of which one is meant."""
WORDS_SHARED = 0.8
WORDS_CHANGED = 0.01
"""Two fillings of a form share most of their words too, but each has some that the other has nothing like."""
MISREAD = 70
"""How alike, out of 100, two readings of one word are."""
SURE = 0.9
MARGIN = 0.07
"""The share of a page, at its head and its foot, where a new release puts its own stamps."""


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def match_pages(
    earlier: Mapping[PageId, Reading],
    later: Sequence[PageId],
    text_of: Callable[[PageId], str],
    reading_of: Callable[[PageId], Reading | None],
) -> dict[PageId, PageId]:
    """For each earlier page that has one, the later page that is the same outside what either withholds."""
    frequency = Counter(word for page in later for word in words_of(text_of(page)))
    probes = {page: _rarest(_shown_words(reading, reading), frequency) for page, reading in earlier.items()}
    sought = {word for words in probes.values() for word in words}
    holders = defaultdict(list)
    for page in later:
        for word in words_of(text_of(page)) & sought:
            holders[word].append(page)
    scored = []
    for page, reading in earlier.items():
        votes = Counter(holder for word in probes[page] for holder in holders[word])
        for other in {*(holder for holder, _ in votes.most_common(PAGES_TRIED)), *later[page.number - 1 : page.number]}:
            if (found := reading_of(other)) and (score := _likeness(reading, found)):
                scored.append((-round(score, 2), abs(other.number - page.number), page, other))
    matches: dict[PageId, PageId] = {}
    taken = set()
    for *_, page, other in sorted(scored):
        if page not in matches and other not in taken:
            matches[page] = other
            taken.add(other)
    return matches


def _rarest(words: Iterable[str], frequency: Mapping[str, int]) -> list[str]:
    return sorted((w for w in words if 0 < frequency[w] <= MOST_COPIES), key=lambda w: (frequency[w], w))[:PROBES]


def _shown_words(reading: Reading, other: Reading, sure_body: bool = False) -> set[str]:
    """The page's words that neither version withholds; with `sure_body`, only those surely read inside its margins."""
    withheld = [other.frame.to_page(each.box) for each in other.redactions]
    shown = (word for word in reading.words if not word.redacted)
    if sure_body:
        height = reading.frame.upright.height
        shown = (w for w in shown if w.confidence >= SURE and MARGIN < w.box.cy / height < 1 - MARGIN)
    in_both = (w.text for w in shown if not any(box.holds_centre(reading.frame.to_page(w.box)) for box in withheld))
    return words_of(" ".join(in_both))


def _likeness(one: Reading, other: Reading) -> float:
    """The share of their words that two versions of a page have in common; 0 for different pages."""
    these, those = _shown_words(one, other), _shown_words(other, one)
    shared = 2 * len(these & those) / (len(these) + len(those) or 1)
    if shared < WORDS_SHARED:
        return 0
    surely_these = _shown_words(one, other, sure_body=True)
    surely_those = _shown_words(other, one, sure_body=True)
    changed = min(_unlike(surely_these, those), _unlike(surely_those, these))
    return shared if changed <= WORDS_CHANGED * len(these) else 0


def _unlike(words: set[str], others: set[str]) -> int:
    """How many of the words are like none of the others."""
    return sum(not process.extractOne(word, others, scorer=fuzz.ratio, score_cutoff=MISREAD) for word in words - others)
