"""From a grid to tidy tables: split it, match each part, set the totals apart and make the records."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from unbinder.config.layex import LayexSettings
from unbinder.errors import UnbinderError
from unbinder.layex.checks import ADDS_UP, TotalChecks, count_of
from unbinder.layex.dates import names_a_period
from unbinder.layex.groups import ditto_sources, subheader_groups, subtotal_groups
from unbinder.layex.headers import HeaderCell, Heading, headings_of
from unbinder.layex.matching import Mismatch
from unbinder.layex.notices import Notice, group_notices, line_notices, lookalike_notices, skip_notices, value_notices
from unbinder.layex.numbers import COMMA, POINT
from unbinder.layex.patterns import (
    CAPTION,
    FOOTER,
    HEADER,
    PREAMBLE,
    ROW,
    SUBFOOTER,
    SUBHEADER,
    Parse,
    parse_grid,
    user_patterns,
)
from unbinder.layex.records import RecordColumn, Records, key_value_records, pivot_records, plain_records
from unbinder.layex.splitting import split_tables
from unbinder.layex.tokens import TokenGrid, entity_bit, entity_names, tokenise
from unbinder.layex.total_columns import total_columns
from unbinder.layex.total_rows import TotalRows, total_rows
from unbinder.layex.value_columns import NumberColumns, date_spellings, number_columns
from unbinder.spelling import plain
from unbinder.spreadsheets.grid import Grid


@dataclass(frozen=True, eq=False)
class UnmatchedTable:
    """A table that no pattern matches."""

    grid: TokenGrid
    stopped: int
    """The line where matching stopped; the grid's height if the patterns wanted more lines."""


@dataclass(frozen=True, eq=False)
class TidyTable:
    """A table that a pattern matched, with the role of each line and its records."""

    grid: TokenGrid
    pattern: str
    roles: np.ndarray
    records: Records
    captions: list[Notice]
    notes: list[Notice]
    body: TokenGrid
    """The lines below the header, to which `names` and `checks` refer."""
    names: Sequence[str] = ()
    checks: Sequence[TotalChecks] = ()
    notices: list[Notice] = field(default_factory=list)
    filled: np.ndarray | None = None
    """By source line, the columns that were filled from above or from a merged cell; None if there are none."""


def check_settings(settings: LayexSettings) -> None:
    """Refuse bad patterns and unknown entities before any file is read."""
    user_patterns(settings)
    names = entity_names(settings.entities)
    if settings.pivot_entity and settings.pivot_entity.upper() not in names:
        raise UnbinderError(f"There is no entity {settings.pivot_entity} to pivot on; there are {', '.join(names)}.")


def tidy_grid(source: Grid, settings: LayexSettings) -> list[TidyTable | UnmatchedTable]:
    """Each table in the grid, as tidy records if a pattern matches it."""
    check_settings(settings)
    oriented = source.oriented(settings.direction).trimmed()
    if not oriented.height:
        return []
    whole = tokenise(oriented, settings.entities)
    parts = [(part, parse_grid(part, settings)) for part in (split_tables(whole) if settings.split else [whole])]
    if settings.patterns and len(parts) > 1 and any(isinstance(p, Mismatch) or p.by_default for _, p in parts):
        # The user's pattern may describe the whole worksheet, with all its tables.
        parse = parse_grid(whole, settings.model_copy(update={"default_patterns": False}))
        parts = [(whole, parse)] if isinstance(parse, Parse) else parts
    return [table for part, parse in parts for table in _tables(part, parse, settings)]


def _tables(grid: TokenGrid, parse: Parse | Mismatch, settings: LayexSettings) -> Iterator[TidyTable | UnmatchedTable]:
    """The tables of one parse. A header after rows opens another."""
    if isinstance(parse, Mismatch):
        yield UnmatchedTable(grid, parse.line)
    elif parse.captures:
        records = key_value_records(grid, parse.captures, settings.merged == "repeat" and not parse.by_default)
        captions, notes = (
            line_notices(grid, np.isin(parse.roles, (PREAMBLE, CAPTION))),
            line_notices(grid, parse.roles > ROW),
        )
        yield TidyTable(
            grid, parse.pattern, parse.roles, records, captions, notes, grid, notices=skip_notices(grid, parse)
        )
    else:
        counted = np.flatnonzero(parse.roles > PREAMBLE)
        before, after = parse.roles[counted[:-1]], parse.roles[counted[1:]]
        starts = counted[1:][(after <= HEADER) & (before > HEADER)].tolist()
        for lines in (slice(*ends) for ends in pairwise([0, *starts, grid.height])):
            yield _table(grid.part(lines), replace(parse, roles=parse.roles[lines]), settings)


def _table(grid: TokenGrid, parse: Parse, settings: LayexSettings) -> TidyTable:
    """One table from its lines' roles: its totals set apart, its groups filled in and its records made."""
    roles = _with_interruptions(grid, parse.roles) if parse.by_default else parse.roles.copy()
    is_header = roles == HEADER
    is_header[np.argmax(np.append(roles > HEADER, True)) :] = False
    below = np.flatnonzero(roles > HEADER)
    # Spacer columns, and those that only merged cells or notes reach, hold nothing of the table's.
    used = grid.written[is_header | (roles == ROW) | (grid.written.sum(axis=1) > 1) & (roles > HEADER)].any(axis=0)
    used |= not used.any()
    headings, body = headings_of(grid.part(is_header, used)), grid.part(below, used)
    names = [heading.name or f"column_{number}" for number, heading in enumerate(headings, 1)]

    numbers, totals = _numbers_and_totals(body, roles[below], names, parse.by_default, settings)
    group = subheader_groups(grid.part(below), roles[below]) if (roles == SUBHEADER).any() else None
    roles[below[totals.dismissed]] = ROW
    _mark_totals(roles, below[totals.lines])
    records = np.flatnonzero(roles[below] == ROW)
    across = total_columns(numbers, headings, records)

    columns = sorted(set(range(body.width)) - {check.column for check in across})
    asked = [column for column in columns if plain(names[column]) in map(plain, settings.fill_down)]
    dittos, unsure = ditto_sources(numbers, records, totals, asked)
    fields, notices = _record_columns(numbers, records, dittos, {column: names[column] for column in columns}, settings)
    notices += group_notices(body, records, totals, {column: names[column] for column in unsure})
    if group := group or subtotal_groups(body, records, totals):
        fields.append(RecordColumn("group", group[0][records], group[1][records]))
    keys = _pivot_keys([headings[column] for column in columns], settings) if settings.pivot else {}
    made = pivot_records(body.lines[records], fields, keys) if keys else plain_records(body.lines[records], fields)

    notices += skip_notices(grid, parse)
    if settings.pivot and not keys:
        notices.append(Notice(grid.origins[is_header.argmax(), 0], "not pivoted: no header here is a key"))
    if not is_header.any() and parse.by_default:
        notices.append(Notice(body.origins[0, 0], "the table starts with values, so its columns are numbered"))
    notices += lookalike_notices(body, totals)
    is_note = roles > ROW
    is_note[below[totals.lines]] = _totals_with_text(numbers, totals)
    captions, notes = line_notices(grid, np.isin(roles, (PREAMBLE, CAPTION))), line_notices(grid, is_note)
    checks = totals.checks + across
    filled = _filled_columns(body, records, dittos, names)
    return TidyTable(
        grid, parse.pattern, roles, made, captions, notes, body, names, checks=checks, notices=notices, filled=filled
    )


def _filled_columns(
    body: TokenGrid, records: np.ndarray, dittos: Mapping[int, np.ndarray], names: Sequence[str]
) -> np.ndarray | None:
    """By source line, the names of the columns whose values came from above; None if none did."""
    taken = body.from_above[records] & (body.codes[records] != 0)
    for column, sources in dittos.items():
        taken[:, column] |= sources != records
    if not taken.any():
        return None
    filled = np.full(body.lines.max() + 1, "", object)
    for column in np.flatnonzero(taken.any(axis=0)).tolist():
        lines = body.lines[records[taken[:, column]]]
        filled[lines] = [f"{before};{names[column]}" if before else names[column] for before in filled[lines]]
    return filled


def _with_interruptions(grid: TokenGrid, matched: np.ndarray) -> np.ndarray:
    """The roles, with those rows mended that interrupt the records.

    Among the rows, a header printed again is no record, nor is a banner merged across the table.
    """
    roles = matched.copy()
    rows = matched == ROW
    if grid.width > 1:
        for line in np.flatnonzero(matched == HEADER).tolist():
            roles[rows & (grid.codes == grid.codes[line]).all(axis=1)] = HEADER
        # Banners head groups only if one heads the first. Otherwise they may as well be remarks on the row above.
        heads = (matched == SUBHEADER).any() or grid.from_left[rows.argmax(), 1:].all()
        roles[rows & grid.from_left[:, 1:].all(axis=1)] = SUBHEADER if heads else SUBFOOTER
    return roles if (roles == ROW).any() else matched.copy()


def _numbers_and_totals(
    body: TokenGrid, roles: np.ndarray, names: Sequence[str], by_default: bool, settings: LayexSettings
) -> tuple[NumberColumns, TotalRows]:
    """The body's numbers and totals, under the decimal mark by which more of the totals add up."""
    numbers = number_columns(body, settings.decimal)
    totals = total_rows(numbers, roles, names, not by_default)
    if not totals.checks or not any(numbers.ambiguities()):
        return numbers, totals
    # 1,200 and 800 make 2,000 under only one of the two decimal marks.
    readings = [
        replace(numbers, marks={column: mark if known is None else known for column, known in numbers.marks.items()})
        for mark in (POINT, COMMA)
    ]
    trials = [(each, total_rows(each, roles, names, not by_default)) for each in readings]
    point, comma = (count_of(rows.checks, ADDS_UP) for _, rows in trials)
    return (numbers, totals) if point == comma else trials[comma > point]


def _mark_totals(roles: np.ndarray, totals: np.ndarray) -> None:
    """Give a role to totals that the pattern took for rows: the last closes the table, the others a group."""
    among_rows = totals[roles[totals] == ROW]
    roles[among_rows] = SUBFOOTER
    if len(among_rows) and (roles[among_rows[-1] + 1 :] == FOOTER).all() and among_rows[-1] == totals[-1]:
        roles[among_rows[-1]] = FOOTER


def _totals_with_text(numbers: NumberColumns, totals: TotalRows) -> np.ndarray:
    """Which totals hold something that no check records. They are listed as notes too."""
    after_label = numbers.grid.written[totals.lines] & (np.arange(numbers.grid.width) > totals.labels[:, None])
    after_label[:, numbers.measures] = False
    return after_label.any(axis=1)


def _record_columns(
    numbers: NumberColumns,
    records: np.ndarray,
    dittos: Mapping[int, np.ndarray],
    names: dict[int, str],
    settings: LayexSettings,
) -> tuple[list[RecordColumn], list[Notice]]:
    """The named columns of the records, plainly spelt, and notices of what reads two ways."""
    body = numbers.grid
    spellings, ambiguous_dates = date_spellings(body, settings.dates)
    spellings |= {column: numbers.spelled(column) for column in numbers.marks}
    columns = []
    for column, name in names.items():
        lines = dittos.get(column, records)
        codes = body.codes[lines, column]
        texts = body.texts[codes]
        if spelled := spellings.get(column):
            texts = np.array(list(map(spelled.get, codes.tolist(), texts)), object)
        columns.append(RecordColumn(name, texts, body.origins[lines, column]))
    return columns, value_notices(numbers, ambiguous_dates, records, names)


def _pivot_keys(headings: Sequence[Heading], settings: LayexSettings) -> dict[int, tuple[HeaderCell, list[HeaderCell]]]:
    """By column, the header cell that is its key in a pivot, and the other cells of its heading."""
    entity = settings.pivot_entity
    bit = entity_bit(entity_names(settings.entities), entity.upper()) if entity else 0
    keys = {}
    for index, heading in enumerate(headings[1:], 1):
        carrying = [cell for cell in heading.cells if (cell.token & bit if bit else names_a_period(cell.text))]
        if carrying:
            keys[index] = carrying[-1], [cell for cell in heading.cells if cell is not carrying[-1]]
    return keys
