import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.extract.withholding import pages_withheld


@pytest.mark.parametrize(
    ("text", "pages"),
    [
        ("Pages 14 through 31 withheld in full under exemption (b)(5)", 18),
        ("Pages 114-31 have been withheld", 18),
        ("Pages 3, 5 and 7 to 9 are withheld in their entirety", 5),
        ("Page 12 of 40 Withheld pursuant to exemption (b)(6)", 1),
        ("Bates numbers DOJ-000120 through DOJ-000129 withheld in full", 10),
        ("Pages 1,001 - 1,200 redacted for the following reasons", 200),
        ("12 pages withheld in full", 12),
        ("The next three pages have been removed", 3),
        ("Two (2) pages were denied in full", 2),
        ("DELETED PAGE INFORMATION SHEET Total Deleted Page(s) = 7 Page 4 ~ b6; Page 5 ~ b6", 7),
        ("This page has been withheld in full", 1),
        ("Pages 4 through 9 withheld in part", 0),
        ("Page 3 of 12", 0),
        ("Page 2 Federal income tax withheld 1,200", 0),
        ("See pages 14 through 31 of the report", 0),
        ("This page intentionally left blank", 0),
        ("Pages 31 through 14 withheld", 0),
    ],
)
def test_a_slip_sheet_says_how_many_pages_it_stands_for(text, pages):
    assert pages_withheld(text) == pages


@given(st.lists(st.sampled_from(["pages", "page", "withheld", "through", "-", ",", "of", "0", "7", "1,200", "9" * 30])))
def test_any_words_give_a_count(words):
    assert 0 <= pages_withheld(" ".join(words)) < 1_000_000
