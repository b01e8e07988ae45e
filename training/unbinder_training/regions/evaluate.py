"""Cross-validating taggers over their grids, with everything refitted in each fold."""

from collections.abc import Iterator, Sequence

from unbinder.config.regions import RegionSettings
from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.pipeline.runtime import Runtime
from unbinder.workspace import Workspace
from unbinder_training.folds import FOLDS
from unbinder_training.regions.collect import collect_examples, sample_unlabelled
from unbinder_training.regions.examples import Example, split
from unbinder_training.regions.scoring import Tally, tally_documents
from unbinder_training.regions.trainer import training_folds, trial_runner
from unbinder_training.regions.trials import Trial, TrialRunner, ranked

FEWEST_DOCUMENTS = 3
"""One to learn from, one to stop early on, and one to score."""


def evaluate_regions(
    ws: Workspace, settings: RegionSettings, runtime: Runtime, device: DeviceChoice = "auto"
) -> dict[str, list[Trial]]:
    """Each document type's trials, the chosen one first. The feature CRF is tried unless LayoutLM is asked for."""
    results = {}
    with trial_runner(ws, settings, device, runtime.progress) as runner:
        for kind, examples in collect_examples(ws, settings, runtime.progress).items():
            if settings.model == "layoutlm":
                results[kind] = ranked(_try_layoutlm(examples, runner))
            else:
                unlabelled = sample_unlabelled(ws, kind, examples, settings.crf.unlabelled_lines)
                results[kind] = runner.try_crf(split(examples), unlabelled)
    return results


def _try_layoutlm(examples: Sequence[Example], runner: TrialRunner) -> Iterator[Trial]:
    if len({example.document for example in examples}) < FEWEST_DOCUMENTS:
        raise UnbinderError(f"cross-validating LayoutLM takes {FEWEST_DOCUMENTS} labelled documents; label another")
    for point, recipe in runner.settings.layoutlm.variants():
        documents: dict[str, Tally] = {}
        for learnt, held_out in split(examples, FOLDS):
            inner = training_folds(learnt)[0]
            tuner, _ = runner.tune(inner, recipe)
            assemble = runner.assembler(inner[0]).assemble
            found = (assemble(each.pages, tuner.emissions(tuner.prepare(each)), tuner.chain) for each in held_out)
            documents |= tally_documents(held_out, found)
        yield Trial(recipe, point, documents)
