"""A document's row of the dataset: its typed columns, and the three-valued rules of its calculated fields.

Missing, withheld and unreadable are unknown, and unknown is never taken for false.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from unbinder.config.calculated_syntax import Comparison, Logic, Reference, Rule, Search, leaves, parse_rule
from unbinder.config.dataset import DatasetSettings
from unbinder.errors import UnbinderError
from unbinder.extract.dataset.columns import TypedValue, field_evidence, fields_named
from unbinder.extract.dataset.facts import Facts
from unbinder.extract.dataset.searches import contains, mentions
from unbinder.extract.dataset.sources import column_value
from unbinder.extract.dataset.values import readings_of
from unbinder.records.fields import CHECKED, UNCHECKED, DatasetRow, Evidence, Truth, Verdict
from unbinder.spelling import column_name, plain
from unbinder.user_regex import UserRegex

_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_TICKS: Mapping[str, Truth] = {CHECKED: "true", UNCHECKED: "false", "☑": "true", "☒": "true", "☐": "false"}
_CASTS: Mapping[str, Callable[[Any], Any]] = {"number": float, "date": str, "text": plain}
_SEARCHES: Mapping[str, Callable[[Facts, Sequence[UserRegex]], Iterable[Evidence]]] = {
    "mentions": mentions,
    "contains": contains,
}
_OPPOSITE: Mapping[Truth, Truth] = {"true": "false", "false": "true", "unknown": "unknown"}


def any_of(values: Iterable[Truth]) -> Truth:
    """The three-valued `or` of the values."""
    seen = set(values)
    if "true" in seen:
        return "true"
    return "false" if seen == {"false"} else "unknown"


def all_of(values: Iterable[Truth]) -> Truth:
    """The three-valued `and` of the values."""
    return _OPPOSITE[any_of(_OPPOSITE[value] for value in values)]


class Dataset:
    """The dataset's settings with their rules parsed, ready to be applied to documents."""

    def __init__(self, settings: DatasetSettings) -> None:
        self.settings = settings
        self.rules = {name: parse_rule(each.rule) for name, each in settings.calculated.items()}
        self.patterns: dict[str, UserRegex] = {}
        for name, rule in self.rules.items():
            try:
                self.patterns |= {pattern: UserRegex(pattern) for pattern in _patterns(rule)}
            except UnbinderError as error:
                raise UnbinderError(f"the setting dataset.calculated.{name}: {error}") from error

    def row(self, document_type: str, facts: Facts) -> DatasetRow:
        """The columns and calculated fields that apply to a document of this type."""

        def applies(types: Sequence[str]) -> bool:
            return not types or column_name(document_type) in map(column_name, types)

        cleaned = {
            name: column_value(name, self.settings, facts)
            for name, column in self.settings.columns.items()
            if applies(column.types) or facts.labels_of(name)
        }
        evaluator = _Evaluator(self, facts, cleaned)
        for name, rule in self.rules.items():
            if applies(self.settings.calculated[name].types):
                evaluator.verdicts[name] = evaluator.verdict(rule)
        return DatasetRow({name: each.shown for name, each in cleaned.items()}, evaluator.verdicts)


def _patterns(rule: Rule) -> Iterator[str]:
    for leaf in leaves(rule):
        if isinstance(leaf, Search) and leaf.kind in _SEARCHES:
            yield from leaf.terms
        elif isinstance(leaf, Comparison) and leaf.operator == "matches":
            yield leaf.operand


class _Evaluator:
    """Works out rules for one document. A rule may refer to the verdicts before it."""

    def __init__(self, dataset: Dataset, facts: Facts, cleaned: Mapping[str, TypedValue]) -> None:
        self.dataset = dataset
        self.facts = facts
        self.cleaned = cleaned
        self.verdicts: dict[str, Verdict] = {}

    def verdict(self, rule: Rule) -> Verdict:
        """The rule's value, with the evidence of the parts that decided it."""
        if isinstance(rule, Reference):
            return self.verdicts.get(rule.name, Verdict("unknown"))
        if isinstance(rule, Logic):
            parts = [self.verdict(part) for part in rule.parts]
            if rule.kind == "not":
                return Verdict(_OPPOSITE[parts[0].value], parts[0].evidence)
            value = (any_of if rule.kind == "any" else all_of)(part.value for part in parts)
            return Verdict(value, tuple(dict.fromkeys(e for p in parts if p.value == value for e in p.evidence)))
        found = list(self._compared(rule) if isinstance(rule, Comparison) else self._searched(rule))
        if not found:
            found = [_not_found(rule)]
        if not any(each.result == "true" for each in found):
            found += (replace(gap, result="unknown") for gap in self._gaps(rule))
        value = any_of(each.result or "unknown" for each in found)
        return Verdict(value, tuple(replace(each, test=rule.text) for each in found if each.result == value))

    def _gaps(self, rule: Comparison | Search) -> Iterable[Evidence]:
        """The gaps in the document that leave a test in doubt.

        What is withheld could hide one more row or mention, but does not change a field that was read.
        """
        searching = rule.kind in _SEARCHES or (isinstance(rule, Comparison) and rule.subject.kind == "column")
        return (gap for gap in self.facts.gaps if searching or gap.state == "unreadable")

    def _fields(self, names: Sequence[str]) -> Iterator[Evidence]:
        return (field_evidence(field) for name in names for field in fields_named(self.facts.found.fields, name))

    def _compared(self, test: Comparison) -> Iterator[Evidence]:
        subject, conventions = test.subject, self.dataset.settings
        if subject.kind == "dataset":
            if column := self.cleaned.get(subject.names[0]):
                as_written = test.operator == "matches" and column.shown.state == "present"
                result = self._holds(test, [column.shown.raw] if as_written else column.readings)
                yield from (replace(each, result=result) for each in column.shown.evidence)
            return
        fields = subject.kind == "field"
        for each in self._fields(subject.names) if fields else self.facts.column(subject.names, subject.table):
            readings = readings_of(each.text, test.kind, conventions) if each.state == "present" else []
            yield replace(each, result=self._holds(test, readings))

    def _holds(self, test: Comparison, readings: Sequence[str | float]) -> Truth:
        """The result of the test, which is unknown unless all the readings agree on it."""
        if test.operator == "matches":
            results = {bool(self.dataset.patterns[test.operand].spans(str(reading))) for reading in readings}
        else:
            cast = _CASTS[test.kind]
            results = {_OPERATORS[test.operator](cast(reading), cast(test.operand)) for reading in readings}
        if len(results) != 1:
            return "unknown"
        return "true" if results.pop() else "false"

    def _searched(self, search: Search) -> Iterator[Evidence]:
        if search.kind in _SEARCHES:
            yield from _SEARCHES[search.kind](self.facts, [self.dataset.patterns[term] for term in search.terms])
            return
        yield from (replace(each, result=_TICKS.get(each.text, "unknown")) for each in self._fields(search.terms))


def _not_found(rule: Comparison | Search) -> Evidence:
    if isinstance(rule, Comparison):
        column = rule.subject.kind == "column"
        return Evidence("table" if column else "field", rule.subject.names[0], "", "missing", result="unknown")
    if rule.kind == "checked":
        return Evidence("checkbox", rule.terms[0], "", "missing", result="unknown")
    return Evidence("narrative", "", "", "missing", result="unknown")
