from dataclasses import replace

import in_process
import pymupdf
import pytest
from drawing import saved, typed
from form_pages import parsed, values_of
from hypothesis import given
from hypothesis import strategies as st

from unbinder.export.document_tables import fields_table
from unbinder.extract.forms.alignment import align
from unbinder.extract.forms.learning import group_pages, learn_templates
from unbinder.pipeline import document_stages, stages
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION
from unbinder_serving import api
from unbinder_training.demo.records import Paper

BIRDS = ("Heron", "Curlew", "Dunlin", "Avocet", "Plover", "Snipe", "Godwit", "Egret")
SKIES = ("Cloudy", "Bright", "Misty", "Windy")


def surveys(numbers, observer=lambda number: "Estuary Trust"):
    """Nothing on one copy shows that `Species seen` or `Weather` is a label. Each is shifted and scaled."""
    pdf = pymupdf.open()
    for number in numbers:
        paper, scale, shift = Paper(pdf), 1 - 0.02 * (number % 5), 7 * (number % 4)

        def write(x, y, text, paper=paper, scale=scale, shift=shift):
            paper.write(x * scale + shift, y * scale + 2 * shift, text, 11 * scale)

        write(200, 60, "Wetland Bird Survey Return")
        write(60, 120, f"Observer: {observer(number)}")
        write(60, 170, f"Species seen {BIRDS[number % len(BIRDS)]}")
        write(330, 230, "Weather")
        write(330, 245, SKIES[number % len(SKIES)])
        paper.checkbox(60 * scale + shift, 300 * scale + 2 * shift, "Nesting pairs", number % 2)
        write(60, 600, "Send completed returns before spring")
    return pdf


def learned(pages):
    by_id = {page.id: page for page in pages}
    return learn_templates(group_pages(pages)[0], lambda ids: [by_id[each] for each in ids])


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    return parsed(surveys(range(8)), tmp_path_factory.mktemp("surveys"))


def test_what_repeats_is_the_form_and_one_filers_name_is_still_data(copies):
    assert "Weather" not in values_of(copies[0])
    templates = learned(copies)
    assert [form.copies for form in templates.forms] == [8]
    for number, page in enumerate(copies):
        assert values_of(page, templates=templates) == {
            "Observer": "Estuary Trust",
            "Species seen": BIRDS[number],
            "Weather": SKIES[number % 4],
            "Nesting pairs": "checked" if number % 2 else "unchecked",
        }


def misread(page, confidence, **errors):
    words = (
        replace(w, text=errors[w.text], confidence=confidence) if w.text in errors else w for w in page.reading.words
    )
    return replace(page, reading=replace(page.reading, words=tuple(words)))


def test_misread_labels_get_the_forms_names(copies):
    page = misread(copies[3], 0.6, Weather="Wcathcr", Nesting="Nestlng", **{"Observer:": "0bserver;"})
    assert values_of(page, templates=learned(copies)).keys() == {"Observer", "Species seen", "Weather", "Nesting pairs"}


def test_a_different_label_that_is_read_clearly_keeps_its_own_name(copies):
    page = misread(copies[3], 1.0, **{"Observer:": "Observed:"})
    assert {"Observer", "Observed"} & values_of(page, templates=learned(copies)).keys() == {"Observed"}


@given(st.floats(0.8, 1.25), st.floats(-0.1, 0.1), st.randoms(use_true_random=True))
def test_alignment_survives_shift_scale_and_chance_matches(scale, shift, random):
    form = {f"word{n}": (n * 7 % 20 / 20, n / 20) for n in range(20)}
    page = {key: ((x - shift) / scale, (y + shift) / scale) for key, (x, y) in form.items()}
    page |= {key: (random.random(), random.random()) for key in random.sample(sorted(form), 3)}
    found = align(page, form)
    assert found.scale == pytest.approx((scale, scale)) and found.shift == pytest.approx((shift, -shift), abs=1e-9)


def rows(ws):
    return list(fields_table(ws).rows)


def test_a_small_addition_is_all_that_is_read(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        in_process.run(ws, saved(surveys(range(12)), tmp_path / "a.pdf"))
        before, finished = rows(ws), ws.results.finished("fields")
        runtime = in_process.run(ws, saved(surveys([13]), tmp_path / "b.pdf"))
        assert "Learning forms" not in runtime.progress.activities
        assert finished.items() < ws.results.finished("fields").items()
        assert {row[3] for row in rows(ws)[len(before) :]} >= {"Species seen", "Weather"}
        assert "Learning forms" in in_process.run(ws, saved(surveys(range(3)), tmp_path / "c.pdf")).progress.activities


def letters(count):
    pdf = pymupdf.open()
    for number in range(count):
        Paper(pdf).write(60, 80, f"Letter {number}", 11)
    return pdf


def species(ws):
    return [row[4] for row in rows(ws) if row[3] == "Species seen"]


def test_a_form_that_arrives_a_copy_at_a_time_is_learned_without_reading_the_rest_again(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        in_process.run(ws, saved(surveys([0]), tmp_path / "0.pdf"), saved(letters(20), tmp_path / "letters.pdf"))
        others = next(file.fileid for file in ws.files if file.name == "letters.pdf")
        query = "SELECT rowid FROM results WHERE stage = 'fields' AND fileid = ?"
        stored = ws.db.execute(query, (others,)).fetchall()
        for number in (1, 2):
            assert not species(ws)
            runtime = in_process.run(ws, saved(surveys([number]), tmp_path / f"{number}.pdf"))
            assert "Learning forms" not in runtime.progress.activities
        assert species(ws) == list(BIRDS[:3])
        assert ws.db.execute(query, (others,)).fetchall() == stored


def test_a_run_killed_after_it_added_a_form_ends_as_a_whole_one_does(tmp_path, monkeypatch):
    first = [saved(surveys([0]), tmp_path / "a.pdf"), saved(letters(20), tmp_path / "letters.pdf")]
    later = saved(surveys([1, 2, 3]), tmp_path / "b.pdf")

    def killed(*_):
        raise KeyboardInterrupt

    with Workspace(tmp_path / "whole") as whole, Workspace(tmp_path / "broken") as broken:
        in_process.run(whole, *first)
        in_process.run(whole, later)
        in_process.run(broken, *first)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(document_stages, "page_fields", killed)
            in_process.run(broken, later)
        in_process.run(broken, later)
        assert rows(broken) == rows(whole) and species(whole) == list(BIRDS[:4])


def test_the_words_of_an_added_form_leave_with_its_file(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        in_process.run(ws, saved(letters(20), tmp_path / "letters.pdf"))
        in_process.run(ws, saved(surveys(range(3)), tmp_path / "a.pdf"))
        assert "estuary" in ws.results.get(stages.TEMPLATES, COLLECTION).templates.forms[0].words
        ws.files.remove(next(iter(ws.files)))
        in_process.run(ws)
        assert ws.results.get(stages.TEMPLATES, COLLECTION).templates.forms == ()


def test_templates_learned_while_pages_were_unread_are_not_kept(tmp_path):
    files = [saved(surveys(range(12)), tmp_path / "a.pdf"), saved(surveys([13]), tmp_path / "b.pdf")]

    def stop(job):
        if hasattr(job, "page") and job.path.name == "b.pdf":
            raise KeyboardInterrupt

    with Workspace(tmp_path / "whole") as whole, Workspace(tmp_path / "broken") as broken:
        in_process.run(whole, *files)
        with pytest.raises(KeyboardInterrupt):
            in_process.run(broken, *files, executor=in_process.Inline(stop))
        api.refresh(broken)
        in_process.run(broken)
        assert broken.results.get(stages.TEMPLATES, COLLECTION) == whole.results.get(stages.TEMPLATES, COLLECTION)
        assert rows(broken) == rows(whole)


def test_a_forgotten_files_words_leave_the_templates(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        in_process.run(ws, saved(surveys(range(4)), tmp_path / "a.pdf"), saved(typed("A letter"), tmp_path / "b.pdf"))
        assert "estuary" in ws.results.get(stages.TEMPLATES, COLLECTION).templates.forms[0].words
        ws.files.remove(next(iter(ws.files)))
        in_process.run(ws)
        assert ws.results.get(stages.TEMPLATES, COLLECTION).templates.forms == ()


def test_a_form_that_is_unlearned_leaves_the_fields_of_its_other_copies(tmp_path):
    files = [
        saved(letters(20), tmp_path / "letters.pdf"),
        *(saved(surveys([n]), tmp_path / f"{n}.pdf") for n in range(3)),
    ]
    with Workspace(tmp_path / "ws") as ws:
        in_process.run(ws, files[0])
        in_process.run(ws, *files[1:])
        assert species(ws) == list(BIRDS[:3])
        ws.files.remove(next(iter(ws.files)))
        in_process.run(ws)
        assert not species(ws)
