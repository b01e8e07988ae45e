import re

import pytest
from billing_pages import add_bills, columns_of, read_csv, sheet, update

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.labelling.values.auditing import draw_audit
from unbinder.report.page import report_html
from unbinder.workspace.samples import all_samples
from unbinder_serving import api


def section(ws):
    update(ws)
    html = re.search(r'<section id="columns">.*?</section>', report_html(ws), re.DOTALL)[0]
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def test_a_marked_sheet_gives_the_report_its_rates_and_corrects_the_values(ws, truth, tmp_path):
    assert "total 15 12 0 0 Not audited." in section(ws)
    files = api.write_audit(ws, draw_audit(ws, "documents", "Total", 15), tmp_path)
    assert files.page.read_text().count("data:image/jpeg") == 15 and not all_samples(ws)
    assert "still to be marked" in section(ws)
    rows = read_csv(files.sheet)
    for row in rows:
        if row["file"] == "bill-1.pdf":
            row["true_value"] = "5.00"
        elif row["shown"] == "[MISSING]":
            row["true_value"] = truth[row["file"]]["total"]
        else:  # the same value in another spelling is no error
            row |= {"true_value": row["shown"].strip("$")} if row["file"] == "bill-2.pdf" else {"right": "yes"}
    api.import_labels(ws, sheet(files.sheet, [row.values() for row in rows], rows[0]))
    assert "15 8% (8% to 8%) 20% (20% to 20%)" in section(ws)
    assert columns_of(ws, "bill-1.pdf")["total"].typed == 5
    with pytest.raises(UnbinderError, match="has been filled in"):
        api.write_audit(ws, files.audit, tmp_path)


def test_an_audit_corrects_the_totals_of_a_calculated_field(ws, truth):
    audit = draw_audit(ws, "documents", "large", 15)
    large = {name: float(re.sub("[$,]", "", values["total"])) > 1500 for name, values in truth.items()}
    for each in api.audit_items(ws, audit.id):
        api.mark_audit(ws, audit.id, each.number, value=str(large[ws.files.get(each.item.anchor.page.fileid).name]))
    count = sum(large.values())
    assert re.search(rf"true \d+ {count} {count} to {count} ", section(ws))


def test_an_audit_of_values_that_have_changed_is_not_used(ws):
    audit = draw_audit(ws, "documents", "total", 12)
    assert draw_audit(ws, "documents", "total", 12) == audit
    given = [each.number for each in api.audit_items(ws, audit.id) if each.value.state == "present"]
    with pytest.raises(UnbinderError, match="give the true value"):
        api.mark_audit(ws, audit.id, given[0], right=False)
    ws.settings = Settings.model_validate({"dataset": {"columns": {"total": {"fields": "Credit limit"}}}})
    assert "values have changed since the draw" in section(ws)
    with pytest.raises(UnbinderError, match="has changed since"):
        api.mark_audit(ws, audit.id, given[0], right=True)


def test_redactions_are_audited_by_box_and_by_page(ws, tmp_path):
    add_bills(ws, tmp_path, [30, 31], withhold=True)
    audit = draw_audit(ws, "redactions", "", 19)
    items = api.audit_items(ws, audit.id)
    boxes, pages = ([each.number for each in items if bool(each.value.box) == boxed] for boxed in (True, False))
    for each in items:
        api.mark_audit(ws, audit.id, each.number, right=each.number not in (boxes[0], pages[0]))
    assert re.search(r"found, 50% \(50% to 50%\) are none .* pages, 6% \(6% to 6%\) have one", section(ws))
