"""What people have said that bears on a count. A document is counted at its first page."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from unbinder.queries.coders import codings
from unbinder.queries.stored import suggested_codes
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace

ANY_TYPE = ""
"""The name under which documents of every type are counted together."""


@dataclass(frozen=True, slots=True)
class Answer:
    """The names, of types or of codes, under which one page is counted."""

    yes: frozenset[str] = frozenset()
    maybe: frozenset[str] | None = frozenset()
    """None stands for every name."""
    by_person: bool = False
    unasked: frozenset[str] = frozenset()
    """Names that the person had no chance to give. They leave the page decided for every other name."""

    @property
    def decided(self) -> bool:
        return self.maybe is not None and not self.maybe

    def leaves_open(self, name: str) -> bool:
        return name not in self.yes and (self.maybe is None or name in self.maybe or name in self.unasked)


Answers = Callable[[PageId], Answer]


def established(answers: Iterable[Answer], names: Collection[str]) -> dict[str, range]:
    """The counts that each name can have, given every page's answer."""
    alike = Counter(answers)
    fewest = {name: sum(count for answer, count in alike.items() if name in answer.yes) for name in names}
    open_ = {name: sum(count for answer, count in alike.items() if answer.leaves_open(name)) for name in names}
    return {name: range(fewest[name], fewest[name] + open_[name] + 1) for name in names}


def type_answers(ws: Workspace) -> Answers:
    """A function from a page to the types under which people's labels count it."""
    labels = ws.labels.pages()

    def answer(page: PageId) -> Answer:
        label = labels.get(page)
        row = ws.pages.get(page)
        kind, starts = (label.page_type, label.starts_document) if label else (None, None)
        # Nobody can judge a blank or failed page, so it stays as it is now counted.
        if row.status != "ok" and row.verdict:
            kind = kind or row.verdict.page_type
            starts = row.verdict.starts_document
        if starts is None and page.number == 1 and row.verdict:
            starts = row.verdict.starts_document
        if starts is False:
            return Answer(by_person=bool(label))
        names = frozenset({ANY_TYPE, kind}) if kind else None
        if starts:
            return Answer(names or frozenset({ANY_TYPE}), frozenset() if names else None, bool(label))
        return Answer(maybe=names, by_person=bool(label))

    return answer


def code_answers(ws: Workspace) -> Answers:
    """A function from a page to the codes under which people's labels count it."""
    coded = codings(ws)

    def answer(page: PageId) -> Answer:
        if coding := coded.get(page.docid):
            return Answer(coding.codes, coding.disputed, by_person=True, unasked=coding.unasked)
        waiting = ws.pages.document(page.docid) and suggested_codes(ws, page.docid).legible
        return Answer(maybe=None) if waiting else Answer()

    return answer
