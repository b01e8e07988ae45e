"""Correcting the counts by every valid audit, and saying why each of the others is not used."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from unbinder.progress import Progress
from unbinder.records.documents import UNKNOWN, Document, PageId
from unbinder.report.answers import ANY_TYPE, Answers, code_answers, established, type_answers
from unbinder.report.at_draw import codes_at, documents_at
from unbinder.report.estimation import corrected_count, design_variance, enough_labelled, sampled_units, was_asked
from unbinder.report.intervals import Estimate, combined, within
from unbinder.workspace import Workspace
from unbinder.workspace.samples import Sample, Stratum, audit_samples

UNFINISHED = "Not used: too much of it is still to be labelled."
OUTDATED = "Not used: files were added, removed or read anew after the draw. Draw another."
EMPTY = "Not used: nothing was left to draw."
CONTAINED = "Used as part of a larger audit."
USED = "Used for the estimates."

Predict = Callable[[str, Sequence[Document]], Iterable[Collection[str]]]
"""The names under which the models of a given moment count each document."""


@dataclass(frozen=True, slots=True)
class AuditUse:
    """An audit, how much of it is labelled, and whether it is used."""

    sample: Sample
    labelled: int
    verdict: str


@dataclass(frozen=True, slots=True)
class AuditedCounts:
    """The estimate for each type or code, and the audits behind them."""

    audits: Sequence[AuditUse] = ()
    estimates: Mapping[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _AuditResult:
    sample: Sample
    seen: frozenset[PageId]
    """The drawn members, as far as the labelling has got."""
    estimates: Mapping[str, Estimate]
    variance: float

    def is_part_of(self, other: "_AuditResult") -> bool:
        """Whether the other audit has all its members, as when no labelling came between two draws."""
        return self.sample.unit == other.sample.unit and self.seen <= other.seen


class Audits:
    """Estimates counts of documents from a workspace's audits."""

    def __init__(self, ws: Workspace, progress: Progress) -> None:
        self.ws = ws
        self.samples = audit_samples(ws)
        self.documents_at = cache(lambda sample: documents_at(ws, sample, progress))

    def of_types(self) -> AuditedCounts:
        names = {ANY_TYPE, *self.ws.pages.documents_by_type()} - {UNKNOWN}
        return self._correct(names, type_answers(self.ws), lambda _, documents: ((ANY_TYPE, d.type) for d in documents))

    def of_codes(self, names: Collection[str]) -> AuditedCounts:
        return self._correct(names, code_answers(self.ws), lambda at, documents: codes_at(self.ws, at, documents))

    def _correct(self, names: Collection[str], answer: Answers, predict: Predict) -> AuditedCounts:
        answer = cache(answer)
        labelled = {sample.id: sum(answer(page).by_person for page in sample.drawn) for sample in self.samples}
        uses = []
        results: list[_AuditResult] = []
        for sample in sorted(self.samples, key=lambda sample: (-len(sample.drawn), sample.id)):
            if not sample.drawn:
                verdict = EMPTY
            elif not labelled[sample.id]:
                verdict = UNFINISHED
            elif any(each.sample.unit == sample.unit and each.seen >= {*sample.drawn} for each in results):
                verdict = CONTAINED
            elif isinstance(found := self._estimate(sample, names, answer, predict), str):
                verdict = found
            else:
                verdict = USED
                results = [*(each for each in results if not each.is_part_of(found)), found]
            uses.append(AuditUse(sample, labelled[sample.id], verdict))
        return AuditedCounts(sorted(uses, key=lambda use: use.sample.id), self._pooled(results, names, answer))

    def _pooled(self, results: Sequence[_AuditResult], names: Collection[str], answer: Answers) -> dict[str, Estimate]:
        """One estimate for each name from all the audits.

        They are weighed by their designs. Weighing by their intervals would favour one that missed the errors.
        """
        possible = established(map(answer, self.ws.page_ids()), names) if results else {}
        pooled = {}
        for name in names:
            if estimates := [(each.estimates[name], each.variance) for each in results if name in each.estimates]:
                pooled[name] = within(combined(estimates), possible[name])
        return pooled

    def _estimate(
        self, sample: Sample, names: Collection[str], answer: Answers, predict: Predict
    ) -> _AuditResult | str:
        """What the audit shows, or why it cannot be used."""
        documents = self.documents_at(sample)
        strata = list(sample.strata)
        spans = {document.pages[0]: document.pages for document in documents}
        pages = {page for span in spans.values() for page in span}
        unread = tuple(row.id for row in self.ws.pages.with_status("blank", "failed"))
        frame = spans.keys() if sample.unit == "documents" else pages - {*unread}
        if len(frame) != sample.population or not frame >= sample.inclusions.keys():
            return OUTDATED
        if sample.unit == "pages":
            spans = {}
            strata += [Stratum("blank or failed", len(unread), unread, certain=True)] if unread else []
        units = sampled_units(strata, spans, answer)
        if not enough_labelled(units):
            return UNFINISHED
        presumed: defaultdict[str, set[PageId]] = defaultdict(set)
        for document, predicted in zip(documents, predict(sample.at, documents), strict=True):
            for name in predicted:
                presumed[name].add(document.pages[0])
        population = len(spans or pages)
        asked = (name for name in names if was_asked(name, units))
        estimates = {name: corrected_count(name, units, presumed[name], population, len(pages)) for name in asked}
        seen = frozenset(unit.pages[0] for unit in units if unit.drawn)
        return _AuditResult(sample, seen, estimates, design_variance(units, population))
