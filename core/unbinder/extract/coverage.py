"""Which fields and table columns each type of document has: what someone needs to know to write a schema."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from unbinder.extract.dataset.facts import Facts
from unbinder.extract.wording import name_key

EXAMPLES = 3


@dataclass(slots=True)
class Coverage:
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
    """The commonest first."""
    found: dict[tuple[str, str], Coverage] = {}
    for facts in documents:
        values = [
            ("checkbox" if f.source == "checkbox" else "field", f.name, f.value, f.state) for f in facts.found.fields
        ]
        tables = (content for section, content in facts.tables if section.kind == "table")
        values += (("column", name, e.text, e.state) for t in tables for name, own in t.columns.items() for e in own)
        states: dict[tuple[str, str], set[str]] = {}
        for kind, name, text, state in values:
            entry = found.setdefault(key := (kind, name_key(name)), Coverage(kind))
            entry.spellings[name] += 1
            states.setdefault(key, set()).add(state)
            if state == "present" and len(entry.examples) < EXAMPLES and text not in entry.examples:
                entry.examples.append(text)
        for key, seen in states.items():
            found[key].documents += 1
            found[key].states.update(seen)
    return sorted(found.values(), key=lambda entry: -entry.documents)
