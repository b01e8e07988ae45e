import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.config import Settings
from unbinder.config.dataset import ColumnSettings, Conventions
from unbinder.errors import UnbinderError
from unbinder.extract.dataset.columns import clean_column
from unbinder.extract.dataset.values import dates_in, numbers_in
from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.fields import Field


def cleaned(*fields, **settings):
    column = ColumnSettings(**{"fields": ["Name"]} | settings)
    made = [Field(PageId("f", 1), *(*field, "present")[:3], Box(0, 0, 1, 1)) for field in fields]
    shown = clean_column(made, column, column).shown
    return shown.value, shown.raw, shown.state, shown.flag


@pytest.mark.parametrize(
    ("raw", "settings", "value", "flag"),
    [
        ("05/09/2017", {"type": "date"}, None, "ambiguous"),
        ("05/09/2017", {"type": "date", "dates": "day-first"}, "2017-09-05", ""),
        ("05/19/2017 10:30 PM", {"type": "date"}, "2017-05-19", ""),
        ("Monday, March 3rd, 2014", {"type": "date"}, "2014-03-03", ""),
        ("05/31/20", {"type": "date"}, None, "ambiguous"),
        ("05/31/20", {"type": "date", "earliest_year": 1950}, "2020-05-31", ""),
        ("1O/25/2020", {"type": "date"}, None, "invalid"),
        ("May 2020", {"type": "date"}, None, "invalid"),
        ("31/02/2020", {"type": "date"}, None, "invalid"),
        ("($1,234)", {"type": "money"}, -1234, ""),
        ("1.234,50 EUR", {"type": "money"}, 1234.5, ""),
        ("1,234", {"type": "number"}, None, "ambiguous"),
        ("1,234", {"type": "number", "decimal": "point"}, 1234, ""),
        ("about 12", {"type": "number"}, None, "invalid"),
        ("HARBOR.", {"type": "category", "categories": {"harbour": "Harbor"}}, "harbour", ""),
        ("Uptown", {"type": "category", "categories": ["harbour"]}, None, "invalid"),
    ],
)
def test_values_are_typed_or_flagged_and_keep_their_raw_text(raw, settings, value, flag):
    assert cleaned(("Name", raw), **settings) == (value, raw, "present", flag)


def test_names_from_several_layouts_reach_one_column():
    assert cleaned(("Case no.", "", "blank"), ("3. REPORT #", "7"), fields=["Case no", "Report No:"])[0] == "7"
    assert cleaned(("Other", "7")) == (None, "", "missing", "")


def test_a_withheld_value_is_not_replaced_by_one_under_a_later_name():
    fields = ("Name", "[REDACTED]", "redacted"), ("Alias", "Heron")
    assert cleaned(*fields, fields=["Name", "Alias"]) == (None, "[REDACTED]", "redacted", "")


def test_repeats_that_disagree_are_flagged_unless_one_is_chosen():
    fields = ("Name", "2020-01-02"), ("Name", "2 Jan 2020"), ("Name", "2020-01-03")
    assert cleaned(*fields[:2], type="date")[0] == "2020-01-02"
    assert cleaned(*fields, type="date")[::3] == (None, "conflict")
    assert cleaned(*fields, type="date", repeated="last")[0] == "2020-01-03"


def test_numbers_that_differ_only_in_sign_or_point_conflict():
    assert cleaned(("Name", "1.5"), ("Name", "-1.5"), type="number")[3] == "conflict"


@given(st.dates().filter(lambda date: date.year > 999), st.sampled_from(["%d/%m/%Y", "%m-%d-%Y", "%B %d, %Y", "%F"]))
def test_the_true_date_is_always_among_the_readings(date, spelling):
    assert date.isoformat() in dates_in(date.strftime(spelling), Conventions())


@given(st.text("0123456789/-.,:$e() MayT²", max_size=14))
def test_no_text_breaks_the_readers(text):
    assert len(dates_in(text, Conventions())) <= 4 and len(numbers_in(text, Conventions())) <= 2


@pytest.mark.parametrize(
    ("dataset", "told"),
    [
        ("columns: {type: {fields: Type}}", "two columns named type"),
        ("columns: {a: {fields: A, type: category, categories: [yes, no]}}", "put the word in quotes"),
        ("calculated: {a: 'column(\"Age\") <'}", r"calculated\.a\.rule.*expected a number"),
        ("calculated: {a: b, b: a}", "listed above it"),
        ("calculated: {a: age < 18}", "not under `columns`"),
        ("columns: {d: {fields: D, type: date}}, calculated: {a: d < 2020}", "date column is compared with number"),
    ],
)
def test_a_faulty_schema_is_refused_with_its_file_and_cause(tmp_path, dataset, told):
    (path := tmp_path / "unbinder.yaml").write_text(f"dataset: {{{dataset}}}")
    with pytest.raises(UnbinderError, match=f"unbinder.yaml.*{told}"):
        Settings.from_yaml(path)
