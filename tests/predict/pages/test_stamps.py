import csv

import pytest
from drawing import saved, typed

from unbinder.geometry import Box
from unbinder.predict.pages.stamps import find_stamps
from unbinder.records.stamps import MarginNumber, Stamp
from unbinder.workspace import Workspace
from unbinder.workspace.search import search
from unbinder_serving import api


def stamps(*texts, apart=True):
    pages = [[MarginNumber(Stamp(text, Box(0, 0, 1, 1)), 0.9, 0.95, apart)] if text else [] for text in texts]
    found = find_stamps(pages)
    return [found[at].stamps[0] if at in found else None for at in range(len(texts))]


@pytest.mark.parametrize(
    ("texts", "role"),
    [
        ("AB000101 AB000102 AB000103 AB000340", "page"),
        ("1204 1205 1206", "page"),
        ("D-7001 D-7001 D-7002 D-7003 D-7003", "document"),
        ("K-20-0417 K-20-0417 K-20-0417", "constant"),
        ("88120457", "other"),
    ],
)
def test_a_stamps_role_is_learned_from_how_it_changes(texts, role):
    assert [(each.text, each.role) for each in stamps(*texts.split())] == [(text, role) for text in texts.split()]


@pytest.mark.parametrize(
    ("read", "mended"),
    [
        ("AB000101 AB000162 AB000103", "AB000101 AB000102 AB000103"),
        ("AB000101 A8000102 AB000103", "AB000101 AB000102 AB000103"),
        ("71839986 71829987 71829988", "71829986 71829987 71829988"),
        ("D-70015 D-70015 D-70075 D-70015", "D-70015 D-70015 D-70015 D-70015"),
    ],
)
def test_a_misread_stamp_is_mended_from_its_neighbours(read, mended):
    found = stamps(*read.split())
    assert [each.text for each in found] == mended.split()
    assert [each.read_as or each.text for each in found] == read.split()


@pytest.mark.parametrize(
    "read",
    [
        "AB000101 AB000102 AB000107",
        "D-70015 D-70015 D-70016 D-70017 D-70017",
        "D-70015 D-70015 D-70019 D-70017 D-70017",
    ],
)
def test_a_real_jump_is_not_mended(read):
    assert [each.text for each in stamps(*read.split())] == read.split()


def test_no_stamp_is_made_up_for_a_page_that_shows_none():
    assert stamps("AB000101", "", "AB000103")[1] is None


def test_numbers_that_follow_no_pattern_are_not_stamps():
    assert stamps("40232", "40232", "10017", "", "55120093", apart=False) == [None] * 5


def test_document_numbers_split_a_release_and_reach_tables_and_search(tmp_path):
    numbers = [41, 41, 41, 87, 12, 12, 13, 60, 60]
    pdf = typed(*(f"Message {at} about the ferry" for at in range(len(numbers))))
    for at, (page, number) in enumerate(zip(pdf, numbers, strict=True)):
        page.insert_text((40, 30), f"RELEASED Doc No. C009{number}00 Date: 05/13/2015 Tel 555-867-5309", fontsize=9)
        page.insert_text((480, 770), f"HARB {at + 1:06}", fontsize=9)
    with Workspace(tmp_path / "ws") as ws:
        api.run(ws, [saved(pdf, tmp_path / "release.pdf")], workers=1)
        assert [len(document.pages) for document in ws.documents()] == [3, 1, 2, 1, 2]
        assert search(ws, '"message 3"').hits[0].stamp == "HARB 000004;C0098700"
        api.export(ws, "csv", tmp_path / "out")
    with (tmp_path / "out/pages.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["stamp"] == "HARB 000001;C0094100"
