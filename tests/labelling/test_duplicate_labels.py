import csv
import textwrap
from random import Random

import pytest
from drawing import saved, typed
from hypothesis import given
from hypothesis import strategies as st

from unbinder.errors import UnbinderError
from unbinder.predict.duplicates.corrections import corrected_groups
from unbinder.records.documents import PageId
from unbinder.records.labels import DuplicateLabel
from unbinder.workspace import Workspace
from unbinder_serving import api

STEMS = ("ferry", "pilot", "cargo", "crane", "tide", "rope", "clerk", "quay", "lamp", "deck")
WORDS = [one + other for one in STEMS for other in STEMS]
HEADER = "file,page,copy_of_file,copy_of_page\n"


@pytest.fixture
def ws(tmp_path):
    """`b` and `c` are found to be copies of `a`, and `d` is another memo."""
    for name, seed in {"a": 1, "b": 1, "c": 1, "d": 2}.items():
        body = textwrap.fill(" ".join(Random(seed).sample(WORDS, k=60)), 60)
        pdf = typed(f"MEMORANDUM\nPage 1 of 1\n{body}")
        pdf.set_metadata({"title": name})  # so that no two files have the same bytes
        saved(pdf, tmp_path / "in" / f"{name}.pdf")
    with Workspace(tmp_path / "ws") as ws:
        api.run(ws, [tmp_path / "in"], workers=1)
        yield ws


def documents(ws):
    api.export(ws, "csv", ws.root / "out")
    with (ws.root / "out/documents.csv").open(newline="") as file:
        return {row["file"][0]: row for row in csv.DictReader(file)}


def originals(ws):
    rows = documents(ws)
    names = {row["docid"]: name for name, row in rows.items()}
    return {name: names[row["duplicate_of"]] for name, row in rows.items() if row["duplicate_of"]}


def imported(ws, rows):
    (sheet := ws.root / "sheet.csv").write_text(HEADER + rows)
    return api.import_labels(ws, sheet, "test")


def import_rows(ws, rows):
    with (ws.root / "edited.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return api.import_labels(ws, ws.root / "edited.csv")


def test_a_sheet_parts_and_joins_copies_until_its_labels_are_withdrawn(ws, tmp_path):
    assert originals(ws) == {"b": "a", "c": "a"}
    assert imported(ws, "b.pdf,1,None,\nc.pdf,1,,\nd.pdf,1,c.pdf,1") == (2, 2)
    assert originals(ws) == {"c": "a", "d": "a"}
    assert api.export_labels(ws, tmp_path / "labels") == {"duplicates": 2}
    assert api.import_labels(ws, tmp_path / "labels/duplicates.csv") == (2, 0)
    ws.labels.add([], "test", withdraw=ws.labels.of_kind(DuplicateLabel))
    assert originals(ws) == {"b": "a", "c": "a"}


def test_only_the_edited_cells_of_an_export_become_labels(ws):
    rows = documents(ws)
    rows["b"]["duplicate_of"], rows["d"]["duplicate_of"] = "", rows["b"]["docid"]
    assert import_rows(ws, list(rows.values())) == (2, 2)
    assert originals(ws) == {"c": "a", "d": "b"}


def test_an_edit_is_taken_back_in_a_new_export_and_not_by_an_old_one(ws):
    old = documents(ws)
    imported(ws, "d.pdf,1,a.pdf,1")
    new = documents(ws)
    assert [row["corrected_columns"] for row in new.values()] == ["", "", "", "duplicate_of"]
    assert import_rows(ws, list(old.values())) == (0, 0)
    assert import_rows(ws, [new["d"] | {"duplicate_of": ""}]) == (1, 1)
    assert originals(ws) == {"b": "a", "c": "a"}


def test_a_label_whose_original_is_forgotten_no_longer_applies_and_is_a_doubt_until_it_is_answered(ws):
    imported(ws, "b.pdf,1,d.pdf,1")
    assert originals(ws) == {"b": "d", "c": "a"}
    api.forget(ws, ["d.pdf"])
    assert originals(ws) == {"b": "a", "c": "a"}
    doubts = ws.root / "doubts.csv"
    assert api.write_value_queue(ws, doubts) == (0, 1)
    (row,) = csv.DictReader(doubts.read_text().splitlines())
    assert (row["file"], row["column"], row["candidate"]) == ("b.pdf", "duplicate_of", documents(ws)["a"]["docid"])
    assert import_rows(ws, [row | {"value": "none"}]) == (1, 1)
    assert api.write_value_queue(ws, doubts) == (0, 0)
    assert originals(ws) == {"c": "a"}


def test_a_row_that_cannot_be_meant_is_refused(ws):
    for rows, cause in {
        "b.pdf,1,b.pdf,1": "a copy of itself",
        "b.pdf,1,a.pdf,": "copy_of_page is ''",
        "b.pdf,1,none,\nb.pdf,1,d.pdf,1": "row 2 says something else",
    }.items():
        with pytest.raises(UnbinderError, match=cause):
            imported(ws, rows)


PAGES = [PageId("f", number) for number in range(1, 7)]
PLACE = {page: page.number for page in PAGES}


def test_calling_the_earliest_a_copy_of_a_later_one_makes_that_the_first():
    a, b, c = PAGES[:3]
    assert corrected_groups([{a, b, c}], {a: c}, PLACE) == ((c, a, b),)


@given(st.dictionaries(st.sampled_from(PAGES), st.none() | st.sampled_from(PAGES)))
def test_every_label_holds_and_no_document_is_in_two_groups(labelled):
    groups = corrected_groups([PAGES[:3], PAGES[3:5]], labelled, PLACE)
    first_copy = {page: group[0] for group in groups for page in group}
    assert len(first_copy) == sum(map(len, groups))
    for page, original in labelled.items():
        assert first_copy.get(page, page) == (first_copy.get(original, original) if original else page)
