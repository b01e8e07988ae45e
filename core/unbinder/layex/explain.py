"""Showing how a table was read: each line's tokens and role."""

from collections.abc import Iterator

from unbinder.layex.patterns import ROLES
from unbinder.layex.sources import TableSource
from unbinder.layex.tidy import TidyTable, UnmatchedTable
from unbinder.layex.tokens import token_text

SHOWN_CHARACTERS = 40


def explain(source: TableSource, table: TidyTable | UnmatchedTable, repeat_merged: bool) -> Iterator[str]:
    """A line of text for each of the table's lines, with its place, role, start and tokens."""
    grid = table.grid
    signatures, lines = grid.signatures(repeat_merged)
    spelled = [" ".join(token_text(token, grid.entities) for token in each) + " $" for each in signatures]
    for line, signature in enumerate(lines):
        role = _role(table, line)
        start = " ".join(" | ".join(grid.line_texts(line)).split())[:SHOWN_CHARACTERS]
        place = source.line_name(grid.lines[line], grid.transposed)
        yield f"  {place:<9} {role:<10} {start:<{SHOWN_CHARACTERS}}  {spelled[signature]}"


def _role(table: TidyTable | UnmatchedTable, line: int) -> str:
    if isinstance(table, TidyTable):
        return ROLES[table.roles[line]]
    return "stopped" if line == table.stopped else ""
