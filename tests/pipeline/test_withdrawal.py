"""A workspace over months: files are replaced, forgotten and given again, and exported in between."""

import csv
import json
import shutil

import pytest
from drawing import saved, typed
from faults.released import unpack_release
from in_process import Recorded, offline, run

from unbinder.errors import UnbinderError
from unbinder.export.formats import export
from unbinder.labelling.label_export import write_label_sheets
from unbinder.labelling.sampling import draw
from unbinder.labelling.sampling.sample_sheets import write_review
from unbinder.pipeline.withdrawal import forget_files, remove_marked_models, restore_files
from unbinder.records.documents import PageId
from unbinder.records.labels import CodeLabel, PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.history import MODELS
from unbinder.workspace.search import search
from unbinder_serving import api

WITNESS = "Statement\nThe witness Quillon saw a grey van leave the quarry at dawn."
SHED = "Search log\nOfficers searched the shed and found two ladders."
FORM = "Permit application\nState your vessel and berth below\nand sign before the warden\nVessel: {}\nBerth: {}"


def add(ws, *paths):
    return run(ws, *paths, encoders=offline).progress.notes


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


def withheld(*pages):
    pdf = typed(*pages)
    for page in pdf:
        for box in page.search_for("Quillon"):
            page.add_redact_annot(box, fill=(0, 0, 0))
        page.apply_redactions()
    return pdf


def holding(folder, word):
    return [path.name for path in folder.rglob("*") if path.is_file() and word.lower() in path.read_bytes().lower()]


def sheet(path, **row):
    path.write_text(",".join(row) + "\n" + ",".join(map(str, row.values())))
    return path


def test_a_replaced_file_leaves_every_count_search_and_export_and_can_come_back(ws, tmp_path):
    first = (path := saved(typed(WITNESS, SHED), tmp_path / "in/records.pdf")).read_bytes()
    add(ws, path.parent)
    for kind in ("csv", "json", "markdown", "hocr", "pdf"):
        export(ws, kind, tmp_path / "out")
    (tmp_path / "out/notes.md").write_text("my own notes")

    assert "has been replaced" in " ".join(add(ws, saved(withheld(WITNESS, SHED), path).parent))
    assert {(file.name.endswith("/records.pdf"), file.status) for file in ws.files} == {
        (True, "replaced"),
        (False, "ok"),
    }
    assert (ws.pages.ledger().pages, search(ws, "Quillon").total) == (2, 0)
    assert sum(len(document.pages) for document in ws.documents()) == 2
    export(ws, "parquet", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").rglob("*.*") if path.suffix != ".parquet"} == {"notes.md"}
    assert not holding(ws.root, b"Quillon")

    path.write_bytes(first)
    add(ws, path.parent)
    assert (ws.pages.ledger().pages, search(ws, "Quillon").total) == (2, 1)


def test_labels_are_carried_to_the_same_pages_and_not_to_another_filling_of_a_form(ws, tmp_path):
    forms = [FORM.format(*filling) for filling in (("Heron", 12), ("Curlew", 31), ("Dunlin", 47))]
    add(ws, path := saved(typed(WITNESS, forms[0], forms[1], SHED), tmp_path / "records.pdf"))
    old = list(ws.page_ids())
    ws.labels.add([PageLabel(page, kind, True) for page, kind in zip(old, "abcd", strict=True)], "first")
    ws.labels.add([CodeLabel(old[0], ("vehicle",), "second")], "second")

    add(ws, saved(withheld("A new cover letter", WITNESS, forms[2], forms[1], SHED), path))
    new = next(ws.page_ids()).fileid
    assert {page.number: label.page_type for page, label in ws.labels.pages(new).items()} == {2: "a", 4: "c", 5: "d"}
    assert [(each.who, each.label.page) for each in ws.labels.attributed(CodeLabel, new)] == [("second", (new, 2))]
    assert len(ws.labels.pages(old[0].fileid)) == 4
    with pytest.raises(UnbinderError, match="replaced"):
        api.import_labels(ws, sheet(tmp_path / "old.csv", file="records.pdf", page=1, page_type="memo"))


def test_a_good_copy_of_a_damaged_file_is_exported(ws, tmp_path):
    whole = (path := saved(typed(WITNESS, SHED, SHED + " again"), tmp_path / "a.pdf")).read_bytes()
    path.write_bytes(whole[: len(whole) * 3 // 4])
    add(ws, path)
    path.write_bytes(whole)
    add(ws, path)
    assert export(ws, "csv", tmp_path / "out") and [file.status for file in ws.files] == ["ok"]


def test_what_an_earlier_release_kept_of_a_replaced_file_is_withdrawn_with_its_labels_carried(tmp_path):
    with Workspace(unpack_release(tmp_path, "0.2.0") / "replaced") as ws:
        assert (ws.pages.ledger().pages, search(ws, "Quillon").total) == (2, 0)
        api.refresh(ws)
        assert [page.number for page in ws.labels.pages(next(ws.page_ids()).fileid)] == [2]
        assert len(ws.labels.pages()) == 3


def test_a_forgotten_file_stays_out_until_that_is_undone(ws, tmp_path):
    saved(typed(SHED), tmp_path / "in/a.pdf"), saved(typed(WITNESS), tmp_path / "in/b.pdf")
    add(ws, tmp_path / "in")
    forget_files(ws, ["b.pdf"], Recorded())
    (tmp_path / "in/b.pdf").rename(tmp_path / "in/c.pdf")
    add(ws, tmp_path / "in")
    assert [(file.name, file.status) for file in ws.files] == [("a.pdf", "ok"), ("c.pdf", "skipped")]
    assert not holding(ws.root, b"Quillon")
    restore_files(ws, ["b.pdf"])
    add(ws, tmp_path / "in")
    assert search(ws, "Quillon").total == 1


def test_forgetting_takes_the_words_out_of_models_samples_and_bento_folders(ws, tmp_path):
    add(ws, saved(typed(SHED), tmp_path / "a.pdf"), saved(typed(WITNESS), tmp_path / "b.pdf"))
    for kind, terms in (("pages", ["shed", "quillon"]), ("codes", ["shed"])):
        with ws.models.publish(kind) as folder:
            (folder / "terms.json").write_text(json.dumps(terms))
    (copy := tmp_path / "bento/models/pages/0001").mkdir(parents=True)
    ws.history.note_copy(tmp_path / "bento/models", [MODELS])
    review = write_review(ws, draw(ws, "uniform", 2, "pages"), tmp_path / "samples", regions=True)
    assert holding(tmp_path / "samples", b"Quillon")

    forget_files(ws, ["b.pdf"], Recorded())
    remove_marked_models(ws, Recorded())
    assert (ws.models.latest("pages"), ws.models.latest("codes").name) == (None, "0001")
    assert not (copy.exists() or review.pdf.exists() or review.sheet.exists() or holding(ws.root, b"Quillon"))


def test_forgetting_reaches_the_copy_of_a_model_that_was_taken_back_earlier(ws, tmp_path):
    add(ws, saved(typed(SHED), tmp_path / "a.pdf"), saved(typed(WITNESS), tmp_path / "b.pdf"))
    for kind, terms in (("pages", ["shed", "quillon"]), ("codes", ["shed"])):
        with ws.models.publish(kind) as folder:
            (folder / "terms.json").write_text(json.dumps(terms))
        shutil.copytree(ws.models.latest(kind), tmp_path / "store" / kind / "0001")
        api.withdraw_model(ws, kind)
    ws.history.note_copy(tmp_path / "store", [MODELS])

    forget_files(ws, ["b.pdf"], Recorded())
    remove_marked_models(ws, Recorded())
    assert [path.parts[-3] for path in (tmp_path / "store").rglob("terms.json")] == ["codes"]


def test_exported_labels_of_a_forgotten_file_import_here_and_elsewhere(ws, tmp_path):
    add(ws, kept := saved(typed(SHED), tmp_path / "a.pdf"), saved(typed(WITNESS), tmp_path / "b.pdf"))
    ws.labels.add([PageLabel(page, "memo", True) for page in ws.page_ids()], "first")
    forget_files(ws, ["b.pdf"], Recorded())
    write_label_sheets(ws, tmp_path / "labels")
    assert api.import_labels(ws, tmp_path / "labels/pages.csv") == (2, 0)
    with Workspace(tmp_path / "other") as other:
        add(other, kept)
        api.import_labels(other, tmp_path / "labels/pages.csv")
        assert other.labels.pages() == ws.labels.pages()


def test_a_name_that_two_releases_share_is_refused_unless_the_sheet_has_the_id(ws, tmp_path):
    for month, text in (("jan", SHED), ("jun", WITNESS)):
        add(ws, saved(typed(text), tmp_path / month / "records.pdf").parent)
    jan, jun = (file.fileid for file in ws.files)
    with pytest.raises(UnbinderError, match=r"jan/records\.pdf.*jun/records\.pdf"):
        api.import_labels(ws, sheet(tmp_path / "s.csv", file="records.pdf", page=1, page_type="memo"))
    api.import_labels(ws, sheet(tmp_path / "s.csv", file="records.pdf", page=1, page_type="june", fileid=jun))
    api.import_labels(ws, sheet(tmp_path / "s.csv", file="jan/records.pdf", page=1, page_type="january"))
    assert {page: label.page_type for page, label in ws.labels.pages().items()} == {
        PageId(jan, 1): "january",
        PageId(jun, 1): "june",
    }


def test_one_folders_own_names_are_not_ambiguous(ws, tmp_path):
    saved(typed(SHED), tmp_path / "in/a.pdf"), saved(typed(WITNESS), tmp_path / "in/more/a.pdf")
    add(ws, tmp_path / "in")
    assert api.import_labels(ws, sheet(tmp_path / "s.csv", file="a.pdf", page=1, page_type="memo")) == (1, 1)


def test_lost_results_empty_no_folder_even_when_partly_rebuilt(tmp_path):
    paths = [saved(typed(SHED), tmp_path / "a.pdf"), saved(typed(WITNESS), tmp_path / "b.pdf")]
    with Workspace(tmp_path / "ws") as ws:
        add(ws, *paths)
        export(ws, "markdown", tmp_path / "out")
    published = sorted((tmp_path / "out").iterdir())
    (ws.root / "results.sqlite").unlink()
    with Workspace(ws.root) as ws:
        for path in paths:
            with pytest.raises(UnbinderError, match=path.name):
                export(ws, "markdown", tmp_path / "out")
            assert sorted((tmp_path / "out").iterdir()) == published
            add(ws, path)
        assert export(ws, "markdown", tmp_path / "out") == "2 documents"


def test_an_edited_table_is_neither_replaced_nor_removed(ws, tmp_path):
    add(ws, saved(typed(SHED), tmp_path / "a.pdf"), saved(typed(WITNESS), tmp_path / "b.pdf"))
    export(ws, "csv", tmp_path / "out")
    with (tmp_path / "out/documents.csv").open("a", newline="") as file:
        csv.writer(file).writerow(["checked by me"])
    with pytest.raises(UnbinderError, match="someone has edited it"):
        export(ws, "csv", tmp_path / "out")
    forget_files(ws, ["b.pdf"], Recorded())
    with pytest.raises(UnbinderError, match="someone has edited it"):
        export(ws, "markdown", tmp_path / "out")


def test_a_model_that_learned_from_a_forgotten_file_is_trained_again_without_it(trained_ws, tmp_path):
    run(trained_ws, memos := saved(typed(WITNESS, WITNESS + " Again."), tmp_path / "memos.pdf"))
    trained_ws.labels.add([PageLabel(page, "memo", True) for page in trained_ws.files.at(memos)[0].page_ids], "first")
    api.train_pages(trained_ws)
    assert holding(trained_ws.models.root, b"Quillon")
    api.forget(trained_ws, ["memos.pdf"])
    assert trained_ws.models.latest("pages").name == "0003" and not holding(trained_ws.root, b"Quillon")
