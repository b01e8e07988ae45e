"""The dataset's grid and its queues, and redactions, in the browser."""

from playwright.sync_api import expect
from reviewing import MARKUP, drag_over, finish_jobs, first_page, key

from unbinder.pipeline import stages
from unbinder.records.labels import ValueLabel
from unbinder_serving import api


def column(me):
    return me.page.locator(".cell").all_inner_texts()


def test_the_grid_filters_and_sorts_and_a_cell_is_corrected_beside_its_crop(me, ws):
    me.visit("dataset?table=fields&kind=Report number")
    me.leaving(me.page.get_by_title("Sort by value").click)
    assert len(column(me)) > 1 and column(me) == sorted(column(me))

    me.press("ArrowDown")
    me.see_picture()
    assert me.page_view.locator(".box.hit").is_visible()
    me.page.get_by_label("Value").fill("<u>00-1")
    me.press("Enter")
    assert column(me)[0] == "<u>00-1"
    finish_jobs(me)
    me.visit("dataset?table=fields&state=corrected")
    assert column(me) == ["<u>00-1"]


def test_a_column_is_taught_by_pointing_and_then_audited(me, ws):
    me.visit("values?new=1&type=incident_report")
    me.page.get_by_label("Column name").fill("case number")
    me.leaving(lambda: me.press("Enter"))
    for _ in range(4):
        page = ws.pages.document_at(me.showing).pages[0]
        number = next(word.text for word in ws.parsed(page).reading.words if word.text[2:3] == "-")
        drag_over(me, ws, page, number, number)
        me.press("Enter")
        assert ws.labels.of_kind(ValueLabel)[-1].value == number
    me.leaving(me.page.get_by_role("button", name="Learn it").click)
    finish_jobs(me)
    assert "case_number" in me.text("thead") and ws.models.latest("values")

    me.visit("audits")
    me.page.get_by_label("Values to draw").fill("2")
    me.leaving(me.page.get_by_role("button", name="Draw").click)
    me.press("r")
    me.page.get_by_label("Value").fill("99-9999")
    me.press("Enter")
    assert "1 of 2 values were right" in me.text()
    assert ws.labels.of_kind(ValueLabel)[-1].value == "99-9999"


def test_a_drawn_redaction_takes_its_words_out_at_once_and_is_recoded_and_removed(me, ws):
    page = first_page(ws, f"{MARKUP}.pdf")
    me.visit(f"redactions?page={key(page)}")
    me.see_picture()
    before = me.page_view.locator("image[href^=blob]").get_attribute("href")
    drag_over(me, ws, page, "quokka", "quokka")
    me.press("Enter")
    assert api.search(ws, "quokka").total == 0
    expect(me.page_view.locator("image[href^=blob]")).not_to_have_attribute("href", before)

    me.press("ArrowDown")
    me.page.get_by_label("Codes").fill("(b)(6)")
    me.press("Enter")
    assert [each.code for each in ws.results.get(stages.READ, page).redactions] == ["(b)(6)"]
    me.press("ArrowDown", "Delete")
    assert not ws.results.get(stages.READ, page).redactions
