"""Choosing a tagger, training it, and publishing it in the workspace."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

from unbinder.config.hub import pinned
from unbinder.config.regions import CrfRecipe, LayoutLmRecipe, RegionSettings
from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.pipeline.runtime import Runtime
from unbinder.predict.regions.model import save_model
from unbinder.predict.regions.tagger import CONTENTS
from unbinder.progress import Progress
from unbinder.workspace import Workspace
from unbinder_training.card import write_card
from unbinder_training.regions.collect import collect_examples, sample_unlabelled
from unbinder_training.regions.examples import Example, Unlabelled, scheme_of, split
from unbinder_training.regions.pairing import fit_assembler
from unbinder_training.regions.scoring import Tally, pooled
from unbinder_training.regions.trials import Fold, Trial, TrialRunner

if TYPE_CHECKING:
    from unbinder_training.regions.network import Tuner

KIND = "regions"
FOLDS = 8
UNITS_CROSS_VALIDATED = 20_000
"""Training scores the feature CRF on as many folds as keep its work near this. `evaluate` runs them all."""
GOOD_ENOUGH = 0.95
FEWEST_DOCUMENTS = {"cpu": 8, "cuda": 3}
"""With fewer, LayoutLM seldom wins, and one held-out document cannot show that it has."""
MOST_WORDS_ON_CPU = 50_000
WORTHWHILE_GAIN = 0.01
"""LayoutLM takes many times longer over each page, so it must win by this much."""
WINDOWS_COMPARED = 6


@dataclass(frozen=True, slots=True)
class Trained:
    """The tagger that was published for a document type, and why that one."""

    document_type: str
    trial: Trial
    level: str
    reason: str

    def __str__(self) -> str:
        scope = f" for {self.document_type}" if self.document_type else ""
        return (
            f"Trained the {self.trial.name} tagger{scope}, on {self.level}: {self.reason}.\n"
            f"Held-out documents ({len(self.trial.documents)}): {self.trial.tally}"
        )


@contextmanager
def trial_runner(
    ws: Workspace, settings: RegionSettings, device: DeviceChoice, progress: Progress
) -> Iterator[TrialRunner]:
    """A runner for one run's trials. Its checkpoints outlive a run that is cut short, and go when one finishes."""
    if device == "cuda":
        _device_type(device)
    runner = TrialRunner(settings, device, ws.root / "checkpoints" / KIND, progress)
    yield runner
    if runner.tuned:
        shutil.rmtree(runner.checkpoints, ignore_errors=True)


def train_regions(
    ws: Workspace, settings: RegionSettings, runtime: Runtime, device: DeviceChoice = "auto"
) -> list[Trained]:
    """Publishes a bundle with one tagger, or one for each document type that has enough labels."""
    by_type = collect_examples(ws, settings, runtime.progress)
    contents = {kind: f"tagger-{number}" for number, kind in enumerate(by_type, 1)}
    with trial_runner(ws, settings, device, runtime.progress) as runner, ws.models.publish(KIND) as bundle:
        trained = []
        for kind, examples in by_type.items():
            unlabelled = sample_unlabelled(ws, kind, examples, settings.crf.unlabelled_lines)
            trial, reason = _train(examples, unlabelled, runner, bundle / contents[kind])
            trained.append(Trained(kind, trial, examples[0].pages[0].level, reason))
        (bundle / CONTENTS).write_text(json.dumps(contents))
        write_card(
            bundle,
            " and ".join(sorted({tagger.trial.name for tagger in trained})),
            {tagger.document_type or "all types": _about(tagger, by_type[tagger.document_type]) for tagger in trained},
            sum((tagger.trial.tally for tagger in trained), Tally()).scores,
            "Scores are from held-out labelled documents, which also chose the recipe, so they are a little hopeful.",
            settings,
        )
    return trained


def training_folds(examples: Sequence[Example]) -> Sequence[Fold]:
    """The folds, first the one that costs fewest labels, since LayoutLM never learns from what that holds out."""
    return sorted(split(examples, FOLDS), key=lambda fold: -len(scheme_of(fold[0]).labels))


def _train(examples: Sequence[Example], unlabelled: Unlabelled, runner: TrialRunner, folder: Path) -> tuple[Trial, str]:
    """Trains the better tagger into the folder. Returns its trial, and why it was chosen."""
    folds, wanted = training_folds(examples), runner.settings.model
    if wanted == "layoutlm":
        return _train_network(examples, folds[0], runner, folder, to_beat=-1.0), "as asked"
    units = sum(len(example.tags) for example in examples)
    crf = runner.try_crf(folds[: max(1, UNITS_CROSS_VALIDATED // units)], unlabelled)[0]
    reason = "as asked" if wanted == "crf" else _why_not_layoutlm(examples, crf, runner)
    if not reason:
        rival = pooled({example.document: crf.documents[example.document] for example in folds[0][1]}).selection_score
        runner.progress.note(f"Feature CRF, held out: {crf.tally}. Trying LayoutLM, which `--model crf` skips.")
        network = _train_network(examples, folds[0], runner, folder, to_beat=rival + WORTHWHILE_GAIN)
        score = network.tally.selection_score
        reason = f"on the same held-out documents LayoutLM scored {score:.3f} and the CRF {rival:.3f}"
        if folder.exists():
            return network, reason
    recipe = cast(CrfRecipe, crf.recipe)
    model = runner.fit_crf(examples, recipe, unlabelled if crf.unlabelled_pages else ()).with_unfamiliar_tag(
        recipe.doubt
    )
    save_model(folder, model.scorer, model.chain, model.assembler)
    return crf, reason


def _why_not_layoutlm(examples: Sequence[Example], crf: Trial, runner: TrialRunner) -> str:
    """Why LayoutLM is not worth trying; nothing if it is."""
    from unbinder_models.weights import pretrained_folder

    if crf.tally.selection_score >= GOOD_ENOUGH:
        return "it leaves LayoutLM little to gain"
    device = _device_type(runner.device)
    documents = len({example.document for example in examples})
    if documents < FEWEST_DOCUMENTS[device]:
        return f"LayoutLM is tried from {FEWEST_DOCUMENTS[device]} labelled documents on, and there are {documents}"
    if device == "cpu" and sum(len(page.words) for example in examples for page in example.pages) > MOST_WORDS_ON_CPU:
        return "LayoutLM would take long over so many labels without a GPU; `--model layoutlm` trains it anyway"
    try:
        pretrained_folder(runner.settings.layoutlm.weights)
    except UnbinderError as error:
        return f"LayoutLM was not tried, because {error}"
    return ""


def _device_type(choice: DeviceChoice) -> str:
    from unbinder_models.devices import torch_device

    return torch_device(choice).type


def _train_network(examples: Sequence[Example], fold: Fold, runner: TrialRunner, folder: Path, to_beat: float) -> Trial:
    """The best trial of LayoutLM's grid. It is written to `folder` only if it scores above `to_beat`."""
    from unbinder_models.layoutlm import export_tagger
    from unbinder_models.torch_backend import save_tagger

    def tried() -> Iterator[tuple[Trial, "Tuner"]]:
        for point, recipe in runner.settings.layoutlm.variants():
            tuner, documents = runner.tune(fold, recipe)
            yield Trial(recipe, point, documents), tuner

    trial, tuner = max(tried(), key=lambda pair: pair[0].tally.selection_score)
    if trial.tally.selection_score > to_beat:
        runner.progress.note("Exporting LayoutLM to ONNX.")
        save_model(folder, tuner.encoder, tuner.chain, fit_assembler(examples, tuner.scheme, runner.settings.seed))
        pages = (page for example in (*fold[1], *fold[0]) for page in tuner.encoder.encode(example.pages))
        save_tagger(tuner.network, folder)
        export_tagger(tuner.network, folder, [page.inputs(0) for page in islice(pages, WINDOWS_COMPARED)])
    return trial


def _about(tagger: Trained, examples: Sequence[Example]) -> dict[str, object]:
    pages = [gold for example in examples for gold in example.gold]
    recipe = tagger.trial.recipe
    return {
        "tagger": tagger.trial.name,
        "pretrained_weights": [pinned(recipe.weights)] if isinstance(recipe, LayoutLmRecipe) else [],
        "why": tagger.reason,
        "level": tagger.level,
        "chosen": tagger.trial.point,
        "documents": sorted({example.document for example in examples}),
        "held_out": sorted(tagger.trial.documents),
        "pages": len(pages),
        "unlabelled_pages": tagger.trial.unlabelled_pages,
        "regions": dict(sorted(Counter(region.label for page in pages for region in page.regions).items())),
        "links": sum(len(page.links) for page in pages),
        "label_f1": {label: round(counts.f1, 3) for label, counts in tagger.trial.tally.labels.items()},
    }
