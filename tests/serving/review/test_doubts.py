"""The queues of doubtful values and doubtful redactions, in the browser."""

from drawing import saved, typed
from in_process import inline_runtime, run
from playwright.sync_api import expect
from reviewing import finish_jobs

from unbinder.records.values import Anchor
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_training.values.recipe import ValueRecipe
from unbinder_training.values.trainer import train_values

STATEMENT = "Witness:                          of Quarry Lane\nThe witness saw a grey van leave the quarry at dawn."


def report_number(ws, page):
    return next(word.text for word in ws.parsed(page).reading.words if word.text[2:3] == "-")


def test_doubtful_values_are_accepted_corrected_and_skipped_and_only_answers_reach_the_dataset(me, ws):
    reports = [each.pages[0] for each in ws.documents() if each.type == "incident_report"]
    for page in reports[:4]:
        api.correct_value(ws, Anchor("documents", page, "number"), report_number(ws, page))
    (ws.root / "unbinder.yaml").write_text("dataset: {doubtful_below: 1}")
    with Workspace(ws.root) as doubting:
        run(doubting)
        train_values(doubting, ValueRecipe(folds=2), inline_runtime())
        run(doubting)
        queued = api.doubtful_values(doubting)
    offered = [value for value in queued if value.candidate]
    me.visit("dataset?table=documents")
    me.leaving(me.page.get_by_text(f"Settle {len(queued)} doubtful").click)

    shown = me.page.locator(".viewer .page-view")
    for value in queued:
        assert me.page.get_by_label("Value").input_value() == value.candidate
        assert ("that there is no value" in me.text(".panel")) == (not value.candidate)
        assert shown.locator(".box.hit").count() == bool(value.candidate)
        if value is offered[0]:
            me.press("Enter")
        elif value is offered[1]:
            me.page.get_by_label("Value").fill("00-0001")
            me.press("Enter")
        else:
            me.press("n")
    assert f"You skipped {len(queued) - 2} values" in me.text()
    finish_jobs(me)
    with Workspace(ws.root) as applied:
        found = {value.anchor: value for row in api.value_rows(applied) for value in row.values}
        assert len(api.doubtful_values(applied)) == len(queued) - 2
    accepted, corrected = (found[each.anchor] for each in offered[:2])
    assert (accepted.text, accepted.box, corrected.text) == (offered[0].candidate, offered[0].box, "00-0001")


def test_doubtful_boxes_are_confirmed_or_dismissed_and_an_undo_brings_one_back(me, ws, tmp_path, monkeypatch):
    monkeypatch.setattr("unbinder.reading.redactions.detector.SURE", 1.1)
    pdf = typed(STATEMENT, STATEMENT)
    for each in pdf:
        each.draw_rect((120, 79, 200, 94), width=0.5)
    run(ws, saved(pdf, tmp_path / "statements.pdf"))
    _, (first, second) = api.doubtful_redactions(ws)

    def states(entry):
        return [(each.state, each.codes) for each in api.page_redactions(ws, entry.page)]

    me.visit("redactions")
    assert "1 in doubt · 2 left" in me.text(".title") and "Is this a redaction?" in me.text(".panel")
    assert me.page.locator(".panel .page-view .box").is_visible()
    me.page.get_by_label("Codes").fill("(b)(6)")
    me.press("Enter")
    assert states(first) == [("confirmed", "(b)(6)")]

    me.click("Go on")
    me.press("Backspace")
    assert states(second) == [] and api.doubtful_redactions(ws) == (0, [])
    me.press("z")
    # The server's detector is its own, so the box may come back as a sure one.
    expect(me.page.locator(".viewer .box.hollow")).to_have_count(1)
    finish_jobs(me)
    assert len(states(second)) == 1
