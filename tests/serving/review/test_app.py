"""The review app in headless Chromium, against a real `unbinder serve`."""

from playwright.sync_api import expect
from reviewing import MARKUP, click_line, drag_over, finish_jobs, first_page, key, restore, unlabelled

from unbinder.geometry import Box
from unbinder.queries.coders import document_coding, record_codes
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel, RegionLabel
from unbinder.workspace import Workspace
from unbinder.workspace.samples import audit_samples
from unbinder_serving import api


def test_every_screen_of_an_empty_workspace_says_what_to_do_next(me, ws, tmp_path):
    with Workspace(tmp_path / "new") as new:
        restore(ws.root, new.root)
    for screen in ("overview", "discover", "documents", "pages", "regions", "coding", "export"):
        me.visit(screen)
        assert "Add files" in me.text(".empty"), screen


def test_the_overview_accounts_for_every_page_and_names_what_failed(me, ws):
    me.visit("overview")
    pages = ws.pages.ledger().pages
    assert me.text(".sum").split()[:6] == [str(pages), "pages", "in", "=", str(pages), "read"]
    assert "<u>broken.pdf" in me.text(".failures")
    assert f"{ws.models.card('pages')['scores']['type accuracy']:.0%}" in me.text(".scores")


def test_a_discovered_group_is_named_and_its_name_is_only_suggested(me, ws, _read_pile):
    restore(ws.root, _read_pile)
    me.visit("discover")
    me.click("Group the pages")
    me.page.locator(".cluster input").first.fill("<u>warrant")
    me.press("Enter")
    assert "is named <u>warrant" in me.text("#saved")

    me.press("Escape")
    assert "<u>warrant" in me.answer(me.page.get_by_role("button", name="Group again").click, "Cancel")

    me.leaving(me.page.locator(".cluster").first.get_by_text("Label", exact=True).click)
    assert "<u>warrant" in me.text(".accept")
    assert ws.labels.pages() == {}

    me.press("z")
    expect(me.page.locator(".cluster input").first).to_have_value("")


def test_pages_are_labelled_by_keyboard_and_undone_in_turn(me, ws):
    document, before = unlabelled(ws, "incident_report")[0], ws.labels.pages()
    first, second = document.pages
    me.visit(f"pages?page={key(first)}")
    me.see_picture()
    assert me.page.locator(".neighbour .page-view").count() == 2
    assert "incident_report" in me.text(".accept")
    assert ws.labels.pages() == before

    me.name("Search <u>warrant")
    assert me.showing == second
    assert "Search <u>warrant" in me.text(".accept")
    me.press("s", "1")
    assert ws.labels.pages()[first] == PageLabel(first, "Search <u>warrant", True)
    assert ws.labels.pages()[second] == PageLabel(second, "incident_report", True)
    assert {each.who for each in ws.labels.attributed(PageLabel) if each.label.page == first} == {"First coder"}

    me.press("z")
    assert me.showing == second
    assert second not in ws.labels.pages()
    me.press("Control+z")
    assert me.showing == first
    assert ws.labels.pages() == before


def test_blank_documents_do_not_end_the_queue(me, ws):
    document = unlabelled(ws, "memo")[-1]
    ws.db.execute("UPDATE pages SET status = 'blank' WHERE docid != ?", (document.docid,))
    me.visit("pages")
    assert me.showing == document.pages[0]


def test_a_failed_save_is_shown_and_the_page_stays(me, ws):
    me.visit("pages")
    page, before = me.showing, ws.labels.pages()
    refusal = "CREATE TRIGGER full BEFORE INSERT ON labels BEGIN SELECT raise(ABORT, 'the disk is full'); END"
    ws.labels.db.execute(refusal)
    me.press("1")
    assert "Not saved" in me.text("#alert")
    assert "the disk is full" in me.text("#alert")
    assert me.text("#saved").startswith(f"Not saved: page {page[1]}")
    assert (me.showing, ws.labels.pages()) == (page, before)
    assert "409" in me.faults.pop()

    ws.labels.db.execute("DROP TRIGGER full")
    me.press("1")
    assert page in ws.labels.pages()
    assert me.page.is_hidden("#alert")


def test_two_people_label_different_pages_while_a_run_holds_the_workspace(me, colleague, ws):
    with ws.running():
        seen = []
        for person in (me, colleague):
            person.visit("pages")
        for person in (me, colleague) * 2:
            seen.append(person.showing)
            person.press("1")
    who = {each.label.page: each.who for each in ws.labels.attributed(PageLabel)}
    assert [who[page] for page in seen] == ["First coder", "Zweite Prüferin"] * 2
    assert len(set(seen)) == 4


def test_an_audit_is_recorded_and_is_labelled_without_suggestions(me, ws):
    me.visit("pages?audit=new")
    me.page.get_by_label("Documents to draw").fill("1")
    me.leaving(me.page.get_by_role("button", name="Draw").click)
    (audit,) = audit_samples(ws)
    assert me.showing == audit.drawn[0]
    assert not me.page.query_selector(".accept, .hinted, .starting [aria-pressed=true]")

    me.press("1")
    assert audit.drawn[0] not in ws.labels.pages()
    for page in ws.pages.document(audit.drawn[0].docid).pages:
        me.press("s" if page == audit.drawn[0] else "c", "1")
        assert ws.labels.pages()[page].starts_document == (page == audit.drawn[0])
        assert "in this document" not in me.text()
    if page != list(ws.page_ids())[-1]:
        assert me.showing == (page.fileid, page.number + 1), "moving on would show where the model ends the document"
        me.press("s", "1")
    assert "Nothing left" in me.text()


def test_an_audit_goes_on_past_a_one_page_document_until_the_person_says_that_another_starts(me, ws):
    page = next(each.pages[0] for each in unlabelled(ws, "memo") if len(each.pages) == 1)
    following = PageId(page.fileid, page.number + 1)
    # With the following page labelled, the audit's item is this one page alone.
    ws.labels.add([PageLabel(each, "memo", True) for each in ws.page_ids() if each != page], "earlier")
    audit = api.draw_document_audit(ws, 1)
    assert api.page_audit_queue(ws, audit.id) == [api.QueueItem(page, [page])]

    me.visit(f"pages?audit={audit.id}")
    me.press("s", "1")
    assert me.showing == following
    me.press("s", "1")
    assert "Nothing left" in me.text()


def test_regions_are_clicked_dragged_linked_and_removed(me, ws):
    page = unlabelled(ws, "incident_report")[0].pages[0]
    me.visit(f"regions?page={key(page)}")
    for number in (0, 1):
        click_line(me, number)
    me.name("<u>title")
    drag_over(me, ws, page, "Report", "number:")
    me.name("key")
    number = next(word.text for word in ws.parsed(page).reading.words if word.text[2:3] == "-")
    drag_over(me, ws, page, number, number)
    me.name("value")
    title, name, value = ws.labels.regions(*page)
    assert [(each.label, len(each.boxes)) for each in (title, name, value)] == [
        ("<u>title", 2),
        ("key", 1),
        ("value", 1),
    ]

    given = me.page.locator(".box.given")
    given.nth(2).click()
    me.press("l")
    given.nth(3).click()
    me.settle()
    assert [(link.key, link.value) for link in ws.labels.links(*page)] == [(name.boxes, value.boxes)]

    given.nth(3).click()
    me.press("Delete")
    assert (ws.labels.regions(*page), ws.labels.links(*page)) == ([title, name], [])
    me.press("z", "d")
    assert [each.label for each in ws.labels.regions(*page)] == ["<u>title", "key", "value", "other"]
    assert len(ws.labels.links(*page)) == 1


def test_a_box_drawn_on_a_sideways_page_holds_the_words_it_was_drawn_around(me, ws):
    page = first_page(ws, "sideways.pdf")
    me.visit(f"regions?page={key(page)}")
    line = me.page.locator(".box.line").first.bounding_box()
    assert line["width"] > line["height"]
    me.page.mouse.move(line["x"] - 4, line["y"] - 4)
    me.page.mouse.down()
    me.page.mouse.move(line["x"] + line["width"] + 4, line["y"] + line["height"] + 4)
    me.page.mouse.up()
    me.name("title")
    reading, (box,) = ws.parsed(page).reading, ws.labels.regions(*page)[0].boxes
    inside = [word.text for word in reading.words if box.holds_centre(reading.frame.to_page(word.box))]
    assert inside == ["Sideways", "heading"]


def test_a_label_that_fits_no_words_is_queued_for_review(me, ws):
    page = first_page(ws, f"{MARKUP}.pdf")
    ws.labels.add([RegionLabel(page, (Box(300, 200, 400, 230),), "total")], "earlier")
    me.visit("overview")
    me.leaving(me.page.get_by_text("Review them").click)
    assert me.showing == page
    me.page.locator(".box.misfit").click()
    me.press("Delete", "n")
    assert ws.labels.regions() == []
    assert "Nothing left" in me.text()


def test_a_document_shows_its_redactions_and_is_confirmed_whole(me, ws):
    document, following = unlabelled(ws, "incident_report")[:2]
    me.visit("documents?type=incident_report")
    assert me.page.locator(".document-card").count() == ws.pages.documents_by_type()["incident_report"]
    me.leaving(me.page.locator(f"a[href$='{document.docid}']").click)
    assert me.page.locator(".box.hollow").count() == len(ws.parsed(document.pages[0]).reading.redactions) > 0

    me.press("Enter")
    assert [ws.labels.pages()[page] for page in document.pages] == [
        PageLabel(page, "incident_report", page == document.pages[0]) for page in document.pages
    ]
    assert "Confirmed" in me.text(".panel")
    me.leaving(lambda: me.press("n"))
    assert me.showing == following.pages[0]


def test_a_search_hit_is_marked_on_its_page_with_markup_left_as_text(me, ws):
    me.visit("search")
    me.page.keyboard.insert_text("quokka")
    me.leaving(lambda: me.press("Enter"))
    me.see_picture()
    assert f"{MARKUP}.pdf" in me.text(".title")
    assert f"wrote {MARKUP} and <u>more</u>" in me.text(".hit-row")
    assert (me.text("mark"), me.page.locator(".box.hit").count()) == ("quokka", 1)

    me.visit("search?q=transcr.bed&regex=1")
    me.see_picture()
    assert me.page.locator("g.words text").all_text_contents() == ["Transcribed", "<u>alone"]
    me.visit("search?q=remit&type=incident_report")
    assert "No page has that" in me.text()


def test_coders_work_blind_and_then_settle_their_differences(me, ws):
    record_codes(ws, unlabelled(ws, "memo")[0].docid, ["damage", "<u>child"], "Other coder")
    me.visit("coding?type=incident_report")
    docid = ws.pages.get(me.showing).verdict.docid
    assert ws.pages.document(docid).type == "incident_report"
    record_codes(ws, docid, ["damage"], "Other coder")
    me.name("<u>child")
    me.press("Enter", "z", "Enter")
    assert "Choose a code first" in me.text("#alert")
    assert "Other coder" not in me.text()
    me.press("1", "Enter")
    assert document_coding(ws, docid).by_coder == {"Other coder": {"damage"}, "First coder": {"<u>child"}}

    me.visit("agreement")
    assert me.page.locator("tbody tr").count() == 2
    me.leaving(me.page.get_by_text("Settle 1 difference").click)
    assert "Other coder" in me.text(".coders")
    me.press("1", "2", "Enter")
    assert document_coding(ws, docid).settled == {"<u>child", "damage"}
    assert "No differences" in me.text()


def test_retraining_shows_new_scores_beside_the_old_and_applies_them(me, ws):
    reports = unlabelled(ws, "incident_report")
    for document in reports[:2]:
        page = document.pages[0]
        title = RegionLabel(page, (ws.parsed(page).layout.lines[0].box,), "title")
        ws.labels.add([RegionLabel(page, (Box(0, 0, 612, 792),), "other"), title], "earlier")
    record_codes(ws, reports[0].docid, ["damage"], "earlier")
    me.visit("retrain")
    me.click("Retrain and apply")
    me.page.wait_for_selector(".job progress")
    finish_jobs(me)

    assert me.page.locator(".job .state").all_inner_texts() == ["Done", "Done", "Not done", "Done"]
    assert "code needs 5 narratives" in me.text(".job .failed")
    expect(me.page.get_by_role("region", name="Page types").locator("th")).to_have_text(["", "Before", "Now", ""])
    me.visit(f"regions?page={key(reports[2].pages[0])}")
    assert "title?" in me.page.locator(".tag").all_text_contents()
    assert ws.labels.regions(*reports[2].pages[0]) == []
    me.press("a")
    assert ws.labels.regions(*reports[2].pages[0])[0].label == "title"

    me.visit("retrain")
    me.answer(lambda: me.page.get_by_role("button", name="previous model").click(), "Go back")
    finish_jobs(me)
    assert ws.models.latest("pages").name == "0001"
