from collections import Counter
from dataclasses import replace

import pytest
from drawing import saved, typed
from lxml import html

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.labelling.sampling import draw
from unbinder.labelling.sampling.drawing import pages_to_review
from unbinder.pipeline import stages
from unbinder.progress import SILENT
from unbinder.reading.redactions.codes import citations
from unbinder.records.documents import Failure
from unbinder.records.fields import DocumentFields, Field
from unbinder.records.labels import PageLabel
from unbinder.report import audits
from unbinder.report.page import report_html
from unbinder.workspace.samples import record_sample
from unbinder_serving import api
from unbinder_serving.cli.report import report


def true_labels(ws, pile):
    truth = [(document.type, page == 0) for document in pile.documents for page in range(document.pages)]
    return {page: PageLabel(page, *answer) for page, answer in zip(ws.page_ids(), truth, strict=True)}


def label_sample(ws, labels, *design):
    sample = record_sample(ws, draw(ws, *design))
    ws.labels.add([labels[page] for page in pages_to_review(ws, sample)], "test")
    api.refresh(ws)


def rows(page, section):
    found = page.xpath(f"//section[@id='{section}']//tr")
    return {cells[0]: cells[1:] for row in found for cells in [[" ".join(c.text_content().split()) for c in row]]}


def correction(ws):
    return audits.Audits(ws, SILENT).of_types()


def test_the_page_accounts_for_everything_and_needs_nothing_else(trained_ws, pile, tmp_path):
    (tmp_path / "torn.pdf").write_bytes(b"not a PDF")
    api.run(trained_ws, [tmp_path / "torn.pdf"], workers=1)
    report(trained_ws.root)
    text = (trained_ws.root / "report.html").read_text("utf-8")
    page, counts = html.fromstring(text), Counter(document.type for document in pile.documents)
    assert rows(page, "ledger")["Received"][0] == str(sum(document.pages for document in pile.documents))
    assert "torn.pdf" in rows(page, "ledger")
    assert {kind: int(rows(page, "types")[kind][0]) for kind in counts} == counts
    assert rows(page, "redactions")["incident_report"][2:4] == ["100%", "50%"]
    assert "Type accuracy" in rows(page, "models") and "unbinder" in rows(page, "versions")["Software"][0]
    assert "not all that happened" in text and "not corrected" in text
    assert not page.xpath("//script | //link | //*[@src] | //*[@href]") and "url(" not in text
    assert str(tmp_path) not in text


def test_users_text_stays_text(read_ws):
    name = "<img src=x>{{ 7 * 7 }}</table>"
    read_ws.labels.add([PageLabel(next(read_ws.page_ids()), name, True)], "test")
    api.refresh(read_ws)
    page = html.fromstring(report_html(read_ws))
    assert name in rows(page, "types") and not page.xpath("//img")


def test_field_coverage_keeps_withheld_apart_from_blank_and_absent(trained_ws):
    documents = list(trained_ws.documents())
    memos = [document.pages[0] for document in documents if document.type == "memo"]
    for first in (document.pages[0] for document in documents):
        trained_ws.results.put(stages.FIELDS, first, "", DocumentFields())
    for first, state in zip(memos, ("present", "redacted", "blank"), strict=False):
        field = Field(first, "Author", "", state, Box(0, 0, 1, 1))
        fields = (field, replace(field, state="blank"), replace(field, name=f"only {state}"))
        trained_ws.results.put(stages.FIELDS, first, "", DocumentFields(fields))
    coverage = rows(html.fromstring(report_html(trained_ws)), "fields")
    assert list(coverage) == ["Field", "Author"]
    assert coverage["Author"][:5] == ["1", "1", "0", "1", str(len(memos) - 3)]


@pytest.mark.parametrize("unit", ["pages", "documents"])
def test_an_audit_of_everything_gives_the_true_counts_with_no_model(read_ws, pile, unit):
    label_sample(read_ws, true_labels(read_ws, pile), "uniform", 1000, unit)
    for kind, count in Counter(document.type for document in pile.documents).items():
        assert correction(read_ws).estimates[kind] == audits.Estimate(count, count, count)


def test_an_audit_is_set_against_the_model_as_it_was_before_the_audits_labels(trained_ws, pile):
    """People find that every invoice in the sample is a receipt, so most of the other invoices must be too."""
    labels = true_labels(trained_ws, pile)
    labels |= {
        page: replace(label, page_type="receipt") for page, label in labels.items() if label.page_type == "invoice"
    }
    label_sample(trained_ws, labels, "uniform", 10, "documents")
    seen = trained_ws.pages.documents_by_type()
    before = correction(trained_ws).estimates
    assert before["receipt"].count > seen["receipt"] and before["invoice"].count == 3 < seen["invoice"]
    assert "95% interval" in rows(html.fromstring(report_html(trained_ws)), "types")["Type"]
    api.train_pages(trained_ws)
    api.refresh(trained_ws)
    assert correction(trained_ws).estimates == before


def test_two_audits_that_leave_nothing_unchecked_give_the_exact_counts(trained_ws, pile):
    labels = true_labels(trained_ws, pile)
    label_sample(trained_ws, labels, "uniform", 10, "documents")
    label_sample(trained_ws, labels, "uniform", 1000, "documents")
    found, counts = correction(trained_ws), Counter(document.type for document in pile.documents)
    assert [use.verdict for use in found.audits] == [audits.USED] * 2
    assert found.estimates == {k: audits.Estimate(n, n, n) for k, n in {**counts, "": counts.total()}.items()}
    with pytest.raises(UnbinderError, match="nothing to audit"):
        record_sample(trained_ws, draw(trained_ws, "uniform", 5, "documents"))


def test_a_draw_that_repeats_part_of_another_counts_once(read_ws, pile):
    record_sample(read_ws, draw(read_ws, "uniform", 20))
    label_sample(read_ws, true_labels(read_ws, pile), "uniform", 25)
    assert [use.verdict for use in correction(read_ws).audits] == [audits.CONTAINED, audits.USED]


def test_targeted_samples_and_unlabelled_audits_correct_nothing(trained_ws, pile):
    label_sample(trained_ws, true_labels(trained_ws, pile), "uncertain", 10)
    record_sample(trained_ws, draw(trained_ws, "uniform", 5))
    found = correction(trained_ws)
    assert not found.estimates and [use.verdict for use in found.audits] == [audits.UNFINISHED]


def test_an_audit_says_nothing_of_files_added_after_it(read_ws, pile, tmp_path):
    label_sample(read_ws, true_labels(read_ws, pile), "uniform", 20)
    assert correction(read_ws).estimates
    api.run(read_ws, [saved(typed("A later release."), tmp_path / "later.pdf")], workers=1)
    assert [use.verdict for use in correction(read_ws).audits] == [audits.OUTDATED]


def test_the_report_cannot_take_the_place_of_an_original(read_ws, pile):
    with pytest.raises(UnbinderError, match=r"\.html"):
        report(read_ws.root, pile.pdf)


@pytest.mark.parametrize(
    ("printed", "codes"),
    [
        ("(b)(6), (b)(7)(C)", {"(b)(6)", "(b)(7)(C)"}),
        ("(b)(6)(b)(7)(c)", {"(b)(6)", "(b)(7)(C)"}),
        ("b6 b7C", {"(b)(6)", "(b)(7)(C)"}),
        ("5.1.2.e; 5.1.2.i", {"5.1.2.e", "5.1.2.i"}),
        ("7(1)(b)", {"7(1)(b)"}),
        ("NON-RESPONSIVE", {"Non-responsive"}),
        ("", set()),
    ],
)
def test_each_exemption_in_a_box_is_counted_under_one_spelling(printed, codes):
    assert citations(printed) == codes


def test_the_failure_of_a_later_stage_is_listed_with_its_page(read_ws):
    page = next(read_ws.page_ids())
    read_ws.failures.replace("fields", [page], [Failure(page, "fields", "out of memory")])
    text = report_html(read_ws)
    listed = rows(html.fromstring(text), "ledger")[read_ws.files.name(page.fileid)]
    assert listed == ["1", "the fields stage failed: out of memory"] and "a later stage failed" in text
