"""The record of each sample drawn. How it was drawn decides whether it may be used to estimate counts."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from unbinder.errors import UnbinderError
from unbinder.payload import from_json, to_json
from unbinder.records.documents import PageId
from unbinder.records.value_audits import ValueAudit
from unbinder.workspace import Workspace
from unbinder.workspace.database import transaction

Strategy = Literal["mix", "uniform", "stratified", "uncertain", "rare", "cluster"]
Unit = Literal["pages", "documents"]

AUDITS: tuple[Strategy, ...] = ("uniform", "stratified")
"""The strategies under which every item has a known chance, above zero, of being in the sample."""
OF_VALUES = "values"
"""The strategy under which the audit of a column is stored."""


@dataclass(frozen=True, slots=True)
class Stratum:
    """A part of the population, and a simple random sample of it. In a targeted sample the members are chosen."""

    name: str
    population: int
    members: tuple[PageId, ...]
    """A document is given by its first page."""
    certain: bool = False
    """Whether these are the items that were labelled before the draw, all of which are members."""

    @property
    def inclusion(self) -> float:
        """Each item's probability of being a member. It has no meaning in a targeted sample."""
        return len(self.members) / self.population


@dataclass(frozen=True, slots=True)
class Sample:
    """A draw of pages or documents to label."""

    strategy: Strategy
    unit: Unit
    salt: str
    strata: tuple[Stratum, ...]
    """In an audit they divide the whole population: every page whose status is `ok`, or every document."""
    by: str = ""
    """What a stratified sample was stratified by."""
    narrowed: bool = False
    """Whether part of the collection was left out, which makes any sample a targeted one."""
    id: int = 0
    """0 until the sample is recorded."""
    at: str = ""
    pages: tuple[PageId, ...] = ()
    """In an audit of documents, every page of its members as they were at the draw."""

    @property
    def audit(self) -> bool:
        """Whether it is a probability sample of the whole collection, and so can correct counts."""
        return self.strategy in AUDITS and not self.narrowed

    @property
    def population(self) -> int:
        """How many items there were at the draw. The sample says nothing of those added later."""
        return sum(stratum.population for stratum in self.strata)

    @property
    def drawn(self) -> list[PageId]:
        """The members that had yet to be labelled, in the order to review them."""
        return [page for stratum in self.strata if not stratum.certain for page in stratum.members]

    @property
    def inclusions(self) -> dict[PageId, float]:
        """Each member's probability of being one; empty for a targeted sample, which has none."""
        return {page: stratum.inclusion for stratum in self.strata if self.audit for page in stratum.members}


def record_sample(ws: Workspace, sample: Sample) -> Sample:
    """Store a sample, and return it with its id.

    A draw that repeats an earlier one is that same sample, and so is not counted twice.
    """
    if sample.audit and not sample.drawn:
        raise UnbinderError(f"all {sample.population:,} {sample.unit} are labelled, so there is nothing to audit")
    number, at = _record(ws, sample.strategy, to_json(sample).decode())
    return replace(sample, id=number, at=at)


def record_value_audit(ws: Workspace, audit: ValueAudit) -> ValueAudit:
    """Store the audit of a column, and return it with its id."""
    number, at = _record(ws, OF_VALUES, to_json(audit).decode())
    return replace(audit, id=number, at=at)


def value_audits(ws: Workspace) -> list[ValueAudit]:
    """The audits of columns, oldest first."""
    rows = ws.labels.db.execute("SELECT id, at, record FROM samples WHERE strategy = ? ORDER BY id", (OF_VALUES,))
    return [replace(from_json(ValueAudit, record), id=number, at=at) for number, at, record in rows]


def _record(ws: Workspace, strategy: str, record: str) -> tuple[int, str]:
    db = ws.labels.db
    with transaction(db):
        if not (rows := db.execute("SELECT id, at FROM samples WHERE record = ?", (record,)).fetchall()):
            values = (datetime.now(UTC).isoformat(timespec="seconds"), strategy, record)
            rows = db.execute("INSERT INTO samples VALUES (NULL, ?, ?, ?) RETURNING id, at", values).fetchall()
    return rows[0]


def get_sample(ws: Workspace, number: int) -> Sample:
    for sample in _select(ws, "id = ?", number):
        return sample
    raise UnbinderError(f"there is no sample {number}; `unbinder sample` draws one and says its number")


def all_samples(ws: Workspace) -> list[Sample]:
    return _select(ws, "1")


def audit_samples(ws: Workspace) -> list[Sample]:
    """The probability samples, oldest first. Each stands alone, and holds only once all its members are labelled."""
    return [sample for sample in _select(ws, "strategy IN (?, ?)", *AUDITS) if sample.audit]


def _select(ws: Workspace, condition: str, *values: object) -> list[Sample]:
    query = f"SELECT id, at, record FROM samples WHERE strategy != '{OF_VALUES}' AND ({condition}) ORDER BY id"
    rows = ws.labels.db.execute(query, values)
    return [replace(from_json(Sample, record), id=number, at=at) for number, at, record in rows]
