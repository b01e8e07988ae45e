"""What a printout withholds is not blank, and what it says of itself is set against what was read."""

from dataclasses import replace

import pytest
from printout_pages import CLAIMS, JOBS, LEFT, Report, as_listed, grouped, listing, read

from unbinder.geometry import enclose
from unbinder.records.cues import PageCues
from unbinder.records.reading import REDACTED, Redaction, Word


def withheld(reading, *texts):
    """The page with one redaction over the words that read so, and all between them."""
    box = enclose(next(word.box for word in reading.words if word.text == text) for text in texts)
    words = (*(word for word in reading.words if not box.holds_centre(word.box)), Word(REDACTED, box))
    return replace(reading, words=words, redactions=(Redaction(box, "black"),))


def checks(pages):
    return [check for page in pages.values() for check in page.checks]


def states(record):
    return {value.name: value.state for value in record.values}


def test_a_redaction_over_several_cells_or_rows_withholds_each():
    report = listing(1, names=JOBS)
    first, *rest = report.readings()
    rows = [values for _, values in report.records]
    found = read([withheld(first, rows[2]["Badge No"], rows[4]["Date Hired"]), *rest])[1].records
    assert [states(record)["Badge No"] for record in found[1:6]] == ["present", *["redacted"] * 3, "present"]
    assert {states(record)["Date Hired"] for record in found[2:5]} == {"redacted"}


def test_ink_that_was_not_read_is_not_a_blank():
    report = listing(1, names=JOBS)
    first, *rest = report.readings()
    lost = next(word for word in first.words if word.text == report.records[1][1]["Badge No"])
    first = replace(first, words=tuple(word for word in first.words if word is not lost), unread=(lost.box,))
    assert states(read([first, *rest])[1].records[1])["Badge No"] == "unreadable"


def test_a_value_that_was_read_in_part_is_unreadable():
    report = listing(1, names=JOBS)
    first, *rest = report.readings()
    whole = next(word for word in first.words if word.text == report.records[1][1]["Badge No"])
    part = replace(whole, text=whole.text[:2], box=whole.box._replace(x1=whole.box.cx))
    words = tuple(part if word is whole else word for word in first.words)
    first = replace(first, words=words, unread=(whole.box._replace(x0=whole.box.cx),))
    assert states(read([first, *rest])[1].records[1])["Badge No"] == "unreadable"


@pytest.mark.parametrize("fault", ["misread", "withheld"])
def test_each_total_is_checked_against_its_rows(fault):
    report = grouped(1, names=CLAIMS, totals=True)
    first, *rest = report.readings()
    amount = report.records[1][1]["Amount Paid"]
    misread = tuple(replace(word, text="9" + amount) if word.text == amount else word for word in first.words)
    first = withheld(first, amount) if fault == "withheld" else replace(first, words=misread)
    results = [check.result for check in checks(read([first, *rest]))]
    assert results == ["unknown" if fault == "withheld" else "differs", *["agrees"] * 15]


@pytest.mark.parametrize(("printed", "result"), [(90, "agrees"), (91, "differs")])
def test_a_printed_count_is_checked(printed, result):
    report = listing(1, names=JOBS)
    report.down(2)
    report.put(LEFT, f"Total employees: {printed}")
    (check,) = checks(read(report.readings()))
    assert (check.what, check.found, check.result) == ("count", "90", result)


def test_records_that_are_numbered_n_of_m_are_counted():
    report = Report(1)
    for number in (number for number in range(1, 31) if number != 7):
        report.pairs([{"Case Number": "id", "Status": "outcome"}, {"Reported By": "person"}])
        report.put(LEFT + 230, "Entry:")
        report.put(LEFT + 315, f"{number} of 30")
    (check,) = checks(read(report.readings()))
    assert (check.printed, check.found, check.result) == ("30", "29", "differs")


def test_a_page_that_the_numbering_skips_breaks_off_the_records_and_is_reported():
    pages = list(grouped(1, groups=40).readings())
    numbers = [number for number in range(1, len(pages) + 1) if number != 3]
    cues = [PageCues(number=number, total=len(pages)) for number in numbers]
    found = read([pages[number - 1] for number in numbers], cues=lambda page: cues[page.number - 1])
    assert [number for number, page in found.items() if page.breaks_off] == [2]
    assert [(check.what, check.result) for check in checks(found)] == [("pages", "differs")]


@pytest.mark.parametrize("seed", [1, 4])
def test_the_rows_under_a_withheld_heading_are_not_given_to_the_heading_before(seed):
    report = grouped(seed)
    first, *rest = report.readings()
    name = [values["Heading"] for parent, values in report.records if not parent][2]
    at = next(at for at, word in enumerate(first.words) if word.text == name.split()[0])
    box = enclose(word.box for word in first.words[at : at + 2])
    first = replace(first, words=(*first.words[:at], Word(REDACTED, box), *first.words[at + 2 :]))
    parents = [parent for parent, _ in as_listed(read([first, *rest]))]
    assert parents == [REDACTED if parent == name else parent for parent, _ in report.records]


def test_a_line_that_is_in_no_record_is_reported():
    report = listing(1, names=JOBS)
    report.down(4)
    report.put(LEFT + 200, "Reserve officers are listed elsewhere")
    assert [(check.what, check.printed) for check in checks(read(report.readings()))] == [
        ("line", "Reserve officers are listed elsewhere")
    ]


@pytest.mark.parametrize("name", ["Records", "Total Recall", "Count Olaf"])
def test_a_row_is_no_total_for_a_word_in_it(name):
    report = listing(1, names={"Unit": "person", "Code": "id", "Opened": "date"})
    printed = report.records[5][1]["Unit"]
    report.pages[0] = [(x, y, name if text == printed else text, *font) for x, y, text, *font in report.pages[0]]
    report.records[5][1]["Unit"] = name
    assert as_listed(read(report.readings())) == report.records
