"""A report's records are read whole, whatever its layout, type face or spacing, with no labels."""

import pytest
from printout_pages import CHARGES, CLAIMS, JOBS, LAYOUTS, LEFT, Report, as_listed, cases, grouped, listing, read

from unbinder.config import Settings
from unbinder.geometry import Frame
from unbinder.records.reading import Reading


@pytest.mark.parametrize(("seed", "rough"), [(1, False), (3, True), (4, False)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_record_is_read_with_its_values_and_its_parent(layout, seed, rough):
    report = LAYOUTS[layout](seed)
    assert as_listed(read(report.readings(rough))) == report.records


def letter():
    report = Report(title="")
    for _ in range(12):
        report.down()
        report.put(
            LEFT, "We enclose the listings that you asked for in your letter, and regret the delay in sending them."
        )
    return list(report.readings())


def test_two_reports_among_letters_are_each_read_by_their_own_template():
    first, second = grouped(1), cases(5)
    pages = read([*letter(), *first.readings(), *second.readings(), *letter()])
    assert as_listed(pages) == first.records + second.records
    listing_pages = [number for number, page in pages.items() if page.words]
    assert listing_pages == list(range(2, 2 + len(first.pages) + len(second.pages)))


def test_a_page_too_short_to_learn_from_is_read_by_the_template_of_the_pages_before_a_letter():
    report = listing(1, names=JOBS)
    *early, last = report.readings()
    assert as_listed(read([*early, *letter(), last])) == report.records


def test_a_long_report_is_read_beyond_the_pages_that_were_studied(monkeypatch):
    monkeypatch.setattr("unbinder.extract.printouts.reading.PAGES_STUDIED", 3)
    report = cases(1, count=30)
    assert len(report.pages) > 6
    assert as_listed(read(report.readings())) == report.records


def test_copies_of_a_form_are_no_records():
    forms = [cases(seed, count=1, tables=()) for seed in range(1, 13, 2)]
    assert read([page for form in forms for page in form.readings()]) == {}


def test_a_table_in_a_letter_is_no_printout():
    assert read([*letter(), *listing(1, rows=8).readings(), *letter()]) == {}


def test_a_heading_that_is_repeated_on_the_next_page_does_not_start_another_record():
    report, current = Report(1), []

    def head():
        report.header(JOBS)
        if current:
            report.y += report.pitch
            report.put(LEFT, f"{current[0]} (continued)", bold=True)

    report.page_header = head
    for station in ("North Quay", "Old Town", "Riverside", "Hill Farm"):
        current.clear()
        report.down(2, keep=2)
        report.put(LEFT, station, bold=True)
        current.append(station)
        report.records.append(("", {"Heading": station}))
        for _ in range(25):
            report.row(JOBS, station)
    assert as_listed(read(report.readings())) == report.records


def test_rows_after_a_failed_page_are_not_given_to_the_heading_before_it():
    report = grouped(1, groups=40)
    pages = list(report.readings())
    found = read([*pages[:2], Reading("failed", Frame(0, 0)), *pages[3:]])
    early = {record.id for number in (1, 2) for record in found[number].records}
    assert found[2].breaks_off
    assert found[4].records and not any(record.parent in early for record in found[4].records)


def test_a_user_can_say_which_line_starts_a_record():
    report = Report(1)
    for _ in range(14):
        report.down(1, keep=6)
        report.pairs([{"Clerk": "person", "Entered": "date"}, {"Case Number": "id", "Status": "outcome"}], gap=1)
    settings = Settings.model_validate({"records": {"starts_at": "case number"}})
    firsts = [
        [next(iter(values)) for _, values in as_listed(read(report.readings(), each))] for each in (None, settings)
    ]
    assert set(firsts[0]) == {"Clerk"}
    assert set(firsts[1][1:]) == {"Case Number"}


def test_text_that_fits_no_column_is_kept_with_its_record():
    report = Report(1)
    report.page_header = lambda: report.header(CLAIMS)
    remark = "This claim was reopened after the hearing, and the sum is to be paid in two parts by the end of the year"
    for at in range(60):
        report.row(CLAIMS)
        if at == 3:
            report.down()
            report.put(LEFT, remark)
            report.records[-1][1]["Other text"] = remark
    assert as_listed(read(report.readings())) == report.records


def test_a_table_on_a_page_with_no_header_is_given_the_header_of_the_first():
    pages = read(listing(1, names=CHARGES, every_page=False).readings())
    (table,) = pages[2].tables
    assert [cell.text for cell in table.cells if not cell.row] == list(CHARGES)


def test_the_pages_header_stays_in_force_after_inner_rows_at_the_top_of_a_page():
    report = Report(1)
    report.page_header = lambda: report.header(JOBS)
    for _ in range(12):
        employee = report.row(JOBS)["Employee"]
        if len(report.pages) == 1 and report.y > 300:
            report.down(60)
            report.put(LEFT + 300, "Carried over")
        report.down(keep=1)
        report.header(CHARGES, LEFT + 45)
        for _ in range(2):
            report.row(CHARGES, employee, LEFT + 45)
    assert [parent for parent, _ in as_listed(read(report.readings()))] == [parent for parent, _ in report.records]


def test_the_rows_of_a_summary_are_not_taken_for_records():
    report = listing(1, names=JOBS)
    for line in (["Month", "Hired", "Left", "Promoted", "Retired"], ["1/2020", "12", "3/4", "8", "1"]):
        report.down(2 if line[0] == "Month" else 1, keep=2)
        for x, text in zip((LEFT, 170, 215, 290, 345), line, strict=True):
            report.put(x, text)
    assert as_listed(read(report.readings())) == report.records
