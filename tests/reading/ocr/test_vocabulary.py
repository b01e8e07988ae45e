"""What the word list and the page's own words may change, and what they may not."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.geometry import Box
from unbinder.reading.ocr.calibration import Calibration
from unbinder.reading.ocr.engine import OcrWord
from unbinder.reading.ocr.second_reading import Rereading, find_doubts, likelier_reading
from unbinder.reading.ocr.steps import Steps
from unbinder.reading.ocr.tessdata import find_tessdata
from unbinder.reading.ocr.traineddata import read_language_data
from unbinder.reading.ocr.vocabulary import Vocabulary

WORDS = read_language_data(find_tessdata(["eng"], None) / "eng.traineddata").words
CHARACTERS = ["", *map(chr, range(32, 127))]


def seen(text, rivals=None, x=0, engine="tesseract-onnx"):
    """A word as a network saw it. `rivals` gives the runner-up at some places, with its score."""
    codes, scores = [], []
    for at, character in enumerate(text):
        rival, chance = (rivals or {}).get(at, ("", 0.0))
        codes += [(CHARACTERS.index(character), CHARACTERS.index(rival)), (0, 0)]
        scores += [(1 - chance, chance), (1, 0)]
    steps = Steps(np.array(codes, np.int16), np.array(scores, np.float32), CHARACTERS)
    least = float(steps.scores[:, 0].min())
    return OcrWord(text, Box(x, 0, x + 10 * len(text), 14), least, engine=engine, score=least, steps=steps)


def line_of(*texts, gaps=()):
    words, x = [], 0
    for at, text in enumerate(texts):
        words.append(seen(text, x=x))
        x = words[-1].box.x1 + (gaps[at] if at < len(gaps) else 10)
    return words


def texts(words):
    return [word.text for word in words]


@given(st.text("abc", min_size=1, max_size=8))
def test_a_network_with_no_doubt_gives_one_spelling(text):
    assert seen(text).steps.spellings(lambda _: True) == {text: 1}


@pytest.mark.parametrize(
    ("text", "rivals", "spelling"),
    [
        ("ooffee,", {0: ("c", 0.1)}, "coffee,"),
        ("ourrenoy", {0: ("c", 0.2), 6: ("c", 0.2)}, "currency"),
        ("me8sages", {2: ("s", 0.3)}, "messages"),
    ],
)
def test_a_word_in_small_letters_takes_a_listed_spelling_that_the_network_also_saw(text, rivals, spelling):
    assert Vocabulary(WORDS).respelt(seen(text, rivals)).text == spelling


@pytest.mark.parametrize(
    ("text", "rivals"),
    [
        ("ooffee", {}),
        ("Smyth", {2: ("i", 0.45)}),
        ("BRAWNE", {2: ("O", 0.45)}),
        ("jbrowne@harbour.example", {6: ("s", 0.45)}),
        ("1100", {0: ("l", 0.45)}),
    ],
)
def test_names_addresses_numbers_and_sure_misspellings_stay_as_read(text, rivals):
    vocabulary = Vocabulary(WORDS, [line_of("Smith", "Smith", "coffee")])
    assert vocabulary.respelt(seen(text, rivals)).text == text


def test_a_page_in_another_language_is_not_respelt():
    vocabulary = Vocabulary(WORDS, [line_of("vecina", "llegaron", "salieron", "tomaron", "fotografias", "agentes")])
    assert vocabulary.foreign
    assert vocabulary.respelt(seen("informe", {6: ("s", 0.4)})).text == "informe"


def test_a_narrow_gap_does_not_part_a_word_but_a_full_one_does():
    vocabulary = Vocabulary(WORDS)
    assert texts(vocabulary.respaced(line_of("we", "se", "parated", "the", "two", gaps=(10, 4)))) == [
        *("we", "separated", "the", "two")
    ]
    assert len(vocabulary.respaced(line_of("we", "saw", "the", "rapist", "go"))) == 5


def test_a_comma_parts_words_but_not_numbers():
    assert texts(Vocabulary(WORDS).respaced(line_of("funeral,it", "1,250"))) == ["funeral,", "it", "1,250"]


def test_an_unlisted_word_is_doubted_however_sure_the_network_is():
    line = line_of("they", "drank", "ooffee", "daily")
    calibration = Calibration.of([line], WORDS)
    assert find_doubts(line, calibration) == [False, False, True, False]
    listed, unlisted = calibration.probabilities(line[1:3], line)
    assert unlisted < listed < 1


@pytest.mark.parametrize("rare_first", [True, False])
def test_the_list_does_not_decide_between_a_rare_name_and_a_common_word(rare_first):
    engines = ["tesseract-onnx", "rapidocr"][:: 1 if rare_first else -1]
    rare = replace(seen("Brawne", engine=engines[0]), other_score=-0.4)
    common = replace(seen("Browne", {2: ("a", 0.6)}, engine=engines[1]), text="Brown", other_score=-1.0)
    first, second = ([rare], [common]) if rare_first else ([common], [rare])
    calibration = Calibration.of([line_of("Brown", "Brown", "went", "home")], WORDS)
    assert texts(likelier_reading(Rereading(first, slice(0, 1), first, second), calibration)) == ["Brawne"]
