"""Counting fields and codes over the collection."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.pipeline.stages import CODES
from unbinder.predict.codes.manifest import KIND, model_codes
from unbinder.queries.coders import codebook, codings
from unbinder.queries.stored import stored_fields
from unbinder.records.codes import Suggestion
from unbinder.records.documents import Document
from unbinder.records.layout import ValueState
from unbinder.workspace import Workspace

STATES: tuple[ValueState, ...] = ("present", "redacted", "unreadable", "blank")
"""A field that occurs twice in a document counts under the first of these that applies."""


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


def count_fields(ws: Workspace, documents: Sequence[Document]) -> dict[str, dict[str, Counter[str]]]:
    """By document type and field name, how many documents have the field in each state."""
    counts: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for document in documents:
        fields = stored_fields(ws, document).fields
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
