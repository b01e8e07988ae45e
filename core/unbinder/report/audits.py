"""Choosing the audit that corrects the counts, and saying why each of the others is not used."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from unbinder.progress import Progress
from unbinder.records.documents import UNKNOWN, Document, PageId
from unbinder.report.answers import ANY_TYPE, Answers, code_answers, type_answers
from unbinder.report.at_draw import codes_at, documents_at
from unbinder.report.correction import corrected_count, enough_labelled, sampled_units
from unbinder.report.intervals import Estimate
from unbinder.workspace import Workspace
from unbinder.workspace.samples import Sample, Stratum, audit_samples

UNFINISHED = "Not used: too much of it is still to be labelled."
OUTDATED = "Not used: files were added, removed or read anew after the draw. Draw another."
OUTRANKED = "Not used: another audit has more labels."
USED = "Used for the estimates."

Guess = Callable[[str, Sequence[Document]], Iterable[Collection[str]]]
"""The names under which the models of a given moment count each document."""


@dataclass(frozen=True, slots=True)
class AuditUse:
    sample: Sample
    labelled: int
    verdict: str


@dataclass(frozen=True, slots=True)
class Correction:
    audits: Sequence[AuditUse] = ()
    estimates: Mapping[str, Estimate] = field(default_factory=dict)


class Audits:
    def __init__(self, ws: Workspace, progress: Progress) -> None:
        self.ws, self.samples = ws, audit_samples(ws)
        self.documents_at = cache(lambda sample: documents_at(ws, sample, progress))

    def of_types(self) -> Correction:
        names = {ANY_TYPE, *self.ws.pages.documents_by_type()} - {UNKNOWN}
        return self._correct(names, type_answers(self.ws), lambda _, documents: ((ANY_TYPE, d.type) for d in documents))

    def of_codes(self, names: Collection[str]) -> Correction:
        return self._correct(names, code_answers(self.ws), lambda at, documents: codes_at(self.ws, at, documents))

    def _correct(self, names: Collection[str], answer: Answers, guess: Guess) -> Correction:
        labelled = {sample.id: sum(answer(page).by_person for page in sample.drawn) for sample in self.samples}
        uses, estimates = [], dict[str, Estimate]()
        # The choice rests on effort alone. Taking the narrowest interval would favour the audit that missed the errors.
        for sample in sorted(self.samples, key=lambda sample: (-labelled[sample.id], -sample.id)):
            if not labelled[sample.id] and sample.drawn:
                verdict = UNFINISHED
            elif estimates:
                verdict = OUTRANKED
            else:
                verdict, estimates = self._estimate(sample, names, answer, guess)
            uses.append(AuditUse(sample, labelled[sample.id], verdict))
        return Correction(sorted(uses, key=lambda use: use.sample.id), estimates)

    def _estimate(
        self, sample: Sample, names: Collection[str], answer: Answers, guess: Guess
    ) -> tuple[str, dict[str, Estimate]]:
        documents, strata = self.documents_at(sample), list(sample.strata)
        spans = {document.pages[0]: document.pages for document in documents}
        pages = {page for span in spans.values() for page in span}
        unread = tuple(row.id for row in self.ws.pages.with_status("blank", "failed"))
        frame = spans.keys() if sample.unit == "documents" else pages - {*unread}
        if len(frame) != sample.population or not frame >= sample.inclusions.keys():
            return OUTDATED, {}
        if sample.unit == "pages":
            spans = {}
            strata += [Stratum("blank or failed", len(unread), unread, certain=True)] if unread else []
        units = sampled_units(strata, spans, answer)
        if not enough_labelled(units):
            return UNFINISHED, {}
        presumed: defaultdict[str, set[PageId]] = defaultdict(set)
        for document, guessed in zip(documents, guess(sample.at, documents), strict=True):
            for name in guessed:
                presumed[name].add(document.pages[0])
        heads = len(spans or pages)
        return USED, {name: corrected_count(name, units, presumed[name], heads, len(pages)) for name in names}
