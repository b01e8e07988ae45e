import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.export.respelling import normalised_cell, respelt


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2020-06-09", "6/9/2020"),
        ("06/09/20", "6/9/2020"),
        ("2020-06-09", "9 Jun 2020"),
        ("June 9, 2020", "09-Jun-20"),
        ("2020-06-09", "43991"),
        ("3-4", "4-Mar"),
        ("$1,200.50", "1200,5"),
        ("27800.0", "27\u00a0800,0"),
        ("140020105123", "1.4002E+11"),
        ("4000123412341234", "4000123412341230"),
    ],
)
def test_a_spreadsheets_own_spelling_is_no_edit(old, new):
    assert respelt(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("06/09/20", "09/06/20"),
        ("2020-06-09", "6 Sep 2020"),
        ("2020-06-09", "43992"),
        ("2049-06-09", "1949-06-09"),
        ("1200.5", "1200.6"),
        ("27 800", "27800"),
        ("4000123412341234", "4000123412341235"),
        ("mill lane", "Mill Lane"),
    ],
)
def test_a_small_correction_is_an_edit(old, new):
    assert not respelt(old, new)


@given(st.dates(), st.sampled_from(["%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%B %d, %y"]))
def test_every_spelling_of_a_date_has_one_normal_form(day, spelling):
    assert normalised_cell(day.strftime(spelling)) == normalised_cell(day.isoformat())
    assert respelt(day.isoformat(), day.strftime(spelling))
