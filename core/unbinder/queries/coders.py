"""People's codes: the codebook, where coders agree, and what they have yet to settle."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from unbinder.errors import UnbinderError
from unbinder.predict.codes.manifest import KIND, model_codes
from unbinder.queries.coding_votes import Coding, Vote, combine
from unbinder.queries.stored import find_document
from unbinder.records.documents import PageId
from unbinder.records.labels import NO_CODES, CodeLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.code_history import code_history
from unbinder.workspace.labels import Change


@dataclass(frozen=True, slots=True)
class Code:
    name: str
    description: str
    documents: int
    """How many documents people have given it to, disputes aside."""


@dataclass(frozen=True, slots=True)
class Agreement:
    code: str
    documents: int
    """Those in which two coders or more looked for the code."""
    given: int
    """Of those, how many got the code from anyone."""
    differences: int
    alpha: float | None
    """Krippendorff's alpha. None when nobody, or everybody, gave the code to every one of them."""


def listed_codes(ws: Workspace) -> list[str]:
    """The codes of the model and the settings, in the spelling that any other gives way to."""
    model = model_codes(ws.models.latest(KIND))
    return [*model.learned, *model.scarce, *ws.settings.codes.codebook]


def codings(ws: Workspace) -> dict[str, Coding]:
    """What people have said of each coded document, by its id. A label follows its page into a new document."""
    labels: defaultdict[str, list[CodeLabel]] = defaultdict(list)
    for label in ws.labels.codes():
        if docid := ws.pages.docid(label.page):
            labels[docid].append(label)
    votes = _Votes(ws)
    return {docid: votes.coding(docid, own) for docid, own in labels.items()}


def document_coding(ws: Workspace, docid: str) -> Coding | None:
    labels = [label for page in find_document(ws, docid).pages for label in ws.labels.codes(*page)]
    return _Votes(ws).coding(docid, labels) if labels else None


def code_names(ws: Workspace) -> frozenset[str]:
    """Every code of the settings, the model and the labels."""
    return _Votes(ws).names


class _Votes:
    """Sets labels against the codebook and the documents as they were when each was given."""

    def __init__(self, ws: Workspace) -> None:
        self.ws, self.history = ws, code_history(ws)
        self.spelt = Spellings(known := [*listed_codes(ws), *self.history.in_use])
        self.names = frozenset(map(self.spelt, known))

    def coding(self, docid: str, labels: Sequence[CodeLabel]) -> Coding:
        labelled = {label.page for label in labels}
        pages = find_document(self.ws, docid).pages if len(labelled) > 1 else ()
        coded = [page for page in pages if page in labelled]
        return combine(docid, [self._vote(label, coded, pages) for label in labels], self.names)

    def _vote(self, label: CodeLabel, coded: Sequence[PageId], pages: Sequence[PageId]) -> Vote:
        given = self.history.given.get(label, math.inf)
        considered = self.history.considered(label)
        later = coded[coded.index(label.page) + 1 :] if coded else ()
        if label.pages and later:
            reaches = {*later} & {*pages[pages.index(label.page) :][: label.pages]}
        else:
            reaches = set(takewhile(lambda page: self.history.joined.get(page, math.inf) < given, later))
        codes, coder = frozenset(map(self.spelt, label.codes)), None if label.settles else label.coder
        return Vote(label.page, coder, codes, codes.union(map(self.spelt, considered)), frozenset(reaches))


def record_codes(ws: Workspace, docid: str, codes: Iterable[str], coder: str, settles: bool = False) -> Change:
    """Store one person's answer, or the agreed one. A new code joins the codebook; no codes means that none apply."""
    offered = code_names(ws)
    spelt = Spellings([NO_CODES, *offered])
    given = {spelt(code) for code in codes if code.strip()} - {NO_CODES}
    if any(";" in code for code in given):
        raise UnbinderError("a code cannot contain a semicolon, which separates codes in a sheet")
    pages = find_document(ws, docid).pages
    label = CodeLabel(pages[0], tuple(sorted(given)), coder, settles, tuple(sorted(offered | given)), len(pages))
    return ws.labels.add([label], coder, origin="coding")


def codebook(ws: Workspace) -> list[Code]:
    """The codes in the settings, in their order, then the others that people or the model use."""
    coded = codings(ws).values()
    counts = Counter(code for coding in coded for code in coding.codes)
    spelt = Spellings(known := listed_codes(ws))
    described = {spelt(name): description for name, description in ws.settings.codes.codebook.items()}
    others = {*map(spelt, known), *counts, *(code for coding in coded for code in coding.disputed)} - {*described}
    return [Code(name, described.get(name, ""), counts[name]) for name in (*described, *sorted(others, key=str.lower))]


def differences(ws: Workspace) -> list[Coding]:
    """The documents on which coders differ, and that nobody has settled."""
    return [coding for coding in codings(ws).values() if coding.disputed]


def coder_agreement(ws: Workspace) -> list[Agreement]:
    """Each code's agreement, from what coders said on their own: settling a difference does not raise it."""
    shared = [votes for coding in codings(ws).values() for votes in coding.readings if len(votes) > 1]
    rows = []
    for code in sorted({code for votes in shared for vote in votes for code in vote.codes}):
        answers = ([code in vote.codes for vote in votes if code in vote.considered] for votes in shared)
        if tallies := [(sum(own), len(own) - sum(own)) for own in answers if len(own) > 1]:
            given, differing = sum(yes > 0 for yes, _ in tallies), sum(map(all, tallies))
            rows.append(Agreement(code, len(tallies), given, differing, _alpha(tallies)))
    return rows


def _alpha(tallies: Sequence[tuple[int, int]]) -> float | None:
    """Krippendorff's alpha, from the yeses and noes of each document."""
    yeses, noes = map(sum, zip(*tallies, strict=True))
    by_chance = yeses * noes / (yeses + noes - 1)
    return 1 - sum(yes * no / (yes + no - 1) for yes, no in tallies) / by_chance if by_chance else None
