from drawing import saved, typed

from unbinder.export.gaps import find_gaps
from unbinder.workspace import Workspace
from unbinder_serving import api


def stamped(*numbers):
    pdf = typed(*(f"Notes on sailing {chr(97 + at)}" for at in range(len(numbers))))
    for page, number in zip(pdf, numbers, strict=True):
        if number:
            page.insert_text((480, 770), f"HARB{number:06}", fontsize=9)
    return pdf


def gaps(folder, *pdfs):
    with Workspace(folder / "ws") as ws:
        api.run(ws, [saved(pdf, folder / f"{at}.pdf") for at, pdf in enumerate(pdfs)], workers=1)
        assert ("Gaps in the numbering" in api.report(ws).read_text()) == any(find_gaps(ws))
        return [(gap.file, gap.page, gap.missing, gap.description) for gap in find_gaps(ws)]


def test_a_gap_is_reported_only_where_no_file_holds_the_numbers(tmp_path):
    assert gaps(tmp_path, stamped(1, 2, 5, 6, 10, 11), stamped(3, 4)) == [
        ("0.pdf", 4, 3, "nothing between HARB000006 and HARB000010")
    ]


def test_a_page_whose_stamp_was_not_read_is_not_missing(tmp_path):
    assert gaps(tmp_path, stamped(1, 2, None, 4, 5)) == []


def test_a_document_shorter_than_it_announces_is_reported(tmp_path):
    pdf = typed("Minutes\nPage 1 of 27", "Minutes\nPage 2 of 27", "Receipt\nPage 1 of 1")
    assert gaps(tmp_path, pdf) == [("0.pdf", 1, 25, '"Page 1 of 27" in a document of 2')]
