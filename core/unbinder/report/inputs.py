"""What the report's sections are given. Whatever several of them need is worked out once."""

from dataclasses import dataclass
from functools import cached_property

from unbinder.progress import Progress
from unbinder.records.documents import Document
from unbinder.report.audits import Audits
from unbinder.report.withholding import WithholdingCounts, count_redactions
from unbinder.workspace import Workspace


@dataclass(frozen=True)
class ReportInputs:
    ws: Workspace
    progress: Progress

    @cached_property
    def documents(self) -> list[Document]:
        return list(self.ws.documents())

    @cached_property
    def types(self) -> dict[str, int]:
        """How many documents there are of each type."""
        return self.ws.pages.documents_by_type()

    @cached_property
    def audits(self) -> Audits:
        return Audits(self.ws, self.progress)

    @cached_property
    def withheld(self) -> WithholdingCounts:
        return count_redactions(self.ws, self.documents, self.progress)
