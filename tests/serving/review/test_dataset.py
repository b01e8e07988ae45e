"""The dataset's grid and its queues, and redactions, in the browser."""

from coded_texts import complaints
from drawing import saved, typed
from in_process import run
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
    me.visit("values?new=1&kind=incident_report")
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


def test_copies_are_shown_side_by_side_with_what_one_withholds(me, ws, tmp_path):
    text = "MEMORANDUM\nThe witness was Orla today\n" + "\n".join(text for text, _ in complaints(8))
    withheld = typed(text, size=8)
    withheld[0].add_redact_annot(withheld[0].search_for("Orla")[0] + (0, 1, 0, -1), fill=(0, 0, 0))
    withheld[0].apply_redactions()
    run(ws, saved(typed(text, size=8), tmp_path / "whole.pdf"), saved(withheld, tmp_path / "withheld.pdf"))
    me.visit("duplicates?differing=1")
    me.click("Orla")
    left, right = me.page.locator(".work-area").all()
    assert "withheld.pdf" in left.inner_text() and "whole.pdf" in right.inner_text()
    assert (left.locator(".box.hollow").count(), right.locator(".box.hit").count()) == (1, 1)


def test_people_are_joined_and_parted(me, ws, tmp_path):
    header = "From: {}\nSent: Monday, March 4, 2019 9:15 AM\nTo: Harbour Office\nSubject: Dues\n\nThe dues are paid."
    run(ws, saved(typed(*map(header.format, ("Orla Quennell", "Night Clerk"))), tmp_path / "emails.pdf"))
    me.visit("dataset?table=messages&q=night")
    assert "Night Clerk" in column(me)

    def spellings():
        return next(len(each.spellings) for each in api.people(ws) if each.name == "Orla Quennell")

    me.visit("people")
    for name in ("Orla Quennell", "Night Clerk"):
        me.page.get_by_label(name, exact=True).check()
    me.click("Join these 2")
    assert spellings() == 2
    me.click("Part Night Clerk")
    assert spellings() == 1
