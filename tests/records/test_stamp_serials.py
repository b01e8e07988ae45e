from unbinder.geometry import Box
from unbinder.records.stamps import Stamp


def test_a_stamp_counts_on_with_its_padding_and_whatever_text_is_around_its_number():
    assert Stamp("{CITY}-0099 {a", Box(0, 0, 1, 1)).advanced_by(2) == "{CITY}-0101 {a"
