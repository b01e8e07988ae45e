"""Trying a tagger's recipes on documents that it has not learnt from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbinder.config.regions import CrfRecipe, LayoutLmRecipe, RegionSettings
from unbinder.config.run import DeviceChoice
from unbinder.predict.regions.assembly import Assembler
from unbinder.predict.regions.patterns import Patterns
from unbinder.progress import Progress
from unbinder_training.regions.crf import FittedCrf, fit_crf
from unbinder_training.regions.examples import Example, Unlabelled, scheme_of
from unbinder_training.regions.pairing import fit_assembler
from unbinder_training.regions.scoring import DocumentTallies, Tally, pooled, tally_documents

if TYPE_CHECKING:
    from unbinder_training.regions.network import Tuner

Fold = tuple[Sequence[Example], Sequence[Example]]
"""What to learn from, and what to hold out."""
Variants = Sequence[tuple[dict[str, Any], CrfRecipe]]

TOLERATED_LOSS = 0.01


@dataclass(frozen=True, slots=True)
class Trial:
    """A recipe, and how it did on held-out documents."""

    recipe: CrfRecipe | LayoutLmRecipe
    point: Mapping[str, Any]
    """The recipe's place in its grid."""
    documents: DocumentTallies
    unlabelled_pages: int = 0
    """How many pages it learnt from by its own tags."""

    @property
    def tally(self) -> Tally:
        return pooled(self.documents)

    @property
    def worst_first(self) -> list[tuple[str, Tally]]:
        """The documents and their tallies, worst first, but for those that are all `other` and were left alone."""
        scored = ((name, tally) for name, tally in self.documents.items() if tally.labels)
        return sorted(scored, key=lambda item: (item[1].selection_score, item[0]))

    @property
    def name(self) -> str:
        if isinstance(self.recipe, CrfRecipe):
            return "feature CRF"
        return "LayoutLM + CRF" if self.recipe.crf else "LayoutLM"


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: -trial.tally.selection_score)


def _without_doubt(variants: Variants) -> Variants:
    """The variants with one value of `doubt`, which makes no difference where tags mark beginnings."""
    first = variants[0][1].doubt
    return [
        ({name: value for name, value in point.items() if name != "doubt"}, recipe)
        for point, recipe in variants
        if recipe.doubt == first
    ]


@dataclass(slots=True)
class TrialRunner:
    """What every trial of one run shares."""

    settings: RegionSettings
    device: DeviceChoice
    checkpoints: Path
    progress: Progress
    tuned: bool = False
    """Whether LayoutLM has been trained."""
    _assemblers: dict[tuple[Example, ...], Assembler] = field(default_factory=dict)

    @property
    def patterns(self) -> Patterns:
        return Patterns(self.settings.patterns, self.settings.pattern_reach)

    def assembler(self, examples: Sequence[Example]) -> Assembler:
        """The assembler for these examples. It does not depend on the recipe, so a fold's is learnt once."""
        if (key := tuple(examples)) not in self._assemblers:
            self._assemblers[key] = fit_assembler(examples, scheme_of(examples), self.settings.seed)
        return self._assemblers[key]

    def fit_crf(self, examples: Sequence[Example], recipe: CrfRecipe, unlabelled: Unlabelled = ()) -> FittedCrf:
        """Fits a CRF, and with `unlabelled` pages fits it again on its surest tags of them, to learn their wording."""
        assembler, seed = self.assembler(examples), self.settings.seed
        crf = fit_crf(examples, assembler, self.patterns, recipe, seed)
        if unlabelled:
            crf = fit_crf([*examples, *map(crf.self_labelled, unlabelled)], assembler, self.patterns, recipe, seed)
        return crf

    def try_crf(self, folds: Sequence[Fold], unlabelled: Unlabelled) -> list[Trial]:
        """The grid's trials, best first. The best is tried again with the unlabelled pages."""
        variants: Variants = self.settings.crf.variants()
        if folds[0][0][0].marks_starts:
            variants = _without_doubt(variants)
        trials = ranked(self._cross_validated(folds, variants, ()))
        best = trials[0]
        if not unlabelled or not isinstance(best.recipe, CrfRecipe):
            return trials
        (taught,) = self._cross_validated(folds, [(dict(best.point), best.recipe)], unlabelled)
        # A few held-out documents show real harm, but not the small gains that come from new wording.
        harmless = taught.tally.selection_score >= best.tally.selection_score - TOLERATED_LOSS
        return [taught, *trials] if harmless else ranked([*trials, taught])

    def _cross_validated(self, folds: Sequence[Fold], variants: Variants, unlabelled: Unlabelled) -> list[Trial]:
        self.progress.start("Cross-validating the feature CRF", len(variants) * len(folds))
        tallies: list[dict[str, Tally]] = [{} for _ in variants]
        for learnt, held_out in folds:
            fitted: dict[str, FittedCrf] = {}
            for (_, recipe), documents in zip(variants, tallies, strict=True):
                if (key := recipe.model_dump_json(exclude={"doubt"})) not in fitted:
                    fitted[key] = self.fit_crf(learnt, recipe, unlabelled)
                model = fitted[key].with_unfamiliar_tag(recipe.doubt)
                documents |= tally_documents(held_out, (model.tag(example.pages) for example in held_out))
                self.progress.advance()
        pages = sum(map(len, unlabelled))
        return [Trial(recipe, point, found, pages) for (point, recipe), found in zip(variants, tallies, strict=True)]

    def tune(self, fold: Fold, recipe: LayoutLmRecipe) -> tuple["Tuner", DocumentTallies]:
        """LayoutLM, stopped early on the fold's held-out documents."""
        from unbinder_models.devices import torch_device
        from unbinder_training.regions.network import Tuner
        from unbinder_training.regions.tuning import tune

        (learnt, held_out), self.tuned = fold, True
        device, assembler = torch_device(self.device), self.assembler(learnt)
        tuner = Tuner(learnt, assembler.scheme, self.patterns, recipe, self.settings.seed, device)
        return tuner, tune(tuner, held_out, assembler, self.checkpoints, self.progress)
