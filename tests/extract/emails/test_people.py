from collections import Counter

import pytest

from unbinder.extract.emails.parties import read_sender
from unbinder.extract.emails.people import find_people


def people(*spellings, scanned=True):
    counts = Counter(map(read_sender, spellings))
    return find_people(counts, set() if scanned else set(counts), {})


@pytest.mark.parametrize(
    "spellings",
    [
        ("Reed, Ann B", "Ann Reed", "Dr. Ann B. Reed (Works)", "REED, ANN", "Reed. Ann B"),
        ("Reed, Ann <ar@town.example>", "ar@town.example", "Annie Reed <AR@town.example>", "Ann <ar@town.example>"),
        ("Mills, Beryl D", "Milis, Bery! D", "Mills, Bervl D"),
        ("A <ar@longtown.example>", "A <ar@longtovvn.example>"),
    ],
)
def test_spellings_of_one_person_are_joined(spellings):
    assert len(people(*spellings)) == 1


@pytest.mark.parametrize(
    "spellings",
    [
        ("Reed, Ann", "Reed, Tom", "Reed", "Mr. Reed", "A. Reed"),
        ("Reed <a@x.example>", "Reed <b@x.example>", "Reed"),
        ("Mr. Reed <a@x.example>", "Mr. Reed <b@x.example>"),
        ("Reed, Ann B", "Reed, Ann C", "Reed, Ann"),
        ("Tim Reed", "Jim Reed", "Tim Reed, Jr."),
        ("Ann Reed <list@x.example>", "Tom Hale <list@x.example>", "list@x.example"),
        ("reedi@town.example", "reedl@town.example"),
    ],
)
def test_those_who_may_differ_are_kept_apart_under_different_names(spellings):
    assert len({person.name for person in people(*spellings)}) == len(spellings)


def test_only_what_ocr_read_is_mended():
    spellings = ("Lila Hale", "Lila Hale", "Lita Hale")
    assert [each.mended.name for each in people(*spellings)[0].spellings] == ["Lila Hale"] * 2
    assert len(people(*spellings, scanned=False)) == 2
