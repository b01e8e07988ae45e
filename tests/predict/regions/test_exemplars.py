from hypothesis import given, settings
from hypothesis import strategies as st

from unbinder.predict.regions.exemplars import Exemplars

LETTERS = st.text("abc0", max_size=12)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.lists(LETTERS, min_size=1, max_size=4), min_size=1, max_size=4), LETTERS)
def test_a_tag_scores_as_its_closest_line_would_alone(lines, letters):
    alone = [max(Exemplars([[line]]).likeness(letters)[0] for line in own) for own in lines]
    assert Exemplars(lines).likeness(letters).tolist() == alone
    assert all(0 <= score < 1 for score in alone)


def test_a_misread_line_is_closer_than_a_shared_word_and_a_speck_is_like_nothing():
    exemplars = Exemplars([["barometerfallingslowly"], ["o"]])
    misread, word, speck = map(exemplars.likeness, ["barornetarfallingslowly", "slowly", "o"])
    assert misread[0] > 3 * word[0] > 0
    assert not speck.any()
