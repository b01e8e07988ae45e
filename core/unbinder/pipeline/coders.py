"""People's codes: the codebook, where coders agree, and what they have yet to settle."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from unbinder.errors import UnbinderError
from unbinder.pipeline.stored import find_document
from unbinder.predict.codes.manifest import KIND, model_codes
from unbinder.records.labels import NO_CODES, CodeLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change


@dataclass(frozen=True, slots=True)
class Coding:
    """What people have said of one document."""

    docid: str
    by_coder: Mapping[str, frozenset[str]]
    settled: frozenset[str] | None = None

    @property
    def codes(self) -> frozenset[str]:
        """The settled answer, or else the codes that every coder gave."""
        return frozenset.intersection(*self.by_coder.values()) if self.settled is None else self.settled

    @property
    def disputed(self) -> frozenset[str]:
        """Codes that only some coders gave. Until they are settled they count as neither given nor withheld."""
        return frozenset.union(*self.by_coder.values()) - self.codes if self.settled is None else frozenset()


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
    """Those with two coders or more."""
    given: int
    """Of those, how many got the code from anyone."""
    differences: int
    alpha: float | None
    """Krippendorff's alpha. None when nobody, or everybody, gave the code to every one of them."""


def listed_codes(ws: Workspace) -> list[str]:
    """Those of the model and the settings, in the spelling that any other gives way to."""
    model = model_codes(ws.models.latest(KIND))
    return [*model.learned, *model.scarce, *ws.settings.codes.codebook]


def codings(ws: Workspace) -> dict[str, Coding]:
    """By the id of each coded document. A label whose page no longer starts a document follows its page."""
    labels: defaultdict[str, list[CodeLabel]] = defaultdict(list)
    for label in ws.labels.codes():
        if docid := ws.pages.docid(label.page):
            labels[docid].append(label)
    spelt = Spellings(listed_codes(ws))
    return {docid: _coding(docid, own, spelt) for docid, own in labels.items()}


def document_coding(ws: Workspace, docid: str) -> Coding | None:
    labels = [label for page in find_document(ws, docid).pages for label in ws.labels.codes(*page)]
    return _coding(docid, labels, Spellings(listed_codes(ws))) if labels else None


def _coding(docid: str, labels: Sequence[CodeLabel], spelt: Spellings) -> Coding:
    said: dict[str | None, frozenset[str]] = {}
    on_first_page: dict[str | None, frozenset[str]] = {}
    for label in labels:
        voice = None if label.settles else label.coder
        said[voice] = said.get(voice, frozenset()).union(map(spelt, label.codes))
        if len(labels) > 1 and label.page.docid == docid:
            on_first_page[voice] = frozenset(map(spelt, label.codes))
    said |= on_first_page
    return Coding(docid, {coder: codes for coder, codes in said.items() if coder is not None}, said.get(None))


def record_codes(ws: Workspace, docid: str, codes: Iterable[str], coder: str, settles: bool = False) -> Change:
    """Store one person's answer, or the agreed one. A new code joins the codebook; no codes means that none apply."""
    spelt = Spellings([NO_CODES, *(code.name for code in codebook(ws))])
    given = {spelt(code) for code in codes if code.strip()} - {NO_CODES}
    if any(";" in code for code in given):
        raise UnbinderError("a code cannot contain a semicolon, which separates codes in a sheet")
    label = CodeLabel(find_document(ws, docid).pages[0], tuple(sorted(given)), coder, settles)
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
    """For each code, from what coders said on their own: settling a difference does not raise it."""
    shared = [list(coding.by_coder.values()) for coding in codings(ws).values() if len(coding.by_coder) > 1]
    answers = sum(map(len, shared))
    votes: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for document in shared:
        for code, yes in Counter(code for codes in document for code in codes).items():
            votes[code].append((yes, len(document) - yes))
    return [
        Agreement(code, len(shared), len(own), sum(no > 0 for _, no in own), _alpha(own, answers))
        for code, own in sorted(votes.items())
    ]


def _alpha(votes: Sequence[tuple[int, int]], answers: int) -> float | None:
    """`votes` holds the yeses and noes of each document with a yes; `answers` counts those of every document."""
    yeses = sum(yes for yes, _ in votes)
    by_chance = yeses * (answers - yeses) / (answers - 1)
    return 1 - sum(yes * no / (yes + no - 1) for yes, no in votes) / by_chance if by_chance else None
