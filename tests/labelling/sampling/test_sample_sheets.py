import csv

import pymupdf
import pytest

from unbinder.errors import UnbinderError
from unbinder.labelling.sampling import draw, line_suggestions, suggestions
from unbinder.labelling.sampling.sample_sheets import write_review
from unbinder.records.labels import PageLabel, RegionLabel
from unbinder_serving import api


def rows_of(sheet):
    with sheet.open(newline="") as file:
        return list(csv.DictReader(file))


def confirm(sheet, row):
    rows = [each | {"confirmed": "x"} if each == row else each for each in rows_of(sheet)]
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, row)
        writer.writeheader()
        writer.writerows(rows)


def test_the_sheet_maps_the_pdf_back_and_only_confirmed_rows_become_labels(trained_ws, tmp_path):
    sample = draw(trained_ws, count=4)
    review = write_review(trained_ws, sample, tmp_path)
    rows, pdf = rows_of(review.sheet), pymupdf.open(review.pdf)
    assert len(pdf) == 4
    for page, row in zip(sample.drawn, rows, strict=True):
        assert (row["file"], row["page"], row["source"]) == ("pile.pdf", str(page.number), "model")
        assert set(pdf[int(row["pdf_page"]) - 1].get_text().split()) == set(trained_ws.pages.text(page).split())
    assert api.import_labels(trained_ws, review.sheet) == (0, 0)
    confirm(review.sheet, rows[0])
    assert api.import_labels(trained_ws, review.sheet) == (1, 1)
    assert trained_ws.labels.pages()[sample.drawn[0]].page_type == rows[0]["suggested_type"]


def test_a_sheet_that_someone_has_written_in_is_never_replaced(read_ws, tmp_path):
    review = write_review(read_ws, draw(read_ws, count=2), tmp_path)
    assert write_review(read_ws, draw(read_ws, count=2), tmp_path) == review
    confirm(review.sheet, rows_of(review.sheet)[0])
    with pytest.raises(UnbinderError, match="filled in"):
        write_review(read_ws, draw(read_ws, count=2), tmp_path)
    assert rows_of(review.sheet)[0]["confirmed"] == "x"


def test_lines_are_prefilled_from_rules_and_table_roles(read_ws, tmp_path):
    (read_ws.root / "rules.yaml").write_text("lines: [{label: title, text: '^incident report'}]")
    review = write_review(read_ws, draw(read_ws, count=4, regions=True), tmp_path, regions=True)
    rows = rows_of(review.sheet)
    assert {("title", "rules"), ("header", "layex"), ("row", "layex"), ("", "")} <= {
        (row["suggested_label"], row["source"]) for row in rows
    }
    confirm(review.sheet, next(row for row in rows if row["source"] == "rules"))
    assert api.import_labels(read_ws, review.sheet) == (1, 1)
    (region,) = read_ws.labels.regions()
    assert [line.text for line in line_suggestions(read_ws, region.page) if line.source == "label"] == [
        "INCIDENT REPORT"
    ]
    assert region.page not in draw(read_ws, count=99, regions=True).drawn


def test_an_undone_label_is_no_longer_suggested(read_ws):
    page = next(read_ws.page_ids())
    change = read_ws.labels.add([RegionLabel(page, (line_suggestions(read_ws, page)[0].box,), "title")], "test")
    api.refresh(read_ws)
    read_ws.labels.undo(change.id, "test")
    assert line_suggestions(read_ws, page)[0].label == ""


def test_a_rule_is_spelt_like_the_labels(read_ws):
    first, second, *_ = read_ws.page_ids()
    (read_ws.root / "rules.yaml").write_text("pages: [{type: Incident report, text: report}]")
    read_ws.labels.add([PageLabel(second, "incident_report", False)], "test")
    assert [(each.page_type, each.source) for each in suggestions(read_ws, [first, second])] == [
        ("incident_report", "rules"),
        ("incident_report", "label"),
    ]
