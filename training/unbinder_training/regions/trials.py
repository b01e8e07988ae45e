"""Trying a tagger's recipes on documents that it has not learnt from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbinder.backend import DeviceChoice
from unbinder.config.regions import CrfRecipe, LayoutLmRecipe, RegionSettings
from unbinder.predict.regions.assembly import Assembler
from unbinder.predict.regions.model import RegionModel
from unbinder.predict.regions.patterns import Patterns
from unbinder.progress import Progress
from unbinder_training.regions.crf import fit_crf
from unbinder_training.regions.examples import Example, scheme_of
from unbinder_training.regions.pairing import fit_assembler
from unbinder_training.regions.scoring import Judgement, Tally, judge, pooled

if TYPE_CHECKING:
    from unbinder_training.regions.network import Tuner

Fold = tuple[Sequence[Example], Sequence[Example]]
"""What to learn from, and what to hold out."""


@dataclass(frozen=True, slots=True)
class Trial:
    recipe: CrfRecipe | LayoutLmRecipe
    point: Mapping[str, Any]
    """The recipe's place in its grid."""
    documents: Judgement

    @property
    def tally(self) -> Tally:
        return pooled(self.documents)

    @property
    def worst_first(self) -> list[tuple[str, Tally]]:
        """A document that is all `other`, and was left alone, has no score and is not listed."""
        scored = ((name, tally) for name, tally in self.documents.items() if tally.labels)
        return sorted(scored, key=lambda item: (item[1].merit, item[0]))

    @property
    def name(self) -> str:
        if isinstance(self.recipe, CrfRecipe):
            return "feature CRF"
        return "LayoutLM + CRF" if self.recipe.crf else "LayoutLM"


def best_of(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.tally.merit)


@dataclass(slots=True)
class Bench:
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
        """Joins and links do not depend on the recipe, so a fold's are learnt once."""
        if (key := tuple(examples)) not in self._assemblers:
            self._assemblers[key] = fit_assembler(examples, scheme_of(examples), self.settings.seed)
        return self._assemblers[key]

    def try_crf(self, folds: Sequence[Fold]) -> Iterator[Trial]:
        variants = self.settings.crf.variants()
        self.progress.start("Cross-validating the feature CRF", len(variants) * len(folds))
        for point, recipe in variants:
            documents: dict[str, Tally] = {}
            for learnt, held_out in folds:
                assembler = self.assembler(learnt)
                scorer, chain = fit_crf(learnt, assembler.scheme, self.patterns, recipe, self.settings.seed)
                model = RegionModel(scorer, chain, assembler)
                documents |= judge(held_out, (model.tag(example.pages) for example in held_out))
                self.progress.advance()
            yield Trial(recipe, point, documents)

    def tune(self, fold: Fold, recipe: LayoutLmRecipe) -> tuple["Tuner", Judgement]:
        """LayoutLM, stopped early on the fold's held-out documents."""
        from unbinder_models.devices import torch_device
        from unbinder_training.regions.network import Tuner
        from unbinder_training.regions.tuning import tune

        (learnt, held_out), self.tuned = fold, True
        device, assembler = torch_device(self.device), self.assembler(learnt)
        tuner = Tuner(learnt, assembler.scheme, self.patterns, recipe, self.settings.seed, device)
        return tuner, tune(tuner, held_out, assembler, self.checkpoints, self.progress)
