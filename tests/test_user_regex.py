import pytest

from unbinder.config.layex import LayexSettings
from unbinder.errors import LimitExceeded
from unbinder.predict.regions.patterns import Patterns
from unbinder_serving import api

ENDLESS, TEXT = r"(a|aa)+$", "a" * 60 + "b"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("unbinder.user_regex.SECONDS_PER_TEXT", 0.05)


def test_a_taggers_pattern_cannot_hang_it():
    assert Patterns({"total": "Total"}, 0).windows(["Total due", "total"]) == [["total@+0"], []]
    with pytest.raises(LimitExceeded, match="takes too long"):
        Patterns({"endless": ENDLESS}).windows([TEXT])


def test_a_tables_entity_cannot_hang_it(tmp_path):
    (sheet := tmp_path / "a.csv").write_text(f"Name,Count\n{TEXT},3\n")
    with pytest.raises(LimitExceeded, match="takes too long"):
        list(api.tables(sheet, tmp_path / "out", LayexSettings(entities={"endless": ENDLESS}), ()))
