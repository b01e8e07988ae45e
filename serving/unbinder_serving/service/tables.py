"""An upload's tables as tidy records. A worker runs this, so that a workbook or a pattern has a time limit too."""

import csv
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from unbinder.config.layex import LayexSettings
from unbinder.errors import LimitExceeded
from unbinder.records.documents import ParsedPage
from unbinder_serving import api

MAX_REPLY_BYTES = 50_000_000


@dataclass(frozen=True, slots=True)
class TableView:
    source: str
    pattern: str | None
    """None if no pattern matched, and the rows are as the table has them."""
    rows: list[list[str]]
    """As `unbinder tables` writes them, the header first."""
    captions: dict[str, str]
    notes: dict[str, str]
    totals: dict[str, int]
    remarks: list[str]


@dataclass(frozen=True, slots=True)
class TablesJob:
    path: Path
    pages: Sequence[ParsedPage]
    """Empty for a workbook or a CSV file."""
    settings: LayexSettings


def tidy_tables(job: TablesJob) -> tuple[list[TableView], list[str]]:
    """The tables, and the names of hidden sheets."""
    csv.field_size_limit(sys.maxsize)
    tables: list[TableView] = []
    hidden: list[str] = []
    size = 0
    with tempfile.TemporaryDirectory(dir=job.path.parent) as scratch:
        for source, found in api.tables(job.path, Path(scratch), job.settings, job.pages):
            if source.hidden:
                hidden.append(source.name)
            for _, written in found:
                about = asdict(written)
                path = Path(scratch, about.pop("file"))
                size += path.stat().st_size
                if size > MAX_REPLY_BYTES:
                    raise LimitExceeded(
                        f"the tables of {job.path.name} pass {MAX_REPLY_BYTES // 10**6} MB; use `unbinder tables`"
                    )
                del about["records"]
                with path.open(encoding="utf-8-sig", newline="") as file:
                    tables.append(TableView(rows=list(csv.reader(file)), **about))
    return tables, hidden
