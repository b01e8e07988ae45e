"""A workspace's page rules at work on its pages, and what the adopted ones decide."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TypeVar

from unbinder.config.label_rules import RULES_FILE, LabelRules, PageRule
from unbinder.predict.pages.fetching import Fetch, cues_of
from unbinder.predict.pages.page_rules import RuledPage, holds, watched_value
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace

T = TypeVar("T")
LOOK_BACK = 50
"""How many pages back the last value that `changes` found may lie."""


def read_rules(path: Path) -> LabelRules:
    """Remembered while the file is unchanged, since the review app asks for every page."""
    return _read(path, path.is_file() and path.read_bytes())


@lru_cache(maxsize=1)
def _read(path: Path, content: object) -> LabelRules:
    return LabelRules.from_yaml(path)


def adopted_rules(ws: Workspace) -> list[PageRule]:
    """The rules marked `adopt`. A file with none is not parsed, so that a slip in a draft does not stop a run."""
    path = ws.root / RULES_FILE
    if not (path.is_file() and b"adopt" in path.read_bytes().replace(b"\0", b"")):
        return []
    return [rule for rule in read_rules(path).pages if rule.adopt]


class PageRules:
    def __init__(self, ws: Workspace, rules: Sequence[PageRule], fetch: Fetch) -> None:
        self.ws, self.rules, self.fetch = ws, rules, fetch
        self._page = lru_cache(maxsize=2 * LOOK_BACK)(self._load)
        self._value = lru_cache(maxsize=2 * LOOK_BACK * (len(rules) + 1))(self._watched)

    def votes(self, page: PageId) -> list[bool]:
        """Whether each rule fires on the page."""
        return [
            bool(self._changed(at, page)) if rule.changes else holds(rule, self._page(page))
            for at, rule in enumerate(self.rules)
        ]

    def answers(self, page: PageId) -> list[PageLabel]:
        """What each rule would decide once adopted. A value that stays the same carries its document on."""
        return [
            PageLabel(page, rule.type, rule.starts_document)
            if voted
            else PageLabel(page, None, self._changed(at, page) if rule.changes else None)
            for at, (rule, voted) in enumerate(zip(self.rules, self.votes(page), strict=True))
        ]

    def decisions(self, pages: Iterable[PageId]) -> dict[PageId, PageLabel]:
        """What the rules agree on for each page, with types spelt as the labels spell them."""
        if not self.rules:
            return {}
        spelt, decided = self._spellings, {}
        for page in pages:
            answers = self.answers(page)
            kind = _agreed(each.page_type and spelt(each.page_type) for each in answers)
            starts = _agreed(each.starts_document for each in answers)
            if kind or starts is not None:
                decided[page] = PageLabel(page, kind, starts)
        return decided

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.ws.labels.count_by(PageLabel, "page_type"))

    def _changed(self, rule: int, page: PageId) -> bool | None:
        """Whether the rule's watched value differs from its last one; None where there are not two to compare."""
        if value := self._value(rule, page):
            for number in range(page.number - 1, max(0, page.number - 1 - LOOK_BACK), -1):
                if earlier := self._value(rule, PageId(page.fileid, number)):
                    return earlier != value
        return None

    def _watched(self, rule: int, page: PageId) -> str:
        return watched_value(self.rules[rule], self._page(page))

    def _load(self, page: PageId) -> RuledPage:
        parsed = partial(self.ws.parsed_pages([page]).__getitem__, 0)
        return RuledPage(self.ws.pages.text(page), cues_of(self.fetch, [page])[0], parsed)


def _agreed(answers: Iterable[T | None]) -> T | None:
    given = set(answers) - {None}
    return given.pop() if len(given) == 1 else None
