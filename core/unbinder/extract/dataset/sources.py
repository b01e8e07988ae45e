"""Where a column's value comes from: a person, a named field, a pattern or the taught model, in that order."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from unbinder.config.dataset import ColumnSettings, Conventions, DatasetSettings
from unbinder.config.fields import FieldSettings
from unbinder.extract.dataset.columns import TypedValue, clean_column, clean_value
from unbinder.extract.dataset.facts import Facts
from unbinder.extract.states import read_value
from unbinder.geometry import enclose
from unbinder.records.documents import ParsedPage
from unbinder.records.fields import ColumnValue, Evidence
from unbinder.records.labels import ValueLabel
from unbinder.records.page_view import shown
from unbinder.records.values import FoundValue
from unbinder.user_regex import UserRegex

_compiled = lru_cache(maxsize=256)(UserRegex)


def column_value(name: str, settings: DatasetSettings, facts: Facts) -> TypedValue:
    """The document's value for the named column, from the first source that has one."""
    column = settings.columns[name]
    conventions = settings.conventions_of(column)
    cleaned = clean_column(facts.found.fields, column, conventions)
    if cleaned.shown.state == "missing" and column.pattern:
        pattern = _compiled(column.pattern)
        matches = [each for page in facts.pages for each in _matches(page, pattern, facts.settings.fields)]
        cleaned = clean_value(matches, column, conventions) if matches else cleaned
    taught = (each for each in facts.taught if (each.anchor.table, each.anchor.column) == ("documents", name))
    found = next(taught, None)
    if cleaned.shown.state == "missing" and found:
        cleaned = taught_value(found, column, conventions, settings.doubtful_below)
    if gaps := _gaps_that_may_hold(cleaned.shown, column, facts):
        cleaned = TypedValue(ColumnValue(state="unreadable", evidence=gaps))
    labels = facts.labels_of(name)
    return corrected_value(labels, cleaned.shown, column, conventions) if labels else cleaned


def _gaps_that_may_hold(value: ColumnValue, column: ColumnSettings, facts: Facts) -> tuple[Evidence, ...]:
    """The failed pages that may have a value which was not found, or the first or last of its repeats."""
    if value.state != "missing" and column.repeated == "agree":
        return ()
    gaps = [gap for gap in facts.gaps if gap.state == "unreadable"]
    if gaps and value.state != "missing" and (found := value.evidence[0].page):
        pages = [page.id for page in facts.pages]
        at = pages.index(found)
        beyond = set(pages[:at] if column.repeated == "first" else pages[at + 1 :])
        gaps = [gap for gap in gaps if gap.page in beyond]
    return tuple(gaps)


def taught_value(
    found: FoundValue, column: ColumnSettings, conventions: Conventions, doubtful_below: float
) -> TypedValue:
    """The model's value, typed. A doubtful value is withheld, and only its evidence has the candidate."""
    name = found.anchor.column
    evidence = Evidence("model", name, found.text, found.state, found.page, found.box, confidence=found.confidence)
    if found.confidence < doubtful_below:
        return TypedValue(ColumnValue(state="doubtful", evidence=(replace(evidence, state="doubtful"),)))
    if found.state == "missing":
        return TypedValue(ColumnValue(evidence=(evidence,)))
    return clean_value([evidence], column, conventions)


def corrected_value(
    labels: Sequence[ValueLabel], machine: ColumnValue, column: ColumnSettings, conventions: Conventions
) -> TypedValue:
    """The value that people gave in place of the machine's, typed.

    Labels that differ, as they may once two documents are joined, are a conflict.
    """

    def evidence(label: ValueLabel) -> Evidence:
        # Where the person agrees with the machine, the machine knows the place.
        same = (each for each in machine.evidence if each.text == label.value and each.page and not label.anchor.box)
        page, box = next(((each.page, each.box) for each in same), (label.page, label.anchor.box))
        return Evidence("person", label.anchor.column, label.value, label.state, page, box)

    said = list(map(evidence, labels))
    cleaned = clean_value(said, column.model_copy(update={"repeated": "agree"}), conventions)
    if len({label.state for label in labels}) > 1:
        return TypedValue(replace(cleaned.shown, value=None, flag="conflict", evidence=tuple(said)))
    return cleaned


def _matches(page: ParsedPage, pattern: UserRegex, settings: FieldSettings) -> Iterator[Evidence]:
    """Each match of a column's pattern in the page's lines."""
    lines = [[page.reading.words[at] for at in line.words] for line in page.layout.lines if line.words]
    words = [word for line in lines for word in line]
    text = "\n".join(" ".join(word.text for word in line) for line in lines)
    starts = [0, *accumulate(len(word.text) + 1 for word in words)]
    for start, end in pattern.spans(text, grouped=True):
        if value := " ".join(text[start:end].split()):
            start = text.index(value[0], start)
            held = words[bisect_right(starts, start) - 1 : bisect_right(starts, end - 1)]
            whole, state, _ = read_value(held, settings)
            box = shown(page.reading.frame, enclose(word.box for word in held))
            yield Evidence("pattern", pattern.pattern, value if state == "present" else whole, state, page.id, box)
