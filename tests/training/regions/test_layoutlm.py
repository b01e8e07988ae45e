"""A tiny LayoutLM with random weights stands in for the pretrained one. It is really trained and exported."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from in_process import inline_runtime
from labelled_pages import FILLER, KEYS, form, report, spelt, teach
from second_device import GPU, SecondDevice
from tiny_layoutlm import one_thread, tiny_layoutlm  # noqa: F401
from tokenizers import BertWordPieceTokenizer

from unbinder.config.regions import LayoutLmRecipe, RegionSettings
from unbinder.errors import UnbinderError
from unbinder.execution.backend import OnnxBackend
from unbinder.predict.regions.anchoring import apply_labels
from unbinder.predict.regions.model import INT8_NETWORK, load_model, save_model
from unbinder.predict.regions.tagger import Tagger
from unbinder.progress import SILENT, Progress
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace
from unbinder_models import devices
from unbinder_models.layoutlm import LayoutTagger, export_tagger
from unbinder_training.regions.evaluate import evaluate_regions
from unbinder_training.regions.examples import LabelledPage, make_examples
from unbinder_training.regions.trainer import train_regions
from unbinder_training.regions.trials import TrialRunner


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    tiny_layoutlm().save_pretrained(folder)
    words = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", ":", *" ".join(KEYS).replace(":", "").split(), *FILLER])
    BertWordPieceTokenizer({word: number for number, word in enumerate(words)}).save(str(folder / "tokenizer.json"))
    quick = {"epochs": 3, "min_steps_per_epoch": 14, "learning_rate": 3e-3, "head_learning_rate": 3e-2}

    def changed(**changes):
        return LayoutLmRecipe(**{"weights": str(folder), "frozen_layers": 1, "window": 20, **quick, **changes})

    return changed


def fold(make=form, level="words"):
    pages = [LabelledPage.of(d.page, d.regions, d.links, str(seed)) for seed in range(5) for d in make(seed)]
    examples = make_examples(pages, level)
    return examples[:4], examples[4:]


class Notes(Progress):
    def __init__(self, stop_at="never"):
        self.notes, self.stop_at = [], stop_at

    def note(self, message):
        self.notes.append(message)
        if message.startswith(self.stop_at):
            raise KeyboardInterrupt


def test_layoutlm_learns_regions_and_links_on_pages_longer_than_its_window(tmp_path, recipe):
    with Workspace(tmp_path / "ws") as ws:
        teach(ws, tmp_path / "in", [form(seed) for seed in range(8)])
        (trained,) = train_regions(
            ws, RegionSettings(model="layoutlm", layoutlm=recipe(epochs=4)), inline_runtime(), "cpu"
        )
        tagger = Tagger(ws.models.latest("regions"), OnnxBackend(threads=1))

    (draft,) = form(30)
    (tags,) = tagger.tag([draft.page], "unknown")
    assert spelt(draft.page, tags) == spelt(draft.page, apply_labels(draft.page, Tags(), draft.regions, draft.links))
    assert "LayoutLM + CRF" in str(trained)
    assert not list(tmp_path.glob("ws/checkpoints/*/*"))


@pytest.mark.parametrize(("make", "level"), [(form, "words"), (report, "source-lines")])
def test_onnx_and_viterbi_agree_with_torch_and_pytorch_crf(tmp_path, recipe, make, level):
    learnt, (example,) = fold(make, level)
    runner = TrialRunner(RegionSettings(), "cpu", tmp_path, SILENT)
    tuner, _ = runner.tune((learnt, [example]), recipe(epochs=1, batch_size=2, min_steps_per_epoch=6))
    save_model(tmp_path, tuner.encoder, tuner.chain, runner.assembler(learnt))
    export_tagger(tuner.network, tmp_path, [tuner.encoder.encode(each.pages)[0].inputs(0) for each in learnt])
    (tmp_path / f"{INT8_NETWORK}.onnx").unlink(missing_ok=True)
    model = load_model(tmp_path, OnnxBackend(threads=1))

    emissions = model.scorer.emissions(example.pages)

    # Training runs in bfloat16 where it can, which has three digits.
    assert np.allclose(emissions, tuner.emissions(tuner.prepare(example)), atol=0.02 * np.abs(emissions).max())
    assert model.chain.transitions.any()
    decoded = tuner.network.crf.decode(torch.from_numpy(emissions).float()[None])[0]
    assert model.chain.best_path(emissions, np.zeros(len(emissions))) == decoded


def test_a_resumed_run_ends_with_the_same_weights_as_an_unbroken_one(tmp_path, recipe):
    def tuned(folder, progress):
        runner = TrialRunner(RegionSettings(), "cpu", tmp_path / folder, progress)
        return runner.tune(fold(), recipe(epochs=2, min_steps_per_epoch=4))[0].network.state_dict()

    whole = tuned("whole", SILENT)
    with pytest.raises(KeyboardInterrupt):
        tuned("broken", Notes(stop_at="Epoch 1"))
    resumed = tuned("broken", notes := Notes())

    assert [note[:7] for note in notes.notes] == ["Resumin", "Epoch 2"]
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)


def test_training_stops_when_held_out_documents_stop_improving(tmp_path, recipe):
    learnt, (held_out,) = fold()
    swapped = {"key": "value", "value": "key"}
    regions = tuple(replace(r, label=swapped.get(r.label, r.label)) for r in held_out.gold[0].regions)
    runner = TrialRunner(RegionSettings(), "cpu", tmp_path, notes := Notes())
    slowly = recipe(epochs=30, patience=1, min_steps_per_epoch=1)
    runner.tune((learnt, [replace(held_out, gold=(Tags(regions),))]), slowly)
    assert len(notes.notes) < 30


def test_the_default_keeps_the_crf_unless_layoutlm_beats_it(tmp_path, recipe):
    documents = [form(seed) for seed in range(8)]
    for number, (draft,) in enumerate(documents):
        draft.regions[0] = replace(draft.regions[0], label=f"title {number}")
    untrained = recipe(epochs=1, min_steps_per_epoch=1, learning_rate=1e-9, head_learning_rate=1e-9)
    with Workspace(tmp_path / "ws") as ws:
        teach(ws, tmp_path / "in", documents)
        (trained,) = train_regions(
            ws, RegionSettings(layoutlm=untrained, crf={"features": "all", "iterations": 10}), inline_runtime(), "cpu"
        )
    assert trained.trial.name == "feature CRF"
    assert "LayoutLM scored" in trained.reason


def test_cross_validation_scores_every_document_with_and_without_the_crf_layer(tmp_path, recipe):
    grid = recipe(epochs=1, min_steps_per_epoch=1, grid={"crf": [True, False]})
    with Workspace(tmp_path / "ws") as ws:
        teach(ws, tmp_path / "in", [form(seed) for seed in range(3)])
        (trials,) = evaluate_regions(
            ws, RegionSettings(model="layoutlm", layoutlm=grid), inline_runtime(), "cpu"
        ).values()
    assert {trial.name: len(trial.documents) for trial in trials} == {"LayoutLM + CRF": 3, "LayoutLM": 3}


def test_unlabelled_words_in_the_middle_of_a_page_add_nothing_to_the_loss():
    torch.manual_seed(0)
    network = LayoutTagger(tiny_layoutlm(), tags=3, hints=1, frozen_layers=0, dropout=0)
    network.crf.reset_parameters()
    emissions, tags = torch.randn(6, 3), torch.tensor([0, 1, -1, 2, 2, 0])
    apart = -sum(network.crf(emissions[None, run], tags[None, run]) for run in (slice(0, 2), slice(3, 6)))
    assert torch.isclose(network.crf_loss(emissions, tags), apart)


def test_a_folder_without_the_weights_is_named(tmp_path, recipe):
    with pytest.raises(UnbinderError, match=r"lacks config\.json"):
        TrialRunner(RegionSettings(), "cpu", tmp_path, SILENT).tune(fold(), recipe(weights=str(tmp_path)))


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
@pytest.mark.parametrize("crf", [True, False])
def test_it_is_trained_resumed_and_exported_with_its_tensors_on_a_second_device(tmp_path, recipe, crf, monkeypatch):
    monkeypatch.setattr(devices, "torch_device", lambda choice: GPU)
    settings = RegionSettings(model="layoutlm", layoutlm=recipe(crf=crf, epochs=2, min_steps_per_epoch=2))
    with Workspace(tmp_path / "ws") as ws:
        teach(ws, tmp_path / "in", [form(seed) for seed in range(3)])
        with SecondDevice() as device:
            with pytest.raises(KeyboardInterrupt):
                train_regions(ws, settings, replace(inline_runtime(), progress=Notes(stop_at="Epoch 1")), "cuda")
            train_regions(ws, settings, replace(inline_runtime(), progress=(notes := Notes())), "cuda")
        (tags,) = Tagger(ws.models.latest("regions"), OnnxBackend(threads=1)).tag([form(9)[0].page], "unknown")
    assert device.moves and tags.regions
    assert "Resuming LayoutLM after epoch 1." in notes.notes
