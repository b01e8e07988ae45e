"""Counting redactions, fields and codes over the collection."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from unbinder.pipeline import stages
from unbinder.pipeline.coders import codebook, codings
from unbinder.pipeline.stages import CODES
from unbinder.predict.codes.manifest import KIND, model_codes
from unbinder.progress import Progress
from unbinder.records.codes import Suggestion
from unbinder.records.documents import Document
from unbinder.records.fields import DocumentFields
from unbinder.records.layout import ValueState
from unbinder.workspace import Workspace

STATES: tuple[ValueState, ...] = ("present", "redacted", "unreadable", "blank")
"""A field that occurs twice in a document counts under the first of these that applies."""
_BETWEEN_CITATIONS = re.compile(r"\s*[,;&+/]\s*(?!\([0-9a-z]{1,3}\)\s*(?:$|[,;&+/]))|(?<=\))\s*(?=\(b\)\(\d)", re.I)
_FEDERAL = re.compile(r"\(?([bkj])\)?-?\(?([1-9])\)?(?:\(?([a-f])\)?)?(-\d)?", re.I)


@dataclass(slots=True)
class Redacted:
    documents: int = 0
    documents_redacted: int = 0
    pages: int = 0
    """Those that were read and are not blank."""
    pages_redacted: int = 0
    boxes: int = 0
    shares: float = 0.0
    """The sum over pages of the redactions' share of the area that words and redactions take up."""


@dataclass(slots=True)
class Withholding:
    whole: Redacted = field(default_factory=Redacted)
    by_type: defaultdict[str, Redacted] = field(default_factory=lambda: defaultdict(Redacted))
    boxes_citing: Counter[str] = field(default_factory=Counter)
    documents_citing: Counter[str] = field(default_factory=Counter)
    boxes_without_code: int = 0
    engines: Counter[str] = field(default_factory=Counter)
    """Pages by what read them, gathered here because this is the one pass over every reading."""


@dataclass(frozen=True, slots=True)
class CodeCount:
    name: str
    by_people: int
    by_model: int | None
    """None for a code that the model has not learned."""
    disputed: int
    unknown: int
    """Coded documents in which neither a person nor the model has looked for it."""

    @property
    def found(self) -> int:
        return self.by_people + (self.by_model or 0)


@dataclass(frozen=True, slots=True)
class CodeCounts:
    codes: Sequence[CodeCount]
    coded_by_people: int
    coded_by_model: int


def count_redactions(ws: Workspace, documents: Sequence[Document], progress: Progress) -> Withholding:
    progress.start("Counting redactions", len(documents))
    found = Withholding()
    for document in documents:
        tallies, cited, redacted = (found.whole, found.by_type[document.type]), Counter[str](), False
        for reading in (ws.results.get(stages.READ, page) for page in document.pages):
            if not reading or reading.status != "ok":
                continue
            hidden = sum(redaction.box.area for redaction in reading.redactions)
            shown = sum(word.box.area for word in reading.words if not word.redacted)
            for tally in tallies:
                tally.pages += 1
                tally.pages_redacted += bool(reading.redactions)
                tally.boxes += len(reading.redactions)
                tally.shares += hidden and hidden / (hidden + shown)
            redacted |= bool(reading.redactions)
            cited.update(code for redaction in reading.redactions for code in citations(redaction.code))
            found.boxes_without_code += sum(not redaction.code for redaction in reading.redactions)
            found.engines[reading.engine or "the file's own text"] += 1
        for tally in tallies:
            tally.documents += 1
            tally.documents_redacted += redacted
        found.boxes_citing += cited
        found.documents_citing.update(cited.keys())
        progress.advance()
    return found


def citations(printed: str) -> set[str]:
    """The separate codes in one box, with b7c and (b)(7)(C) spelt alike."""

    def spelt(code: str) -> str:
        if federal := _FEDERAL.fullmatch(code.replace(" ", "")):
            act, number, letter, ground = federal.groups("")
            return f"({act.lower()})({number})" + (letter and f"({letter.upper()})") + ground
        return code.capitalize() if code[0].isalpha() and not re.search(r"\d", code) else code

    codes = [code for code in _BETWEEN_CITATIONS.split(printed.strip()) if code]
    run_together = [code.split() if all(map(_FEDERAL.fullmatch, code.split())) else [code] for code in codes]
    return {spelt(code) for own in run_together for code in own}


def count_fields(ws: Workspace, documents: Sequence[Document]) -> dict[str, dict[str, Counter[str]]]:
    """By document type and field name, how many documents have the field in each state."""
    counts: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for document in documents:
        fields = (ws.results.get(stages.FIELDS, document.pages[0]) or DocumentFields()).fields
        states = {f.name: f.state for f in sorted(fields, key=lambda f: -STATES.index(f.state))}
        for name in dict.fromkeys(f.name for f in fields):
            counts[document.type][name][states[name]] += 1
    return {kind: dict(names) for kind, names in counts.items()}


def count_codes(ws: Workspace, documents: Sequence[Document]) -> CodeCounts:
    coded = codings(ws)
    disputed = Counter(code for coding in coded.values() for code in coding.disputed)
    suggestions = (ws.results.get(CODES, d.pages[0]) or Suggestion() for d in documents if d.docid not in coded)
    given = [suggestion.codes for suggestion in suggestions if suggestion.probabilities]
    by_model = Counter(code for codes in given for code in codes)
    unasked = Counter(code for coding in coded.values() for code in coding.unasked)
    learned = model_codes(ws.models.latest(KIND)).learned
    counts = [
        CodeCount(code.name, code.documents, by_model[code.name], disputed[code.name], unasked[code.name])
        if code.name in learned
        else CodeCount(code.name, code.documents, None, disputed[code.name], unasked[code.name] + len(given))
        for code in codebook(ws)
    ]
    return CodeCounts(sorted(counts, key=lambda count: -count.found), len(coded), len(given))
