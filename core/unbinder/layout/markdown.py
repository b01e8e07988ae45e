"""A page as Markdown, in reading order."""

import re

from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Region, Table
from unbinder.records.reading import REDACTED

INLINE_MARKUP = re.compile(r"[\\`*_\[\]|~$]")
BLOCK_MARKUP = re.compile(r"^(\d*)([#+=-]|(?<=\d)[.)](?=\s|$))")
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def page_markdown(page: ParsedPage) -> str:
    return "\n\n".join(filter(None, map(_region, page.layout.regions)))


def _region(region: Region) -> str:
    if region.table:
        return _table(region.table)
    if not region.lines:
        return ""
    if region.kind == "title":
        return f"## {_escaped(region.text)}"
    return "\n".join(BLOCK_MARKUP.sub(r"\1\\\2", _escaped(line.text)) for line in region.lines)


def _table(table: Table) -> str:
    width = max(cell.col + cell.col_span for cell in table.cells)
    rows = [[""] * width for _ in range(max(cell.row + cell.row_span for cell in table.cells))]
    for cell in table.cells:
        rows[cell.row][cell.col] = _escaped(cell.text)
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escaped(text: str) -> str:
    pieces = " ".join(text.split()).split(REDACTED)
    return REDACTED.join(INLINE_MARKUP.sub(r"\\\g<0>", piece).translate(ENTITIES) for piece in pieces)
