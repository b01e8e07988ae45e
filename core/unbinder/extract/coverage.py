"""Which fields and table columns each type of document has: what someone needs to know to write a schema."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from unbinder.extract.dataset.facts import Facts
from unbinder.extract.wording import name_key

EXAMPLES = 3


@dataclass(slots=True)
class Coverage:
    """How often one field or table column is found in some documents."""

    kind: str
    """`field`, `checkbox` or `column`."""
    spellings: Counter[str] = field(default_factory=Counter)
    states: Counter[str] = field(default_factory=Counter)
    """How many documents have it in each state. A document with several can count under more than one."""
    documents: int = 0
    examples: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]


def field_coverage(documents: Iterable[Facts]) -> list[Coverage]:
    """Every field and table column of the documents, the commonest first."""
    found: dict[tuple[str, str], Coverage] = {}
    for facts in documents:
        states: dict[tuple[str, str], set[str]] = {}
        for kind, name, text, state in _named_values(facts):
            key = (kind, name_key(name))
            entry = found.setdefault(key, Coverage(kind))
            entry.spellings[name] += 1
            states.setdefault(key, set()).add(state)
            if state == "present" and len(entry.examples) < EXAMPLES and text not in entry.examples:
                entry.examples.append(text)
        for key, seen in states.items():
            found[key].documents += 1
            found[key].states.update(seen)
    return sorted(found.values(), key=lambda entry: -entry.documents)


def _named_values(facts: Facts) -> Iterator[tuple[str, str, str, str]]:
    """The kind, name, text and state of each field and table cell."""
    for each in facts.found.fields:
        yield "checkbox" if each.source == "checkbox" else "field", each.name, each.value, each.state
    for section, content in facts.tables:
        if section.kind == "table":
            for name, values in content.columns.items():
                yield from (("column", name, value.text, value.state) for value in values)
