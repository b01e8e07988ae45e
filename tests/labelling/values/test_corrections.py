from dataclasses import replace

import pytest
from billing_pages import anchor_of, bill, columns_of, first_page, read_csv, sheet, update
from drawing import saved, typed

from unbinder.errors import UnbinderError
from unbinder.export.exported_cells import exported_cells
from unbinder.export.formats import export
from unbinder.geometry import Box
from unbinder.records.labels import PageLabel, ValueLabel
from unbinder.records.values import Anchor
from unbinder.workspace import Workspace
from unbinder_serving import api


def exported(ws, tmp_path, table):
    update(ws)
    export(ws, "csv", tmp_path / "out")
    return read_csv(tmp_path / f"out/{table}.csv")


def import_rows(ws, tmp_path, rows):
    return api.import_labels(ws, sheet(tmp_path / "edited.csv", [row.values() for row in rows], rows[0]), "ann")


def total_field(ws):
    rows = api.value_rows(ws, "fields", [first_page(ws, "bill-1.pdf").docid])
    return next(value for row in rows for value in row.values if value.anchor.column == "Total due")


def test_a_pattern_gives_its_group_and_its_place(ws, truth):
    number = columns_of(ws, "bill-1.pdf")["number"]
    assert number.text == truth["bill-1.pdf"]["number"] and number.box
    assert columns_of(ws, "bill-13.pdf")["number"].state == "missing"


def test_a_correction_outranks_the_page_is_flagged_and_flows_into_calculated_fields(ws, truth, tmp_path):
    change = api.correct_value(ws, anchor_of(ws, "bill-1.pdf", "Total"), "$99,000", who="ann")
    (row,) = (row for row in exported(ws, tmp_path, "documents") if row["file"] == "bill-1.pdf")
    assert (row["total"], row["large"], row["corrected_columns"]) == ("99000.0", "true", "total")
    evidence = [each for each in read_csv(tmp_path / "out/evidence.csv") if each["docid"] == row["docid"]]
    assert {each["source"] for each in evidence if each["column"] != "number"} == {"person"}
    (given,) = ws.labels.attributed(ValueLabel)
    assert (given.who, given.label.before) == ("ann", truth["bill-1.pdf"]["total"])
    ws.labels.undo(change.id, "ann")
    update(ws)
    assert columns_of(ws, "bill-1.pdf")["total"].text == truth["bill-1.pdf"]["total"]


@pytest.mark.parametrize(
    ("typed_in", "state"), [("[Blank]", "blank"), ("[withheld]", "redacted"), ("[UNREADABLE]", "unreadable")]
)
def test_a_state_in_brackets_stands_for_a_value(ws, tmp_path, typed_in, state):
    api.import_labels(
        ws, sheet(tmp_path / "v.csv", [("bill-1.pdf", 1, "total", typed_in), ("bill-2.pdf", 1, "total", "")])
    )
    update(ws)
    values = columns_of(ws, "bill-1.pdf")
    assert (values["total"].state, values["total"].typed, values["large"].typed) == (state, None, "unknown")
    assert not columns_of(ws, "bill-2.pdf")["total"].corrected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("bill-1.pdf", 1, "large", "true"), "is calculated"),
        (("bill-1.pdf", 1, "pages", "3"), "two columns"),
        (("bill-1.pdf", 1, "total_raw", "3"), "two columns"),
        (("bill-1.pdf", 1, "", "3"), "cannot name a column"),
        (("bill-1.pdf", 1, "total", "#REF!"), "failed formula"),
        (("bill-2.pdf", 1, "total", "4"), "row 2 gives total another value"),
    ],
)
def test_a_faulty_row_imports_nothing(ws, tmp_path, row, cause):
    with pytest.raises(UnbinderError, match=f"row 3: .*{cause}"):
        api.import_labels(ws, sheet(tmp_path / "v.csv", [("bill-2.pdf", 1, "total", "3"), row]))
    assert not ws.labels.counts()


def test_a_corrected_field_keeps_its_place_under_another_reading_or_is_queued(ws):
    anchor = total_field(ws).anchor
    misread = replace(anchor, column="Tota1 duo", box=anchor.box.shifted(1, 1))
    lost = replace(anchor, box=Box(500, 700, 550, 710))
    ws.labels.add([ValueLabel(misread, "$7.00"), ValueLabel(lost, "$8.00")], "ann")
    update(ws)
    assert (total_field(ws).text, columns_of(ws, "bill-1.pdf")["total"].typed) == ("$7.00", 7)
    assert [each.label.value for each in api.misfit_values(ws)] == ["$8.00"]
    api.correct_value(ws, anchor, "$9.00")
    assert [label.value for label in ws.labels.of_kind(ValueLabel)] == ["$8.00", "$9.00"]


def test_corrections_follow_their_pages_when_boundaries_move(ws, tmp_path):
    pdf = bill(50, 0)[0]
    pdf.insert_pdf(bill(51, 0)[0])
    update(ws, saved(pdf, tmp_path / "two.pdf"))
    second = first_page(ws, "two.pdf")._replace(number=2)
    api.import_labels(ws, sheet(tmp_path / "v.csv", [("two.pdf", 1, "total", "1.00"), ("two.pdf", 2, "total", "2.00")]))
    ws.labels.add([PageLabel(second, None, False)], "ann")
    update(ws)
    assert columns_of(ws, "two.pdf")["total"].flag == "conflict" and len(api.misfit_values(ws)) == 2
    ws.labels.add([PageLabel(second, None, True)], "ann")
    update(ws)
    assert [row.values[0].typed for row in api.value_rows(ws) if row.page.fileid == second.fileid] == [1, 2]
    assert not api.misfit_values(ws)


def test_only_the_edited_cells_of_an_export_become_labels(ws, tmp_path):
    rows = {row["file"]: row for row in exported(ws, tmp_path, "documents")}
    api.correct_value(ws, anchor_of(ws, "bill-4.pdf", "total"), "4.00")  # the export is now out of date
    update(ws)
    rows["bill-1.pdf"]["total"] = "1.5"
    rows["bill-2.pdf"]["number_raw"] = ""
    rows["bill-3.pdf"]["total_state"] = "unreadable"
    rows["bill-5.pdf"]["total_raw"] = rows["bill-5.pdf"]["total"]  # as a spreadsheet may save it
    assert import_rows(ws, tmp_path, list(rows.values())) == (3, 3)
    said = {(ws.files.get(each.page.fileid).name, each.value, each.state) for each in ws.labels.of_kind(ValueLabel)}
    assert said - {("bill-4.pdf", "4.00", "present")} == {
        ("bill-1.pdf", "1.5", "present"),
        ("bill-2.pdf", "", "blank"),
        ("bill-3.pdf", "", "unreadable"),
    }


def test_fields_and_cells_are_corrected_in_their_exports(ws, tmp_path):
    pdf = typed("Stock")
    for row, texts in enumerate([("Item", "Count"), ("Rope", "12"), ("Oars", "4")]):
        for col, text in enumerate(texts):
            pdf[0].draw_rect((72 + 90 * col, 120 + 24 * row, 162 + 90 * col, 144 + 24 * row))
            pdf[0].insert_text((78 + 90 * col, 137 + 24 * row), text)
    update(ws, saved(pdf, tmp_path / "stock.pdf"))
    for table, column, old in (("cells", "text", "Oars"), ("fields", "value", total_field(ws).text)):
        rows = [row | {column: "77"} if row[column] == old else row for row in exported(ws, tmp_path, table)]
        assert import_rows(ws, tmp_path, rows)[1] >= 1
        (row,) = (row for row in exported(ws, tmp_path, table) if row[column] == "77")
        assert row.get("corrected") == "1" or row["source"] == "person"
        assert import_rows(ws, tmp_path, [row | {column: old}]) == (1, 1)
        assert "77" not in [row[column] for row in exported(ws, tmp_path, table)]


def test_what_was_exported_of_a_withdrawn_file_is_forgotten_and_cannot_come_back_as_a_correction(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        update(ws, saved(typed("Witness: Ann Reed\nPlace: North quay"), tmp_path / "form.pdf"))
        earlier, fileid = exported(ws, tmp_path, "fields"), first_page(ws, "form.pdf").fileid
        assert len(exported_cells(ws, "fields", fileid))
        update(ws, saved(typed("Witness: A resident\nPlace: North quay"), tmp_path / "form.pdf"))
        rows = exported(ws, tmp_path, "fields")
        assert not len(exported_cells(ws, "fields", fileid))
        with pytest.raises(UnbinderError, match="has changed since this row was exported"):
            import_rows(ws, tmp_path, earlier)
        assert import_rows(ws, tmp_path, [rows[0] | {"value": "A sailor"}, rows[1]]) == (1, 1)
        fileid = first_page(ws, "form.pdf").fileid
        api.forget(ws, [fileid])
        assert not len(exported_cells(ws, "fields", fileid))


@pytest.mark.parametrize("printed", ["4/29/20", "29 April 2020", "Apr. 29, 2020", "2020-04-29"])
def test_a_day_number_gives_the_date_that_the_document_prints(tmp_path, printed):
    with Workspace(tmp_path / "ws") as ws:
        update(ws, saved(typed(f"Issued: {printed}\nPostal code: 43951\nDue: 4/30/20"), tmp_path / "form.pdf"))
        given = {"issued": "43950", "postal_code": "43951", "weight": "40000"}
        api.import_labels(ws, sheet(tmp_path / "v.csv", [("form.pdf", 1, *each) for each in given.items()]))
        stored = {label.anchor.column: label.value for label in ws.labels.of_kind(ValueLabel)}
        assert stored == given | {"issued": "2020-04-29"}
        with pytest.raises(UnbinderError, match="A spreadsheet saves 2009-07-06 as that number"):
            import_rows(ws, tmp_path, [exported(ws, tmp_path, "fields")[0] | {"value": "40000"}])


def test_an_export_that_this_workspace_did_not_write_is_refused(ws, tmp_path):
    with pytest.raises(UnbinderError, match="guesses"):
        import_rows(ws, tmp_path, [{"docid": "a", "file": "bill-1.pdf", "first_page": "1", "total": "5"}])


def test_value_labels_survive_export_and_import(ws, tmp_path):
    api.correct_value(ws, total_field(ws).anchor, "=1+1")
    api.correct_value(ws, anchor_of(ws, "bill-2.pdf", "Paid by"), state="redacted")
    api.export_labels(ws, tmp_path / "labels")
    given = ws.labels.of_kind(ValueLabel)
    update(ws)
    assert api.import_labels(ws, tmp_path / "labels/values.csv") == (2, 0)
    ws.labels.add([], "ann", withdraw=given)
    api.import_labels(ws, tmp_path / "labels/values.csv")
    assert set(ws.labels.of_kind(ValueLabel)) == set(given)


def test_a_value_that_a_new_copy_of_the_file_withholds_is_not_carried_to_it(tmp_path):
    def release(withhold):
        pdf, values = bill(60, withhold=withhold)
        pdf.insert_pdf(typed("Cover note\nThe bill that you asked for follows this page."), start_at=0)
        update(ws, saved(pdf, tmp_path / "bill.pdf"))
        return values

    with Workspace(tmp_path / "ws") as ws:
        values = release(withhold=False)
        for column in ("customer", "number"):
            api.correct_value(ws, Anchor("documents", first_page(ws, "bill.pdf"), column), values[column])
        release(withhold=True)
        carried = ws.labels.of_kind(ValueLabel, first_page(ws, "bill.pdf").fileid)
    assert [label.value for label in carried] == [values["number"]]


def test_a_redaction_drawn_later_withholds_the_value_that_a_person_gave(ws, truth):
    anchor, number = anchor_of(ws, "bill-1.pdf", "number"), columns_of(ws, "bill-1.pdf")["number"]
    api.correct_value(ws, anchor, number.text)
    api.correct_value(ws, replace(anchor, column="total"), mended := truth["bill-1.pdf"]["total"] + "7")
    api.add_redaction(ws, anchor.page, number.box)
    update(ws)
    values = columns_of(ws, "bill-1.pdf")
    assert (values["number"].text, values["total"].text) == ("[REDACTED]", mended)
    assert [each.label.value for each in api.misfit_values(ws)] == [number.text]
    api.correct_value(ws, anchor, number.text)
    update(ws)
    assert columns_of(ws, "bill-1.pdf")["number"].text == number.text
