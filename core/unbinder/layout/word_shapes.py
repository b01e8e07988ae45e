"""What a word's shape says of the way it runs."""

from unbinder.records.reading import Word

TELLING_LENGTH = 4
"""A word of fewer letters can be taller than it is wide."""
TALL_ASPECT = 1.1


def is_telling(word: Word) -> bool:
    """Whether the word is long enough for its shape to show which way it runs."""
    return len(word.text) >= TELLING_LENGTH and not word.redacted


def is_tall(word: Word) -> bool:
    x0, y0, x1, y1 = word.box
    return y1 - y0 > TALL_ASPECT * (x1 - x0)


def is_sideways_word(word: Word) -> bool:
    return is_tall(word) and is_telling(word)
