from dataclasses import replace
from typing import get_args

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from labelled_pages import FILLER, Draft
from tokenizers import Tokenizer, models

from unbinder.predict.regions.layoutlm import Encoder, NetworkScorer
from unbinder.predict.regions.patterns import Patterns
from unbinder.predict.regions.units import Level, cut_page

LINES = st.lists(st.tuples(st.integers(-50, 700), st.integers(-50, 900), st.integers(1, 6)), min_size=1, max_size=25)
TOKENIZER = Tokenizer(models.WordLevel({t: n for n, t in enumerate(["[UNK]", "[CLS]", "[SEP]", *FILLER])}, "[UNK]"))


def scattered(lines):
    draft = Draft()
    for x, y, count in lines:
        draft.write(x, y, " ".join(FILLER[count : 2 * count]))
    return draft


@given(LINES, st.sampled_from(get_args(Level)))
def test_every_word_is_in_exactly_one_unit(lines, level):
    draft = scattered(lines)
    units = cut_page(draft.page, level).units
    assert sorted(word for unit in units for word in unit.words) == list(range(len(draft.words)))


def test_segments_are_the_same_whether_or_not_the_ocr_line_crosses_a_gap():
    joined, apart = Draft(), Draft()
    joined.write(60, 101, "home town:")
    joined.write(300, 100, "amber", same_line=True)
    apart.write(300, 100, "amber")
    apart.write(60, 101, "home town:")
    for draft in (joined, apart):
        assert [unit.text for unit in cut_page(draft.page, "segments").units] == ["home town:", "amber"]


def test_a_redaction_stays_in_its_place_in_the_line():
    draft = Draft()
    draft.write(60, 100, "signed [REDACTED] today")
    draft.words[1] = replace(draft.words[1], line=-1)
    assert [unit.text for unit in cut_page(draft.page, "source-lines").units] == ["signed [REDACTED] today"]


def test_a_regex_is_seen_from_the_lines_around_it_and_the_documents_edges_are_flagged():
    windows = Patterns({"total": r"(?i)^total"}).windows(["Pens 3", "TOTAL 3", "Signed"])
    assert windows == [["<edge>@-1", "total@+1"], ["total@+0"], ["total@-1", "<edge>@+1"]]


@given(LINES, st.integers(16, 64))
def test_the_last_word_of_a_long_page_counts_like_the_first(lines, length):
    page = cut_page(scattered(lines).page, "words")

    def own_id(inputs):
        assert inputs["ids"].shape[1] <= length
        assert 0 <= inputs["boxes"].min() <= inputs["boxes"].max() <= 1000
        return [inputs["ids"][..., None].astype(float)]

    scores = NetworkScorer(Encoder(TOKENIZER, Patterns(), {}, length), own_id).emissions([page])
    assert np.allclose(scores[:, 0], [TOKENIZER.token_to_id(unit.text) for unit in page.units])
