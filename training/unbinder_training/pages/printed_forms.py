"""Finding the types that are printed forms, and their wording."""

from collections import Counter
from collections.abc import Sequence, Set
from heapq import nlargest

from unbinder.predict.pages.wording import PrintedForm, has_title, has_wording, phrases
from unbinder.records.cues import PageCues
from unbinder.records.labels import PageLabel

MOST_VERSIONS = 30
LOOKALIKES = 6
ALIKE = 0.4
SELDOM_NEW = 0.15
"""A type is one form when its next document has no more than this chance of being a version that nobody labelled."""
LABELS_FOR_A_VERSION = 4
FEW_VERSIONS = 3
TITLES_TRIED = 5
TITLE_SHARE = 0.7


def printed_forms(pages: Sequence[PageCues], labels: Sequence[PageLabel | None]) -> dict[str, PrintedForm]:
    """The wording of each type that is a printed form.

    A type with many layouts has no entry, so a new layout of it is nothing strange.
    """
    fronts: dict[str, list[PageCues]] = {}
    for page, label in zip(pages, labels, strict=True):
        if label and label.page_type and label.starts_document and page.readable:
            fronts.setdefault(label.page_type, []).append(page)
    all_phrases, forms = [set(phrases(page)) for page in pages], {}
    for kind, of_type in fronts.items():
        versions, alone = _versions(of_type, all_phrases)
        # Good and Turing: the share of documents that are alone of their version is the chance of meeting a new one.
        if (alone + 1) / (len(of_type) + 2) <= SELDOM_NEW and len(versions) * LABELS_FOR_A_VERSION <= len(of_type):
            forms[kind] = PrintedForm(versions)
        elif alone <= 1 and len(versions) <= FEW_VERSIONS <= len(of_type):
            others = [page for other, theirs in fronts.items() if other != kind for page in theirs]
            if title := _title(of_type, others):
                forms[kind] = PrintedForm(versions, title)
    return forms


def _versions(fronts: Sequence[PageCues], all_phrases: Sequence[Set[int]]) -> tuple[tuple[tuple[int, ...], ...], int]:
    """Enough wordings to fit every page, and how many pages have one that fits no other."""
    members: dict[tuple[int, ...], int] = {}
    alone = 0
    for page in fronts:
        on_page = set(phrases(page))
        if fitting := next((version for version in members if has_wording(on_page, version)), None):
            members[fitting] += 1
        elif len(members) + alone >= MOST_VERSIONS:
            return (), len(fronts)
        elif has_wording(on_page, version := _printed(page, all_phrases)):
            members[version] = 1
        else:
            alone += 1
    return tuple(members), alone + sum(count == 1 for count in members.values())


def _printed(page: PageCues, all_phrases: Sequence[Set[int]]) -> tuple[int, ...]:
    """The page's phrases without its answers and misreadings, which its lookalikes lack."""
    ordered = phrases(page)
    on_page = set(ordered)
    _, *nearest = nlargest(LOOKALIKES + 1, all_phrases, key=lambda other: len(on_page & other))
    alike = [other for other in nearest if len(on_page & other) > ALIKE * len(on_page)]
    return tuple(phrase for phrase in ordered if 2 * sum(phrase in other for other in alike) > len(alike))


def _title(fronts: Sequence[PageCues], others: Sequence[PageCues]) -> str:
    """The title that most of these pages have, unless it is a letterhead that other types share."""
    for title, _ in Counter(page.title for page in fronts if page.title).most_common(TITLES_TRIED):
        heads_own = sum(has_title(page, title) for page in fronts) >= TITLE_SHARE * len(fronts)
        if heads_own and not any(has_title(page, title) for page in others):
            return title
    return ""
