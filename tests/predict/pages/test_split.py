from dataclasses import replace
from random import Random

import numpy as np
import pytest

from unbinder.predict.pages import split
from unbinder.predict.pages.boundaries import front_signs, prior
from unbinder.predict.pages.model import Calibration, PageScores
from unbinder.predict.pages.numbering import number_signs
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.records.stamps import PageStamps

PAGES = [PageId("f", number) for number in range(1, 3000)]


def starts(cues):
    pages = PAGES[: len(cues)]
    verdicts = split.split_pages(
        pages, lambda kind, page: cues[page.number - 1] if kind is PageCues else None, {}, None
    )
    return [verdict.starts_document for verdict in verdicts]


def numbered(number, total):
    return PageCues("terms", number=number, total=total, words=300, bottom=0.9, readable=True)


def test_unnumbered_pages_within_the_announced_length_carry_on():
    cues = [numbered(1, 4), numbered(2, 4), numbered(0, 0), numbered(0, 0), numbered(1, 1), numbered(1, 2)]
    assert starts(cues) == [True, False, False, False, True, True]


def test_blank_backs_of_sheets_stay_with_their_document():
    cues = [page for number in (1, 2, 1, 2) for page in (numbered(number, 2), PageCues())]
    assert starts(cues) == [True, False, False, False] * 2


@pytest.mark.parametrize(("kinds", "sides"), [(4, 2), (1, 2), (1, 1), (4, 1)])
def test_unnumbered_forms_are_split_by_how_their_layouts_repeat(monkeypatch, kinds, sides):
    monkeypatch.setattr(split, "BLOCK", 100)
    random = Random(0)
    layouts = [" ".join("".join(random.choices("abcdefgh", k=7)) for _ in range(40)) for _ in range(8)]
    forms = [random.randrange(kinds) for _ in range(70)]
    cues = [
        PageCues(layouts[2 * form + side], words=300, bottom=0.9, readable=True)
        for form in forms
        for side in range(sides)
    ]
    assert starts(cues) == [True, False][:sides] * len(forms)


def test_labels_win_over_a_sure_model_even_when_they_disagree_with_each_other():
    scores = PageScores(np.log(np.array([[0.999, 0.001]] * 4)), np.full(4, -5.0), np.array([9, 9, -9, -9.0]))
    said = [("b", None), ("c", False), (None, True), None]
    labels = [each and PageLabel(page, *each) for page, each in zip(PAGES, said, strict=False)]
    verdicts = split.decide_pages(PAGES[:4], scores, ("a", "b"), labels, Calibration())
    assert [(v.page_type, v.starts_document) for v in verdicts] == [
        ("b", True),
        ("c", False),
        ("a", True),
        ("a", False),
    ]


def test_a_speck_read_as_a_figure_does_not_move_a_boundary():
    def speck(figure):
        return replace(numbered(figure, 0), text="", bare=True, scanned=True)

    front, back = (replace(numbered(number, 2), text="", scanned=True) for number in (1, 2))
    assert starts([front, speck(1), front, back, speck(9), back]) == [True, False] * 3
    # Bare figures that count on are page numbers.
    assert starts([speck(1), speck(2), speck(1), speck(2), speck(3)]) == [True, False, True, False, False]


def test_rare_numbers_tie_a_page_to_the_one_before():
    texts = jumbles(60)
    cues = [PageCues(text, words=300, bottom=0.5, readable=True) for text in texts]
    for at in (30, 31):
        cues[at] = replace(cues[at], text=f"{texts[at]} 19-4471 555-0188 3/14/1998")
    assert starts(cues) == [at != 31 for at in range(60)]


def typed(strangeness, front_odds, attachment_odds):
    chances = np.log(np.array([[0.9, 0.1]] * len(strangeness)))
    scores = PageScores(chances, np.array(strangeness), np.array(front_odds), attachment_odds)
    verdicts = split.decide_pages(PAGES[: len(chances)], scores, ("a", "b"), [None] * len(chances), Calibration())
    return "".join(v.page_type[0].upper() if v.starts_document else v.page_type[0] for v in verdicts)


def test_a_long_attachment_stays_in_its_document_unless_it_looks_like_a_start():
    strangeness = [-5, 3, 3, 3, 3, -5, -5]
    assert typed(strangeness, [5, -1, -1, -1, -1, -2, 5], 0) == "AaaaaaA"
    assert typed(strangeness, [5, 4, -1, -1, -1, 5, 5], 0) == "AUuuuAA"


def test_a_strange_page_with_no_signs_goes_the_way_that_the_collection_leans():
    assert [typed([-5, 3, -5], [5, 0, 5], odds) for odds in (1, -1)] == ["AaA", "AUA"]


def test_blank_pages_alone_are_no_document_but_failed_ones_are():
    blank, failed = PageCues(blank=True), PageCues()
    assert starts([blank, blank]) == [False, False]
    assert starts([blank, numbered(1, 1), blank]) == [False, True, False]
    assert starts([blank, failed]) == [True, False]


def test_a_printout_whose_pages_all_have_its_title_and_date_is_one_document():
    head, ends = "Harbour dues by date 3/4/2019", {"dated": 1, "large type": 1, "names its kind": 1}
    cues = [replace(numbered(number, 0), text=head, head=head, ends=ends) for number in range(1, 41)]
    assert starts(cues) == [True] + [False] * 39


def jumbles(count):
    random = Random(0)
    return [" ".join("".join(random.choices("abcdefgh", k=9)) for _ in range(40)) for _ in range(count)]


def test_a_page_of_its_own_kind_is_an_attachment_among_forms_and_a_document_among_other_such_pages():
    first, second, odd, *others = (PageCues(text, words=300, bottom=0.5, readable=True) for text in jumbles(63))
    assert not starts([first, second] * 20 + [odd] + [first, second] * 10)[40]
    assert starts([*others[:40], odd, *others[40:]])[40]


def test_a_mention_of_attachments_in_the_printed_wording_of_a_form_announces_nothing():
    form, *letters = (PageCues(text, ends={"encloses": 1}, readable=True) for text in jumbles(13))
    column = list(prior()).index("may be the enclosure")
    for pages, expected in (([form] * 12, 0), (letters, 1)):
        assert front_signs(pages, [PageStamps()] * 12, pages[0])[5, column] == expected


def test_the_length_that_an_excerpt_announces_does_not_reach_into_the_next_document():
    signs = number_signs([numbered(10, 17), numbered(0, 0), numbered(2, 0)])
    assert not signs["within the announced length"].any()


@pytest.mark.parametrize(("front_odds", "nearest"), [(0.5, "a"), (6, "b")])
def test_an_unknown_document_that_may_well_be_an_attachment_is_nearest_to_the_type_before(front_odds, nearest):
    scores = PageScores(np.log([[0.99, 0.01], [0.4, 0.6]]), np.array([-9, 9]), np.array([9, front_odds]), 0)
    _, verdict = split.decide_pages(PAGES[:2], scores, ("a", "b"), [None, None], Calibration())
    assert (verdict.page_type, verdict.nearest_type) == ("unknown", nearest)
