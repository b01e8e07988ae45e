"""From a printout's PDF to its tables, through the stages, the settings and the commands."""

import csv

import in_process
import pytest
from drawing import saved, scanned, typed
from printout_pages import JOBS, as_listed, cases, grouped, listing
from typer.testing import CliRunner

from unbinder.errors import UnbinderError
from unbinder.execution.workers import Workers
from unbinder.export.formats import export
from unbinder.pipeline import run as pipeline
from unbinder.pipeline import tasks
from unbinder.pipeline.stages import DATASET, PRINTOUTS
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.cli import app

REPORT = cases(1, count=12)
CASES = [values for parent, values in REPORT.records if not parent]
SETTINGS = """
dataset:
  calculated:
    any_sustained: column("Finding") == "Sustained"
records:
  kinds:
    case:
      has: [case number]
      rename: {Reported By: Complainant}
      dates: month-first
      columns:
        received: {type: date, fields: Received}
      calculated:
        upheld: column("Finding") of "allegation" == "Sustained"
        radio: contains("radio")
    allegation:
      has: allegation_finding
"""


def read(root, *paths, settings=""):
    root.mkdir(exist_ok=True)
    (root / "unbinder.yaml").write_text(settings)
    with Workspace(root) as ws:
        in_process.run(ws, *paths, until=DATASET)
    return Workspace(root)


def rows(folder, table):
    with (folder / f"{table}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printouts")
    with read(folder / "ws", saved(REPORT.pdf(), folder / "cases.pdf"), settings=SETTINGS) as ws:
        export(ws, "csv", folder / "out")
    return folder / "out"


def under(case, name):
    return [values[name] for parent, values in REPORT.records if parent == case["Case Number"] and name in values]


def test_each_kind_has_a_table_under_the_users_names_with_its_parents_key(out):
    wide = rows(out, "records_case")
    assert [(row["Case Number"], row["Complainant"]) for row in wide] == [
        (case["Case Number"], case["Reported By"]) for case in CASES
    ]
    allegations = rows(out, "records_allegation")
    for row, case in zip(wide, CASES, strict=True):
        assert [each["Finding"] for each in allegations if each["parent"] == row["record"]] == under(case, "Finding")


def test_each_record_has_its_own_typed_columns_calculated_fields_and_evidence(out):
    wide, evidence = rows(out, "records_case"), rows(out, "record_evidence")
    for row, case in zip(wide, CASES, strict=True):
        month, day, year = map(int, case["Received"].split("/"))
        assert row["received"] == f"{year}-{month:02}-{day:02}"
        assert row["upheld"] == str("Sustained" in under(case, "Finding")).lower()
        assert row["radio"] == str("radio" in " ".join(under(case, "Allegation"))).lower()
        texts = {each["text"] for each in evidence if (each["record"], each["column"]) == (row["record"], "upheld")}
        assert texts == ({"Sustained"} if row["upheld"] == "true" else set(under(case, "Finding")))


def test_every_value_is_in_the_long_table_and_once_in_fields_or_cells(out):
    printed = sorted(value for _, values in REPORT.records for value in values.values() if value)
    assert sorted(row["value"] for row in rows(out, "records") if row["value"]) == printed
    cells = [row["text"] for row in rows(out, "cells") if row["role"] == "row" and row["text"]]
    assert sorted([*cells, *(row["value"] for row in rows(out, "fields"))]) == printed


def test_a_documents_column_test_sees_every_row(out):
    sustained = sum(under(case, "Finding").count("Sustained") for case in CASES)
    assert sum(row["text"] == "Sustained" for row in rows(out, "evidence")) == sustained


def test_the_command_lists_the_kinds_and_names_those_that_exist(out):
    workspace = ["-w", str(out.parent / "ws")]
    assert "allegation" in CliRunner().invoke(app, ["records", *workspace]).output
    assert CASES[0]["Case Number"] in CliRunner().invoke(app, ["records", "case", *workspace]).output
    with Workspace(out.parent / "ws") as ws, pytest.raises(UnbinderError, match="the kinds are case, allegation"):
        api.records(ws, "cases")


def test_records_keep_their_ids_and_parents_wherever_documents_start(tmp_path):
    with read(tmp_path / "ws", saved(grouped(1).pdf(), tmp_path / "staff.pdf")) as ws:
        before = list(api.records(ws))
        ws.labels.add([PageLabel(page, "listing", True) for page in ws.page_ids()], "test")
        in_process.run(ws, until=DATASET)
        assert len(list(ws.documents())) > 1
        assert list(api.records(ws)) == before


def test_a_scanned_printout_gives_its_rows(tmp_path):
    report = listing(3, rows=50, names=JOBS)
    with read(tmp_path / "ws", saved(scanned(report.pdf(), dpi=300, degrees=0.4), tmp_path / "scan.pdf")) as ws:
        found = [{value.name: value.value for value in record.values} for record, _ in api.records(ws)]
    assert len(found) == len(report.records)
    right = sum(
        got.get(name) == text for got, (_, own) in zip(found, report.records, strict=True) for name, text in own.items()
    )
    assert right > 0.9 * len(JOBS) * len(found)


def test_a_kinds_table_goes_with_its_file_and_a_users_own_file_stays(tmp_path):
    paths = saved(grouped(1).pdf(), tmp_path / "staff.pdf"), saved(typed("A letter"), tmp_path / "letter.pdf")
    with read(tmp_path / "ws", *paths) as ws:
        export(ws, "parquet", folder := tmp_path / "out")
        (folder / "records_notes.csv").write_text("mine")
        assert len(list(folder.glob("records_*.parquet"))) == 2
        page = next(api.records(ws))[0].anchor.page
        api.forget(ws, ["staff.pdf"])
        export(ws, "csv", folder)
        assert ws.results.get(PRINTOUTS, page) is None
    assert [path.name for path in folder.glob("records_*")] == ["records_notes.csv"]


def test_a_report_that_goes_on_after_a_letter_is_read_whole_by_workers_that_each_see_a_part(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "FEW_PAGES", 0)
    monkeypatch.setattr(tasks, "PAGES_IN_A_JOB", 1)
    report = listing(1, names=JOBS)
    pdf = report.pdf()
    pdf.insert_pdf(typed("We enclose the listings that you asked for, and regret the delay."), start_at=len(pdf) - 1)
    pdf.fullcopy_page(len(pdf) - 2, len(pdf) - 1)
    pdf.fullcopy_page(len(pdf) - 2, len(pdf) - 1)
    with Workspace(tmp_path / "ws") as ws, Workers(2, 60) as workers:
        in_process.run(ws, saved(pdf, tmp_path / "report.pdf"), executor=workers, until=PRINTOUTS)
        pages = {page: found for page in ws.page_ids() if (found := ws.results.get(PRINTOUTS, page))}
    assert as_listed(pages) == report.records
