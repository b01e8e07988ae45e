"""Counting what was withheld, by document type and by exemption."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from unbinder.pipeline import stages
from unbinder.progress import Progress
from unbinder.reading.redactions.codes import citations
from unbinder.records.documents import Document
from unbinder.records.reading import Reading
from unbinder.records.withholding import Withholding
from unbinder.workspace import Workspace
from unbinder.workspace.withholding import page_withholding


@dataclass(slots=True)
class RedactionCounts:
    documents: int = 0
    documents_redacted: int = 0
    pages: int = 0
    """Those that were read and are not blank."""
    pages_redacted: int = 0
    boxes: int = 0
    doubtful: int = 0
    pages_withheld: int = 0
    shares: float = 0.0
    """The sum over pages of the redactions' share of the area that words and redactions take up."""

    def add_page(self, reading: Reading, withholding: Withholding) -> None:
        hidden = sum(redaction.box.area for redaction in reading.redactions)
        self.pages += 1
        self.pages_redacted += bool(reading.redactions)
        self.boxes += len(reading.redactions)
        self.doubtful += len(reading.doubtful)
        self.pages_withheld += withholding.pages_withheld
        self.shares += hidden and hidden / (hidden + sum(w.box.area for w in reading.words if not w.redacted))


@dataclass(slots=True)
class ExemptionCounts:
    boxes: int = 0
    pages_withheld: int = 0
    documents: Counter[str] = field(default_factory=Counter)
    """By type."""


@dataclass(slots=True)
class WithholdingCounts:
    whole: RedactionCounts = field(default_factory=RedactionCounts)
    by_type: defaultdict[str, RedactionCounts] = field(default_factory=lambda: defaultdict(RedactionCounts))
    by_code: defaultdict[str, ExemptionCounts] = field(default_factory=lambda: defaultdict(ExemptionCounts))
    boxes_without_code: int = 0
    boxes_with_nearest_code: int = 0
    engines: Counter[str] = field(default_factory=Counter)
    """Pages by what read them, gathered here because this is the one pass over every reading."""

    def add_codes(self, reading: Reading, withholding: Withholding) -> set[str]:
        """Count a page's exemption codes, and return them."""
        on_boxes = [code for redaction in reading.redactions for code in citations(redaction.code)]
        for code in on_boxes:
            self.by_code[code].boxes += 1
        for code in (on_slip := citations(withholding.slip_codes)):
            self.by_code[code].pages_withheld += withholding.pages_withheld
        self.boxes_without_code += sum(not redaction.code for redaction in reading.redactions)
        self.boxes_with_nearest_code += sum(each.code_source == "nearest margin code" for each in reading.redactions)
        return on_slip.union(on_boxes)


def count_redactions(ws: Workspace, documents: Sequence[Document], progress: Progress) -> WithholdingCounts:
    progress.start("Counting redactions", len(documents))
    found = WithholdingCounts()
    for document in documents:
        tallies = (found.whole, found.by_type[document.type])
        boxes_before = found.whole.boxes
        cited: set[str] = set()
        for page in document.pages:
            if (reading := ws.results.get(stages.READ, page)) and reading.status == "ok":
                withholding = page_withholding(ws, page)
                for tally in tallies:
                    tally.add_page(reading, withholding)
                cited |= found.add_codes(reading, withholding)
                found.engines[reading.engine or "the file's own text"] += 1
        for tally in tallies:
            tally.documents += 1
            tally.documents_redacted += found.whole.boxes > boxes_before
        for code in cited:
            found.by_code[code].documents[document.type] += 1
        progress.advance()
    return found
