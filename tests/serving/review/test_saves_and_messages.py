"""The app stores what a person meant, no more and no less, and says what really happened."""

import pytest
from playwright.sync_api import expect
from reviewing import MARKUP, finish_jobs, first_page, key, unlabelled

from unbinder.pipeline import stages
from unbinder.queries.coders import document_coding, record_codes
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.records.tags import Link, TaggedRegion, Tags
from unbinder_serving import api


def pressing(me, name):
    return lambda: me.page.keyboard.press(name)


def test_a_moved_boundary_is_shown_as_waiting_and_enter_does_not_reverse_it(me, ws):
    document = unlabelled(ws, "incident_report")[0]
    second = document.pages[1]
    ws.labels.add(
        [PageLabel(document.pages[0], document.type, True), PageLabel(second, document.type, True)], "earlier"
    )
    me.visit(f"document?id={document.docid}")
    assert "Change waiting" in me.text(".panel") and "Confirmed" not in me.text(".panel")
    me.press("Enter")
    assert ws.labels.pages()[second].starts_document

    me.click("Apply now")
    expect(me.page.locator(".strip button")).to_have_count(1)
    expect(me.page.locator(".waiting")).to_be_hidden()


def test_a_confirmed_document_is_given_an_end(me, ws):
    document = unlabelled(ws, "memo")[0]
    me.visit(f"document?id={document.docid}")
    me.press("Enter")
    following = PageId(document.pages[-1].fileid, document.pages[-1].number + 1)
    assert ws.labels.pages()[following] == PageLabel(following, None, True)


def test_stopping_a_retraining_takes_back_the_model_that_it_had_made(me, ws):
    for document in unlabelled(ws, "memo")[:2]:
        ws.labels.add([PageLabel(page, "note", page == document.pages[0]) for page in document.pages], "earlier")
    record_codes(ws, document.docid, ["damage"], "earlier")
    api.refresh(ws)
    before = ws.models.identity("pages"), list(ws.documents())
    me.visit("retrain")
    me.click("Retrain and apply")
    me.page.evaluate("""async () => {
        const job = async () => (await (await fetch("/review/news", {headers: {labeller: "x"}})).json()).jobs.at(-1);
        while ((await job()).steps[0].state !== "done");
        [...document.querySelectorAll("button")].find((each) => each.textContent === "Stop").click();
    }""")
    expect(me.page.locator(".job .state").first).to_have_text("Taken back")
    finish_jobs(me)
    assert (ws.models.identity("pages"), list(ws.documents())) == before


@pytest.fixture
def suggested(ws):
    """A page on which the tagger has linked a key of two lines to a value."""
    page = unlabelled(ws, "incident_report")[0].pages[0]
    one, two, three = (tuple(line.words) for line in ws.parsed(page).layout.lines[:3])
    regions = TaggedRegion("key", one + two, 0.9), TaggedRegion("value", three, 0.9)
    ws.results.put(stages.TAGS, page, "", Tags(regions, (Link(0, 1, 0.9),)))
    return page


def test_suggested_regions_are_accepted_whole_with_their_links(me, ws, suggested):
    me.visit(f"regions?page={key(suggested)}")
    assert me.page.locator(".tie.suggested").count() == 1
    me.press("a")
    name, value = ws.labels.regions(*suggested)
    assert (len(name.boxes), len(value.boxes)) == (2, 1)
    assert [(link.key, link.value) for link in ws.labels.links(*suggested)] == [(name.boxes, value.boxes)]
    assert (me.page.locator(".tie.suggested").count(), me.page.locator(".tie").count()) == (0, 1)

    me.visit("overview")
    me.leaving(me.page.get_by_text("Finish them").click)
    assert me.showing == suggested


def test_finishing_a_page_with_suggestions_asks_first_and_can_be_reopened(me, ws, suggested):
    me.visit(f"regions?page={key(suggested)}")
    me.answer(pressing(me, "d"), "Cancel")
    assert ws.labels.regions() == []
    me.answer(pressing(me, "d"), "Reject")
    me.press("ArrowLeft")
    me.click("Reopen this page")
    assert ws.labels.regions() == []
    me.answer(pressing(me, "d"), "Accept")
    assert [each.label for each in ws.labels.regions()] == ["other", "key", "value"]


def test_a_double_click_labels_one_page_and_s_means_starts(me, ws):
    first, before = unlabelled(ws, "incident_report")[0].pages[0], ws.labels.pages()
    me.visit(f"pages?page={key(first)}")
    me.press("s")
    me.page.locator(".choice").first.click()
    me.settle()
    me.page.mouse.down(click_count=2)
    me.page.mouse.up(click_count=2)
    me.settle()
    assert [label for page, label in ws.labels.pages().items() if page not in before] == [
        PageLabel(first, "incident_report", True)
    ]


def test_a_typed_code_is_saved_by_the_button_and_can_be_reopened(me, ws):
    me.visit("coding")
    docid = ws.pages.docid(page := me.showing)
    me.page.get_by_label("New code").fill("trespass")
    me.click("Save these codes")
    assert document_coding(ws, docid).codes == {"trespass"}
    me.visit("coding?mine=1")
    assert me.showing == page
    me.press("x")
    assert document_coding(ws, docid).codes == set()


def test_types_keep_their_keys_when_one_goes_out_of_use(me, ws):
    def keys():
        me.visit("pages")
        return {each.split()[1]: each.split()[0] for each in me.page.locator(".choice").all_inner_texts()}

    before = keys()
    gone = next(iter(before))
    ws.labels.add([], "earlier", withdraw=[each for each in ws.labels.pages().values() if each.page_type == gone])
    assert keys() == {name: digit for name, digit in before.items() if name != gone}


def test_a_second_query_goes_in_the_box(me, ws):
    me.visit("pages")
    me.press("1")
    saved = ws.labels.pages()
    me.visit("search?q=report")
    me.page.locator(".hit-row").nth(1).click()
    me.settle()
    me.page.keyboard.type("zebra")
    assert (me.page.get_by_label("Search").input_value(), ws.labels.pages()) == ("zebra", saved)


def test_two_people_who_label_one_page_are_both_told(me, colleague, ws):
    page = unlabelled(ws, "memo")[0].pages[0]
    for person in (me, colleague):
        person.visit(f"pages?page={key(page)}")
    colleague.name("letter")
    assert "letter" in me.answer(pressing(me, "Enter"), "Keep theirs")
    assert (ws.labels.pages()[page].page_type, me.showing) == ("letter", page)
    assert "412" in me.faults.pop()
    me.name("notice")
    expect(colleague.page.locator("#notices")).to_contain_text("First coder changed 1 answer of yours")
    colleague.press("z")
    assert colleague.text("#saved").startswith("Kept")
    assert ws.labels.pages()[page].page_type == "notice"


def test_the_open_overview_counts_pages_of_each_type_and_keeps_up(me, ws, tmp_path):
    me.visit("overview")
    reports = sum(len(each.pages) for each in ws.documents() if each.type == "incident_report")
    assert me.page.locator("tr", has_text="incident_report").locator("td").nth(3).inner_text() == str(reports)
    (late := tmp_path / "late.pdf").write_text("not a PDF either")
    api.run(ws, [late], workers=1)
    expect(me.page.locator(".failures")).to_contain_text("late.pdf")


def test_screens_recover_when_the_server_answers_again(me, ws):
    me.page.route("**/review/{search,session,news}*", lambda route: route.abort())
    me.visit("search?q=quokka")
    assert "not answering" in me.text("#activity")
    me.page.click("#who")
    me.page.get_by_label("Your name").fill("Someone else")
    me.press("Enter", "Escape")
    me.page.unroute_all()
    me.page.wait_for_selector(".hit-row")
    me.visit("pages")
    me.press("1")
    assert ws.labels.people()[-1] == me.text("#who") == "First coder"
    me.faults.clear()


def test_messages_are_true_of_a_lost_reply_an_empty_undo_and_skipped_items(me, ws):
    page = unlabelled(ws, "memo")[0].pages[0]
    me.visit(f"pages?page={key(page)}")
    me.page.route("**/labels/pages", lambda route: route.fetch() and route.abort(), times=1)
    me.press("Enter")
    assert me.text("#saved").startswith("Saved")
    me.faults.clear()
    me.press("ArrowLeft", "Enter", "z")
    assert me.text("#saved").startswith("Nothing to undo")
    me.press("z")
    assert me.text("#saved").startswith("Undone") and page not in ws.labels.pages()

    me.visit("coding?type=memo")
    while me.page.query_selector(".narrative"):
        me.press("n")
    assert "You skipped" in me.text() and "is coded" not in me.text()


def test_back_and_reload_keep_the_place(me, ws):
    me.visit("pages")
    me.press("n", "n")
    page = me.showing
    me.visit("overview")
    me.leaving(me.page.go_back)
    assert me.showing == page
    me.page.evaluate("localStorage.setItem('who', 'First coder')")
    me.page.reload()
    assert me.showing == page


def test_a_long_name_leaves_the_page_number_and_any_page_can_be_enlarged(me, ws):
    me.visit(f"pages?page={key(first_page(ws, f'{MARKUP}.pdf'))}")
    me.page.locator("h1 .file").evaluate("(name) => name.textContent = 'release '.repeat(40)")
    expect(me.page.get_by_text(", page 1 of 1")).to_be_in_viewport(ratio=1)

    me.visit(f"document?id={ws.pages.docid(first_page(ws, 'landscape.pdf'))}")
    whole = me.page_view.bounding_box()["width"]
    me.click("Enlarge")
    assert me.page_view.bounding_box()["width"] > 1.2 * whole
