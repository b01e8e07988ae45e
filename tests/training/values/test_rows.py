"""Teaching, correcting and auditing the records of a printout, and messages."""

import random

import pymupdf
import pytest
from billing_pages import PLACES, TRADES, read_csv, sheet, update
from conftest import copy_workspace
from drawing import saved, typed
from in_process import inline_runtime

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.export.formats import export
from unbinder.labelling.values.auditing import draw_audit
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_training.values.recipe import ValueRecipe
from unbinder_training.values.trainer import train_values

HEADER = ("file", "page", "column", "value", "table")
ROWS_ON_A_PAGE = 20


def printout():
    """A listing whose remarks hold a permit's number among others, and those numbers."""
    pick, pdf, permits = random.Random(0), pymupdf.open(), []
    for number in (1, 2, 3):
        page = pdf.new_page()
        page.insert_text((50, 50), f"Site inspections    Page {number} of 3", fontsize=10)
        rows = [("Case No", "Date", "Site", "Remarks")]
        for _ in range(ROWS_ON_A_PAGE):
            permits.append(str(pick.randint(10000, 99999)))
            parts = [f"permit {permits[-1]}", f"{pick.choice(['van', 'meter', 'unit'])} {pick.randint(10000, 99999)}"]
            date, site = f"05/{pick.randint(13, 28)}/2019", f"{pick.choice(PLACES)} {pick.choice(TRADES)}"
            rows.append((f"C-{400 + len(permits)}", date, site, " and ".join(pick.sample(parts, 2))))
        for at, row in enumerate(rows):
            for x, text in zip((50, 120, 200, 360), row, strict=True):
                page.insert_text((x, 90 + 22 * at), text, fontsize=9, fontname="helv" if at else "hebo")
    return pdf, permits


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printout")
    pdf, permits = printout()
    with Workspace(folder / "ws") as ws:
        update(ws, saved(pdf, folder / "list.pdf"))
        rows = [("list.pdf", 1, "permit", permit, "records") for permit in permits[:8]]
        api.import_labels(ws, sheet(folder / "values.csv", rows, HEADER))
        train_values(ws, ValueRecipe(folds=4), inline_runtime())
        update(ws)
    return ws.root, permits


@pytest.fixture
def ws(taught, tmp_path):
    with Workspace(copy_workspace(taught[0], tmp_path)) as ws:
        yield ws


def exported(ws, tmp_path, name):
    export(ws, "csv", tmp_path / "out")
    return [row for row in read_csv(tmp_path / "out/records.csv") if row["name"] == name]


def test_a_column_is_taught_to_records_by_its_values_alone(ws, taught, tmp_path):
    rows = exported(ws, tmp_path, "permit")
    assert [row["value"] for row in rows] == taught[1]
    assert [row["source"] for row in rows[7:9]] == ["person", "model"]


def test_a_redaction_withholds_only_the_corrected_value_that_it_covers(ws, tmp_path):
    values = (value for row in api.value_rows(ws, "records") for value in row.values)
    kept, covered, *_ = (value for value in values if value.anchor.column == "Site")
    api.correct_value(ws, kept.anchor, "Ferry Slip")
    api.correct_value(ws, covered.anchor, "Site inspections")  # which the page's title also says
    api.add_redaction(ws, covered.page, covered.box)
    update(ws)
    assert [row["value"] for row in exported(ws, tmp_path, "Site")[:2]] == ["Ferry Slip", "[REDACTED]"]


def test_a_doubtful_value_of_a_record_is_withheld_and_queued(ws, taught, tmp_path):
    ws.settings = Settings.model_validate({"dataset": {"doubtful_below": 1}})
    assert {(row["value"], row["state"]) for row in exported(ws, tmp_path, "permit")[8:]} == {("", "doubtful")}
    assert {each.candidate for each in api.doubtful_values(ws, "records")} == set(taught[1][8:])


def test_a_record_corrected_in_its_export_flows_into_its_calculated_fields(ws, tmp_path):
    kind = {"has": ["Case No"], "rename": {"Site": "place"}, "calculated": {"mill": 'field("place") == "Old Mill"'}}
    ws.settings = Settings.model_validate({"records": {"kinds": {"visit": kind}}})
    rows = exported(ws, tmp_path, "place")
    rows[25]["value"] = "Old Mill"
    assert api.import_labels(ws, sheet(tmp_path / "e.csv", [row.values() for row in rows], rows[0])) == (1, 1)
    assert [at for at, (_, row) in enumerate(api.records(ws)) if row.calculated["mill"].value == "true"] == [25]
    assert not api.misfit_values(ws)


def test_a_value_that_several_records_could_have_needs_a_box(ws, tmp_path):
    with pytest.raises(UnbinderError, match="20 records on that page fit"):
        api.import_labels(ws, sheet(tmp_path / "v.csv", [("list.pdf", 2, "year", "2019", "records")], HEADER))


def test_a_column_of_records_is_audited(ws):
    audit = draw_audit(ws, "records", "permit", 10)
    assert (audit.population, sum(audit.settled.values())) == (60, 8)
    api.mark_audit(ws, audit.id, 1, value="00000")
    first = api.audit_items(ws, audit.id)[0]
    assert (first.value.text, first.mark.right) == ("00000", False)


def test_a_column_is_taught_to_each_message_of_a_thread(tmp_path):
    pick, amounts = random.Random(1), []

    def message(day):
        amounts.append(f"${pick.randint(100, 999)}.{pick.randint(10, 99)}")
        lines = [f"Our quote is {amounts[-1]} in all.", f"Last year it cost ${pick.randint(100, 999)}.00 or so."]
        header = f"From: {pick.choice(PLACES)} Works\nSent: March {day}, 2015 9:10 AM\nTo: Town Clerk\nSubject: Fence"
        return "\n".join([header, "", *pick.sample(lines, 2)])

    for number in range(6):
        saved(typed(f"{message(20 + number)}\n\n\n{message(10 + number)}"), tmp_path / f"in/{number}.pdf")
    with Workspace(tmp_path / "ws") as ws:
        update(ws, tmp_path / "in")
        rows = [(f"{at // 2}.pdf", 1, "quote", amount, "messages") for at, amount in enumerate(amounts[:8])]
        api.import_labels(ws, sheet(tmp_path / "values.csv", rows, HEADER))
        train_values(ws, ValueRecipe(folds=4), inline_runtime())
        update(ws)
        export(ws, "csv", tmp_path / "out")
        found = read_csv(tmp_path / "out/messages.csv")
        assert [(row["quote_raw"], float(row["quote"])) for row in found] == [
            (each, float(each[1:])) for each in amounts
        ]
        assert [row["corrected_columns"] for row in found[7:9]] == ["quote", ""]
        found[-1]["quote"] = "5"
        assert api.import_labels(ws, sheet(tmp_path / "e.csv", [row.values() for row in found], found[0])) == (1, 1)
