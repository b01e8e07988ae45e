import subprocess
import sys
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from in_process import inline_runtime
from labelled_pages import FILLER, Draft, form, report, spelt, teach

from unbinder.config.regions import RegionSettings
from unbinder.errors import UnbinderError
from unbinder.execution.backend import OnnxBackend
from unbinder.execution.workers import Workers
from unbinder.pipeline.run import refresh
from unbinder.pipeline.stages import TAGS
from unbinder.predict.regions.anchoring import apply_labels
from unbinder.predict.regions.tagger import Tagger
from unbinder.records.labels import PageLabel
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.cli import regions as commands
from unbinder_training.recipes import load_recipe
from unbinder_training.regions.examples import LabelledPage, choose_level, make_examples
from unbinder_training.regions.pairing import fit_forest
from unbinder_training.regions.trainer import train_regions


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as workspace:
        yield workspace


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    with Workspace(folder / "ws") as workspace:
        teach(workspace, folder / "in", [report(seed) for seed in range(4)], [report(9)])
        yield workspace, train_regions(workspace, RegionSettings(), inline_runtime())


def tagger_of(ws):
    return Tagger(ws.models.latest("regions"), OnnxBackend())


def labelled(documents):
    return [LabelledPage.of(d.page, d.regions, d.links, str(n)) for n, drafts in enumerate(documents) for d in drafts]


def labels_by_word(tags):
    return {word: region.label for region in tags.regions for word in region.words}


def test_sections_are_learnt_from_lines_and_a_speck_takes_its_sections_label(reports):
    drafts = report(20, pages=3)
    for draft, tags in zip(drafts, tagger_of(reports[0]).tag([d.page for d in drafts], "unknown"), strict=True):
        assert labels_by_word(tags) == labels_by_word(apply_labels(draft.page, Tags(), draft.regions, []))
        assert len(tags.regions) == 3
        assert all(0.5 < region.confidence <= 1 for region in tags.regions)


def test_a_kind_of_section_that_nobody_labelled_is_left_untagged(reports):
    (draft,) = report(21, pages=1)
    known = len(draft.words)
    for row in range(12):
        draft.write(60, 400 + 14 * row, " ".join(FILLER[row : row + 3]))
    (tags,) = tagger_of(reports[0]).tag([draft.page], "unknown")
    assert sorted(labels_by_word(tags)) == list(range(known))


def test_a_section_labelled_once_is_found_again_when_it_is_misread_and_among_specks(ws, tmp_path):
    def with_section(seed, lines):
        (draft,) = report(seed, pages=1)
        for row, line in enumerate(lines):
            draft.label("pilot", draft.write(60, 400 + 14 * row, line))
        return draft

    teach(ws, tmp_path / "in", [report(0), report(1), [with_section(2, ["no tug was ordered today"])]])
    recipe = {"features": "sections", "doubt": 2.0, "grid": {}}
    train_regions(ws, RegionSettings(model="crf", crf=recipe), inline_runtime())

    draft = with_section(22, [*"o=", "no tuq was ordered today", *"%Q"])
    (tags,) = tagger_of(ws).tag([draft.page], "unknown")
    assert labels_by_word(tags) == labels_by_word(apply_labels(draft.page, Tags(), draft.regions, []))


def test_the_default_names_its_tagger_and_the_card_lists_only_labelled_documents(reports):
    ws, (trained,) = reports
    card = ws.models.card("regions")
    assert "feature CRF" in str(trained)
    assert card["data"]["all types"]["documents"] == ["00.hocr", "01.hocr", "02.hocr", "03.hocr"]
    assert card["data"]["all types"]["unlabelled_pages"] == 2
    assert "other" not in card["data"]["all types"]["regions"]
    assert card["scores"]["label_f1"] > 0.9


def test_a_long_file_with_blank_pages_is_tagged_a_few_pages_at_a_time(reports):
    held, most = weakref.WeakSet(), 0

    class Fetched(Sequence):
        def __len__(self):
            return 100

        def __getitem__(self, number):
            nonlocal most
            draft = Draft() if number % 7 == 3 else report(number, pages=1)[0]
            page = draft.page
            words = tuple(Held(word) for word in page.reading.words[:1]) + page.reading.words[1:]
            held.update(words[:1])
            most = max(most, len(held))
            return replace(page, reading=replace(page.reading, words=words))

    class Held:
        def __init__(self, word):
            self.word = word

        def __getattr__(self, name):
            return getattr(self.word, name)

    tags = tagger_of(reports[0]).tag(Fetched(), "unknown")

    assert [bool(page.regions) for page in tags] == [number % 7 != 3 for number in range(100)]
    assert most < 40


def test_evaluation_lists_the_grid_the_labels_and_the_worst_document_first(ws, tmp_path, capsys):
    documents = [report(seed) for seed in range(4)]
    for draft in documents[2]:
        draft.regions[1:5] = [replace(region, label="repairs") for region in draft.regions[1:5]]
    teach(ws, tmp_path / "in", documents)
    (recipe := tmp_path / "recipe.yaml").write_text("crf: {grid: {l2: [0.03, 50]}}")

    commands.evaluate_regions(ws.root, config=recipe)

    out, notes = capsys.readouterr()
    rows = [line.split() for line in out.splitlines() if line.strip()]
    assert [row[0] for row in rows if row[0] in ("0.030", "50")] == ["0.030", "50"]
    assert [(row[1], row[3]) for row in rows if row[0] == "repairs"] == [("0", "8")]
    assert next(row[0] for row in rows if row[0].endswith(".hocr")) == "02.hocr"
    assert "seen in only one: repairs" in notes


def test_wrapped_values_and_their_keys_are_found_on_a_new_form(ws, tmp_path):
    teach(ws, tmp_path / "in", [form(seed) for seed in range(8)])
    (recipe := tmp_path / "recipe.yaml").write_text("model: crf")
    job = [sys.executable, "-m", "unbinder_training.regions", "-w", ws.root, "--config", recipe]
    assert '"level": "words"' in subprocess.run(job, check=True, capture_output=True, text=True).stdout

    (draft,) = form(30)
    (tags,) = tagger_of(ws).tag([draft.page], "unknown")
    assert spelt(draft.page, tags) == spelt(draft.page, apply_labels(draft.page, Tags(), draft.regions, draft.links))


def test_a_named_regex_teaches_what_the_words_alone_cannot(ws, tmp_path):
    def ledger(seed):
        draft, random = Draft(), Random(seed)
        for y in range(60, 300, 20):
            digits = random.choice([4, 6])
            draft.label(
                f"{digits} digits", draft.write(60, y, f"{random.randrange(10 ** (digits - 1), 10**digits):07}")
            )
        return [draft]

    teach(ws, tmp_path / "in", [ledger(seed) for seed in range(4)])
    settings = RegionSettings(model="crf", patterns={"short": "^000"})
    assert train_regions(ws, settings, inline_runtime())[0].trial.tally.selection_score > 0.95
    assert train_regions(ws, RegionSettings(model="crf"), inline_runtime())[0].trial.tally.selection_score < 0.8


def test_each_document_type_gets_its_own_tagger_and_other_types_none(ws, tmp_path):
    teach(ws, tmp_path / "in", [report(0), report(1), form(0), form(1), form(2)])
    names = ws.files.names()
    ws.labels.add(
        (
            PageLabel(page, "report" if names[page.fileid] < "02" else "form", page.number == 1)
            for page in ws.page_ids()
        ),
        "tests",
    )
    api.run(ws, workers=1)

    trained = train_regions(ws, RegionSettings(model="crf", per_type=True), inline_runtime())

    assert [(tagger.document_type, tagger.level) for tagger in trained] == [
        ("form", "words"),
        ("report", "source-lines"),
    ]
    pages, tagger = [form(5)[0].page], tagger_of(ws)
    assert "key" in labels_by_word(tagger.tag(pages, "form")[0]).values()
    assert "key" not in labels_by_word(tagger.tag(pages, "report")[0]).values()
    assert tagger.tag(pages, "letter") == [Tags()]


def test_units_are_as_coarse_as_the_labels_allow():
    row = Draft()
    row.label("key", row.write(60, 100, "home town"))
    row.label("value", row.write(300, 100, "amber birch", same_line=True))
    levels = [choose_level(labelled([document])) for document in (report(0), [row], form(0))]
    assert levels == ["source-lines", "segments", "words"]


def test_lines_run_on_across_pages_but_not_past_an_unlabelled_one_or_into_another_document():
    first = report(0, pages=4)
    examples = make_examples(labelled([[*first[:2], first[3]], report(1)]), "source-lines")
    assert [len(example.pages) for example in examples] == [2, 1, 2]


def test_unlabelled_words_are_unknown_and_not_other():
    (draft,) = report(0, pages=1)
    del draft.regions[2]
    (example,) = make_examples(labelled([[draft]]), "source-lines")
    assert [number for number, tag in enumerate(example.tags) if tag is None] == [2]


def test_too_few_labels_get_a_message_that_says_what_to_label(ws, tmp_path):
    with pytest.raises(UnbinderError, match="at least two documents"):
        train_regions(ws, RegionSettings(), inline_runtime())
    teach(ws, tmp_path / "one", [form(0)])
    with pytest.raises(UnbinderError, match=r"only one page of 00\.hocr"):
        train_regions(ws, RegionSettings(), inline_runtime())


def test_a_few_boxes_with_nothing_called_other_are_not_spread_over_the_whole_page(ws, tmp_path):
    documents = [form(0), form(1)]
    for (draft,) in documents:
        draft.regions, draft.links = draft.regions[:1], []
    teach(ws, tmp_path / "in", documents)
    with pytest.raises(UnbinderError, match="label the rest `other`"):
        train_regions(ws, RegionSettings(), inline_runtime())


def test_the_stored_trees_still_know_what_they_learnt():
    rows = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    answers = rows[:, 0] * rows[:, 1] > 0
    forest = fit_forest(list(zip(rows, answers, strict=True)), seed=0)
    assert ((forest.log_odds(rows) > 0) == answers).all()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("patterns: {total: '(unclosed'}", "total: .* is not a regular expression"),
        ("crf: {grid: {l3: [1]}}", "l3"),
        ("layoutlm: {epoch: 3}", "layoutlm.epoch: no such setting"),
    ],
)
def test_a_faulty_recipe_is_refused_by_name(ws, tmp_path, text, fault):
    (recipe := tmp_path / "recipe.yaml").write_text(text)
    with pytest.raises(UnbinderError, match=rf"recipe\.yaml.*{fault}"):
        load_recipe(ws.settings.regions, recipe)


def test_a_recipe_adds_to_the_workspaces_settings_and_an_option_outranks_both(tmp_path):
    (tmp_path / "unbinder.yaml").write_text("regions: {patterns: {total: TOTAL}, layoutlm: {window: 64}}")
    recipes = sorted(Path(__file__).parents[3].glob("configs/regions-layoutlm*.yaml"))
    with Workspace(tmp_path) as ws:
        for recipe in recipes:
            settings = load_recipe(ws.settings.regions, recipe, model="crf")
            assert (settings.model, settings.patterns, settings.layoutlm.window) == ("crf", {"total": "TOTAL"}, 64)
    assert recipes


def test_documents_tagged_in_workers_get_the_tags_that_they_get_here(reports, monkeypatch):
    def tags(runtime):
        ws.db.execute("DELETE FROM results WHERE stage = 'tags'")
        ws.db.execute("DELETE FROM finished WHERE stage = 'tags'")
        refresh(ws, runtime, until=TAGS)
        return [ws.results.get(TAGS, page) for page in ws.page_ids()]

    ws, here = reports[0], inline_runtime()
    monkeypatch.setattr("unbinder.pipeline.tasks.JOBS_DONE_HERE", 0)
    with Workers(1, 120) as pool:
        # Only the workers can load a tagger, so nothing can fall back on this process unnoticed.
        monkeypatch.setattr("unbinder.pipeline.document_stages._tagger", None)
        away = tags(replace(here, executor=pool, cores=2, worker_backend=OnnxBackend(threads=1)))
    monkeypatch.undo()
    assert away == tags(here) and all(each.regions for each in away)
