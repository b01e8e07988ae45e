import csv
from dataclasses import dataclass

import pytest

from unbinder.config.layex import LayexSettings
from unbinder.layex.output import TableFolder, TableSummary
from unbinder.layex.patterns import ROLES
from unbinder.layex.sources import TableSource
from unbinder.layex.tidy import TidyTable, tidy_grid
from unbinder.spreadsheets.grid import grid_from_rows


@dataclass
class Result:
    lines: list[str]
    roles: str
    report: TableSummary

    @property
    def remarks(self):
        return "\n".join(self.report.remarks)


@pytest.fixture
def tidy(tmp_path):
    """The tables written for a sheet drawn with | between cells. `<` merges a cell leftwards and `^` upwards."""

    def run(drawing, **settings):
        rows = [[cell.strip() for cell in line.split("|")] for line in drawing.strip("\n").splitlines()]
        merges = {}
        anchors = {}
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                anchors[r, c] = {"<": anchors.get((r, c - 1)), "^": anchors.get((r - 1, c))}.get(cell, (r, c))
                merges[anchors[r, c]] = r, c
        source = TableSource("", grid_from_rows(rows, merges.items()))
        folder = TableFolder(tmp_path, tmp_path / "sheet.csv")
        results = []
        for table in tidy_grid(source.grid, LayexSettings(**settings)):
            written = folder.write(source, table)
            with (tmp_path / written.file).open(newline="", encoding="utf-8") as file:
                lines = ["|".join(row) for row in csv.reader(file)]
            roles = " ".join(ROLES[role] for role in table.roles) if isinstance(table, TidyTable) else ""
            results.append(Result(lines, roles, written))
        return results

    return run
