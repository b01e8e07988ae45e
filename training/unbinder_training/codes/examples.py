"""Narratives and their codes, from a workspace or a sheet of texts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.pipeline.stages import RANKING
from unbinder.queries.coders import codebook, codings
from unbinder.queries.stored import find_document, narrative_of
from unbinder.records.codes import Ranking
from unbinder.records.labels import NO_CODES
from unbinder.spelling import Spellings
from unbinder.spreadsheets.sheet_rows import read_columns
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    text: str
    codes: frozenset[str] | None = None
    """None when nobody has coded it, which says nothing of any code."""
    disputed: frozenset[str] = field(default_factory=frozenset)
    """Codes that are neither given nor withheld: coders differ on them, or nobody has looked for them."""


def workspace_examples(ws: Workspace, uncoded: int) -> Iterator[Example]:
    """Every coded document, then a random `uncoded` of the others that have a narrative."""
    coded = codings(ws)
    for docid, coding in sorted(coded.items()):
        yield Example(docid, narrative_of(ws, find_document(ws, docid)).text, coding.codes, coding.unknown)
    others = [docid for docid in (ws.results.get(RANKING, COLLECTION) or Ranking()).shuffled if docid not in coded]
    for docid in filter(ws.pages.document, others[:uncoded]):
        yield Example(docid, narrative_of(ws, find_document(ws, docid)).text)


def sheet_texts(path: Path) -> Iterator[Example]:
    """A sheet's texts, without their codes. A sheet with no ids goes by its row numbers."""
    _, rows = read_columns(path, [("id", "text"), ("text",)])
    return (Example(row.get("id", str(number)), row["text"]) for number, row in rows)


def sheet_examples(ws: Workspace, path: Path) -> list[Example]:
    """A sheet's texts with their codes, spelt as the workspace's codebook spells them."""
    spelt = Spellings([NO_CODES, *(code.name for code in codebook(ws))])
    examples, first_rows = [], dict[str, int]()
    for number, row in read_columns(path, [("text", "codes")])[1]:
        codes = frozenset(spelt(code) for code in row["codes"].split(";") if code.strip())
        examples.append(Example(row.get("id", str(number)), row["text"], codes - {NO_CODES} if codes else None))
        for code in codes:
            first_rows.setdefault(code, number)
    for code, number in first_rows.items():
        if len(parts := re.split(r"\s*[,|]\s*", code)) > 1 and all(spelt(part) in first_rows for part in parts):
            raise UnbinderError(f"{path}, row {number}: {code!r} looks like {len(parts)} codes; put ; between codes")
    return examples
