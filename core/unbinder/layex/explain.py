"""Showing how a table was read: each line's tokens and role."""

from collections.abc import Iterator

from unbinder.layex.patterns import ROLES
from unbinder.layex.sources import TableSource
from unbinder.layex.tidy import TidyTable, UnmatchedTable
from unbinder.layex.tokens import token_text

SHOWN_CHARACTERS = 40


def explain(source: TableSource, table: TidyTable | UnmatchedTable, repeat_merged: bool) -> Iterator[str]:
    grid = table.grid
    signatures, lines = grid.signatures(repeat_merged)
    spelled = [" ".join(token_text(token, grid.entities) for token in each) + " $" for each in signatures]
    for line, signature in enumerate(lines):
        role = ROLES[table.roles[line]] if isinstance(table, TidyTable) else "stopped" * (line == table.stopped)
        start = " ".join(" | ".join(grid.line_texts(line)).split())[:SHOWN_CHARACTERS]
        place = source.line_name(grid.lines[line], grid.transposed)
        yield f"  {place:<9} {role:<10} {start:<{SHOWN_CHARACTERS}}  {spelled[signature]}"
