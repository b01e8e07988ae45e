"""Writing tidy tables to a folder, and saying what was found."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unbinder.config.layex import LayexSettings
from unbinder.layex.checks import DIFFERS, UNCHECKED, VERDICTS, TotalChecks, count_of, in_reading_order
from unbinder.layex.headers import distinct_names
from unbinder.layex.records import Batch
from unbinder.layex.sources import TableSource
from unbinder.layex.tidy import TidyTable, UnmatchedTable, tidy_grid
from unbinder.spreadsheets.grid import Grid
from unbinder.spreadsheets.safe_csv import write_csv_columns

TOTALS_FOLDER = "totals"
TOTALS_COLUMNS = ["cell", "label", "column", "stated", "sum", "check"]
BATCH_LINES = 20_000
MAX_LISTED = 20
"""Of the totals that do not add up. Twice as many remarks are listed in all."""
MAX_NAME_BYTES = 100


@dataclass(frozen=True, slots=True)
class TableSummary:
    """What became of one table."""

    file: str
    source: str
    pattern: str | None
    """None if no pattern matched, and the table was written raw."""
    records: int
    captions: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    """By cell, like the captions."""
    totals: dict[str, int] = field(default_factory=dict)
    """How many totals got each verdict."""
    remarks: list[str] = field(default_factory=list)


class WrittenTable(NamedTuple):
    table: TidyTable | UnmatchedTable
    summary: TableSummary


def write_tables(
    sources: Iterable[TableSource], original: Path, to: Path, settings: LayexSettings
) -> Iterator[tuple[TableSource, list[WrittenTable]]]:
    """Tidy and write the tables of each source as it is yielded. The file's report is written after the last."""
    folder = TableFolder(to, original)
    for source in sources:
        yield source, [WrittenTable(table, folder.write(source, table)) for table in tidy_grid(source.grid, settings)]
    folder.write_report()


class TableFolder:
    """Writes the tables of one input file. Their names end in a number, so none can replace the input."""

    def __init__(self, folder: Path, original: Path) -> None:
        self.folder, self.original = folder, original
        self.written: list[TableSummary] = []
        self.counts: dict[str, int] = {}

    def write(self, source: TableSource, table: TidyTable | UnmatchedTable) -> TableSummary:
        """Write a table's records and totals, or its raw cells if no pattern matched it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        stem = "-".join(filter(None, map(_slug, [self.original.stem, source.name]))) or "table"
        number = self.counts[stem.casefold()] = self.counts.get(stem.casefold(), 0) + 1
        name = f"{stem}-{number}"
        tidy, raw = self.folder / f"{name}.csv", self.folder / f"{name}-unmatched.csv"
        totals = self.folder / TOTALS_FOLDER / tidy.name
        if isinstance(table, UnmatchedTable):
            written, stale = _write_raw(raw, source, table), [tidy, totals]
        else:
            written, stale = _write_tidy(tidy, totals, source, table), [raw] if table.checks else [raw, totals]
        for path in stale:  # an earlier run's other outcome for this table would pass for today's
            path.unlink(missing_ok=True)
        written = replace(written, remarks=[*source.remarks, *written.remarks])
        self.written.append(written)
        return written

    def write_report(self) -> None:
        """Write the summaries of all the tables as JSON."""
        self.folder.mkdir(parents=True, exist_ok=True)
        report = {"file": self.original.name, "tables": [asdict(each) for each in self.written]}
        text = json.dumps(report, indent=2, ensure_ascii=False) + "\n"
        (self.folder / f"{_slug(self.original.stem)}-tables.json").write_text(text, "utf-8", "backslashreplace")


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-").encode()[:MAX_NAME_BYTES].decode(errors="ignore")


def _write_raw(path: Path, source: TableSource, table: UnmatchedTable) -> TableSummary:
    grid = table.grid
    parts = (grid.part(slice(start, start + BATCH_LINES)) for start in range(0, grid.height, BATCH_LINES))
    batches = ([*part.texts[part.codes].T.tolist(), *_source_fields(source, part).values()] for part in parts)
    added = list(_source_fields(source, grid.part(slice(0))))
    write_csv_columns(path, [f"column_{at + 1}" for at in range(grid.width)] + added, batches)
    line = source.line_name(grid.lines[min(table.stopped, grid.height - 1)], grid.transposed)
    stop = f"stopped at {line}" if table.stopped < grid.height else f"needed more after {line}, the last"
    return TableSummary(path.name, source.name, None, 0, remarks=[f"no pattern matches, so it is raw; matching {stop}"])


def _source_fields(source: TableSource, grid: Grid) -> dict[str, list]:
    return source.line_fields(grid.lines, grid.transposed)


def _write_tidy(path: Path, totals_path: Path, source: TableSource, table: TidyTable) -> TableSummary:
    """Write the table's records, with the columns that say where each came from, and its totals."""
    records, transposed = table.records, table.grid.transposed
    cut = len(records.columns) - records.tail

    def provenance(lines: np.ndarray) -> dict[str, list]:
        filled = {} if table.filled is None else {"filled": table.filled[lines].tolist()}
        return source.line_fields(lines, transposed) | filled

    added = distinct_names(provenance(np.zeros(0, int)), records.columns)

    def columns(batch: Batch) -> list[list]:
        texts = [field.texts.tolist() for field in batch[1]]
        return [*texts[:cut], *provenance(batch[0]).values(), *texts[cut:]]

    names = [*records.columns[:cut], *added, *records.columns[cut:]]
    count = write_csv_columns(path, names, map(columns, records.batches()))
    remarks = [f"{source.cell_name(notice.origin)}: {notice.text}" for notice in table.notices]
    verdicts = {}
    if table.checks:
        totals_path.parent.mkdir(exist_ok=True)
        write_csv_columns(totals_path, TOTALS_COLUMNS, _totals(source, table, table.checks))
        verdicts = {name: count_of(table.checks, verdict) for verdict, name in enumerate(VERDICTS)}
        remarks = _wrong_totals(source, table, verdicts[VERDICTS[DIFFERS]], path.name) + remarks
    if len(remarks) > 2 * MAX_LISTED:
        remarks[2 * MAX_LISTED :] = [f"and {len(remarks) - 2 * MAX_LISTED:,} more remarks"]
    captions = {source.cell_name(each.origin): each.text for each in table.captions}
    notes = {source.cell_name(each.origin): each.text for each in table.notes}
    return TableSummary(path.name, source.name, table.pattern, count, captions, notes, verdicts, remarks)


def _totals(source: TableSource, table: TidyTable, checks: Sequence[TotalChecks]) -> Iterator[list[list]]:
    """Batches of the totals file's columns."""
    body = table.body
    for lines, columns, labels, sums, verdicts in in_reading_order(checks, BATCH_LINES):
        yield [
            list(map(source.cell_name, body.origins[lines, columns].tolist())),
            body.texts[body.codes[lines, labels]].tolist(),
            [table.names[column] for column in columns.tolist()],
            body.texts[body.codes[lines, columns]].tolist(),
            # A partial sum beside its total would spell out a withheld number.
            np.where(verdicts == UNCHECKED, "", np.array([f"{each:.15g}" for each in sums.tolist()], object)).tolist(),
            [VERDICTS[verdict] for verdict in verdicts.tolist()],
        ]


def _wrong_totals(source: TableSource, table: TidyTable, count: int, name: str) -> list[str]:
    """A remark on each of the first totals that do not add up, of which there are `count`."""
    wrong = [each.only(np.flatnonzero(each.verdicts == DIFFERS)[:MAX_LISTED]) for each in table.checks]
    rows = chain.from_iterable(zip(*batch, strict=True) for batch in _totals(source, table, wrong))
    listed = [
        f"{cell}: total does not add up: {label or 'this line'} under {column} is {stated}, but the sum is {total}"
        for cell, label, column, stated, total, _ in islice(rows, MAX_LISTED)
    ]
    if count > MAX_LISTED:
        listed.append(f"and {count - MAX_LISTED:,} more in {TOTALS_FOLDER}/{name}")
    return listed
