import csv
import textwrap
from random import Random

import numpy as np
import pytest
from drawing import saved, scanned, typed

from unbinder.predict.duplicates.sketches import likely_pairs
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.cli.summary import show_summary

WORDS = (
    "harbour ferry pilot anchor cargo winter signal bridge morning letter crane tide rope engine lantern clerk "
    "barrel quay channel mooring ladder whistle timber gangway passenger ticket cabin rudder compass ledger"
)


def memo(seed, witness="Orla Quennell", amount="4417"):
    body = textwrap.fill(" ".join(Random(seed).choices(WORDS.split(), k=70)), 70)
    return f"MEMORANDUM\nPage 1 of 1\nThe witness was {witness} today\nAmount paid {amount}\n{body}"


def redacted(pdf, *texts):
    for page in pdf:
        for box in (box for text in texts for box in page.search_for(text)):
            page.add_redact_annot(box + (0, 1, 0, -1), fill=(0, 0, 0))  # noqa: RUF005
        page.apply_redactions()
    return pdf


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


def add(ws, **pdfs):
    api.run(ws, [saved(pdf, ws.root.parent / f"{name}.pdf") for name, pdf in pdfs.items()], workers=1)


def groups(ws):
    found = api.duplicates(ws).groups
    return [[f"{copy.file[0]}{copy.document.pages[0].number}" for copy in group.copies] for group in found]


def table(ws, name):
    api.export(ws, "csv", ws.root.parent / "out")
    with (ws.root.parent / f"out/{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_copies_are_found_when_stamped_anew_or_rescanned(ws):
    stamped = typed(memo(2))
    stamped[0].insert_text((450, 770), "HARB 000451")
    add(ws, a=typed(memo(1), memo(2), memo(3)), b=stamped)
    add(ws, c=scanned(typed(memo(3)), degrees=1))
    assert groups(ws) == [["a2", "b1"], ["a3", "c1"]]
    documents = table(ws, "documents")
    assert [row["duplicate_of"] for row in documents] == ["", "", "", documents[1]["docid"], documents[2]["docid"]]
    assert "Including copies" in api.report(ws).read_text()


def test_two_fillings_of_one_form_are_not_copies_even_when_one_figure_tells_them_apart(ws):
    add(ws, a=typed(memo(1), memo(1, amount="4418"), memo(1, witness="Ivo Tarn")))
    add(ws, b=scanned(typed(memo(1, amount="4477"))))
    assert groups(ws) == []


def test_what_one_copy_withholds_is_read_from_the_other(ws):
    add(ws, a=redacted(typed(memo(1)), "Orla Quennell"), b=redacted(typed(memo(1)), "4417"))
    (group,) = api.duplicates(ws, differing=True).groups
    assert [[each.text for each in copy.withholds] for copy in group.copies] == [["Orla Quennell"], ["4417"]]
    rows = [(row["file"], row["text"], row["shown_file"]) for row in table(ws, "disclosures")]
    assert rows == [("a.pdf", "Orla Quennell", "b.pdf"), ("b.pdf", "4417", "a.pdf")]
    assert "Quennell" not in api.report(ws).read_text()


def test_a_form_with_its_answers_withheld_is_not_taken_for_either_of_two_fillings(ws):
    add(ws, a=typed(memo(1), memo(1, amount="9063")), b=redacted(typed(memo(1)), "4417"))
    assert groups(ws) == []


def test_the_summary_counts_distinct_documents(ws, capsys):
    add(ws, a=typed(memo(1)), b=redacted(typed(memo(1)), "Orla Quennell"), c=typed(memo(2)))
    show_summary(ws)
    assert "Distinct documents: 2. " in capsys.readouterr().out


def test_slip_sheets_are_not_copies_of_each_other(ws):
    notice = "Page 1 of 1\nThis page is withheld in full under exemption b6"
    add(ws, a=typed(notice), b=typed(notice, size=13))
    assert groups(ws) == []


def test_a_forgotten_copy_leaves_its_group_and_discloses_nothing(ws):
    add(ws, a=typed(memo(1)), b=redacted(typed(memo(1)), "Orla Quennell"))
    assert groups(ws) == [["a1", "b1"]]
    api.forget(ws, ["a.pdf"])
    assert table(ws, "disclosures") == []
    assert [row["duplicate_of"] for row in table(ws, "documents")] == [""]


def test_thousands_of_fillings_of_one_form_give_no_pairs_to_compare():
    random = np.random.default_rng(0)
    printed = random.integers(2**32, size=118, dtype="<u4")
    sketches = [np.append(printed, random.integers(2**32, size=10, dtype="<u4")).tobytes() for _ in range(3000)]
    assert likely_pairs([*sketches, sketches[7]], range(3001)) == {(7, 3000)}
