"""From files to a dataset with nothing but the browser."""

import zipfile

from drawing import saved, typed
from playwright.sync_api import expect
from reviewing import finish_jobs

from unbinder.queries.coders import document_coding, record_codes


def test_a_file_is_added_exported_reported_on_and_removed(me, ws, tmp_path):
    me.visit("files")
    letter = saved(typed("A letter about the wombat in the harbour office."), tmp_path / "letter.pdf")
    (notes := tmp_path / "notes.exe").write_text("not a record")
    me.page.get_by_label("Files").set_input_files([notes, letter])
    expect(me.page.locator(".files td", has_text="letter.pdf")).to_be_visible()
    finish_jobs(me)
    assert "Skipped" in me.page.locator("tr", has_text="notes.exe").inner_text()

    me.visit("export")
    me.click("Export the tables")
    with me.page.expect_download() as download:
        me.page.get_by_role("link", name="Download").click()
    assert b"wombat" in zipfile.ZipFile(download.value.path()).read("pages.csv")
    me.click("Write the report")
    with me.page.expect_popup() as report:
        me.page.get_by_role("link", name="Open the report").click()
    expect(report.value.locator("body")).to_contain_text("incident_report")
    report.value.close()

    me.visit("files")
    me.answer(me.page.get_by_label("Remove letter.pdf").click, "Remove it")
    finish_jobs(me)
    assert not [*ws.root.rglob("letter.pdf"), *ws.root.rglob("export.zip")]


def test_two_codes_are_merged_and_that_is_undone(me, ws):
    first, second = (each.docid for each in list(ws.documents())[:2])
    record_codes(ws, first, ["theft", "stealing"], "earlier")
    record_codes(ws, second, ["stealing"], "another")
    me.visit("names")
    me.page.get_by_label("New name for stealing").fill("Theft")
    me.answer(lambda: me.page.keyboard.press("Enter"), "Merge them")
    assert [document_coding(ws, docid).by_coder for docid in (first, second)] == [
        {"earlier": {"theft"}},
        {"another": {"theft"}},
    ]
    me.press("z")
    assert document_coding(ws, second).codes == {"stealing"}
