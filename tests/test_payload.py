import numpy as np

from unbinder.geometry import Box, Frame
from unbinder.payload import decode, encode, key_of
from unbinder.records.reading import Reading, Word


def test_a_result_with_numpy_scalars_is_stored_as_plain_values():
    word = Word("tide", Box(1, 2, 3, 4), size=np.float64(9.5), bold=np.True_, line=np.int64(3))
    reading = Reading("ok", Frame(612, 792), (word,))
    assert decode(Reading, encode(reading)) == reading


def test_a_key_depends_on_values_and_not_on_the_order_of_names():
    assert key_of({"a": 1, "b": 2}) == key_of({"b": 2, "a": 1}) != key_of({"a": 2, "b": 1})
