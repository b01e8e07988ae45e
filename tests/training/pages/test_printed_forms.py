from random import Random

import pytest

from unbinder.predict.pages.doubt import with_doubts
from unbinder.predict.pages.model import Calibration, ModelInfo
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId, PageVerdict
from unbinder.records.labels import PageLabel
from unbinder_training.pages.printed_forms import printed_forms

VOCABULARY = ["".join(Random(seed).choices("abcdefghij", k=6)) for seed in range(300)]


def wording(seed, words):
    return Random(seed).choices(VOCABULARY, k=words)


def filling(seed, title="mooring permit", questions="permit", small_print="usual", misread=0.05):
    """Three quarters of it are the letterhead and small print that all of the agency's forms have."""
    random = Random(seed)
    printed = [*wording(small_print, 40), *wording("privacy", 200), *wording(questions, 80)]
    words = [word[::-1] if random.random() < misread else word for word in printed] + wording(seed, 20)
    return PageCues(" ".join(words), head=f"Harbour Board {title}", title=title, readable=True)


def forms(permits):
    pages = [*map(filling, range(40)), *(filling(seed, "cargo return", "cargo") for seed in range(40, 44))]
    kinds = ["permit"] * permits + [None] * (40 - permits) + ["return"] * 4
    return printed_forms(pages, [kind and PageLabel(None, kind, True) for kind in kinds])


@pytest.mark.parametrize("labelled", [4, 30])
def test_a_form_with_the_same_letterhead_and_other_questions_is_a_relative(labelled):
    form = forms(labelled)["permit"]
    assert not any(form.is_relative(filling(seed, misread=0.12)) for seed in range(100, 130))
    assert all(form.is_relative(filling(seed, "pilot licence", "licence")) for seed in range(100, 130))


def test_a_few_labels_leave_room_for_another_version_with_the_same_title():
    assert not forms(4)["permit"].is_relative(filling(100, small_print="revised", questions="reworded"))


def test_a_type_of_many_layouts_is_not_held_to_any_wording():
    letters = [PageCues(" ".join(wording(seed, 200)), readable=True) for seed in range(20)]
    assert printed_forms(letters, [PageLabel(None, "letter", True)] * 20) == {}


def test_doubtful_documents_and_other_forms_are_unknown_unless_a_person_typed_them():
    relative = filling(1, "pilot licence", "licence")
    cues, confidences = [filling(1), filling(2), relative, relative], [0.9, 0.4, 0.9, 1.0]
    pages = [PageId("f", number) for number in range(4)]
    verdicts = [
        PageVerdict("permit", "permit", c, True, 1, page.docid) for page, c in zip(pages, confidences, strict=True)
    ]
    info = ModelInfo(("permit",), (), Calibration(), least_confidence=0.55, forms=forms(30))
    judged = list(with_doubts(pages, verdicts, {pages[3]}, lambda page: cues[page.number], info))
    assert [each.page_type for each in judged] == ["permit", "unknown", "unknown", "permit"]
    assert {each.nearest_type for each in judged} == {"permit"}
