"""Fitting the feature CRF with CRFsuite."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from unbinder.config.regions import CrfRecipe
from unbinder.predict.regions.assembly import Assembler
from unbinder.predict.regions.chain import Chain, Scores
from unbinder.predict.regions.crf import Features, FeatureScorer, bare_letters, crf_features, fuzzy_text
from unbinder.predict.regions.exemplars import Exemplars
from unbinder.predict.regions.model import RegionModel
from unbinder.predict.regions.patterns import Patterns
from unbinder.predict.regions.scheme import UNFAMILIAR, Scheme, Tag
from unbinder.predict.regions.units import CutPage
from unbinder_training.regions.examples import Example

SECTION_FEATURES = re.compile(r"text:[^@]*|regex:.*|top=.*|bias|first|last", re.DOTALL)
MOST_DAMAGED_COPIES = 4
UNITS_WITH_COPIES = 12_000
"""Copies are made until there are about this many units. More labels than that vary enough by themselves."""
LOST_FEATURE_SHARE = 0.3
ILLEGIBLE_UNIT_SHARE = 0.3
NAME_REPEATS = 8
MOST_EXEMPLARS = 300
"""For each label. The commonest lines are kept, which are the form's own."""
COST_OF_DOUBTING = 5.0
"""What entering or leaving an unfamiliar section costs, so that one odd line is not enough."""
DOUBT_IN_GUESSES = 2.0
SURE = 0.9

TaggedRun = list[tuple[Features, Tag]]
"""Consecutive units, each with its features and its tag."""


@dataclass(frozen=True, slots=True)
class FittedCrf(RegionModel):
    """A feature CRF as training holds it, before it is saved."""

    scorer: FeatureScorer

    def with_unfamiliar_tag(self, doubt: float) -> "FittedCrf":
        """This CRF with a tag for sections of a kind that nobody labelled, which scores `doubt` above the average."""
        scheme = self.assembler.scheme
        if not doubt or scheme.marks_starts:
            return self
        vocabulary = dict(self.scorer.vocabulary)
        bias = vocabulary.setdefault("bias", len(vocabulary))
        weights = np.pad(self.scorer.weights, ((0, len(vocabulary) - len(self.scorer.weights)), (0, 1)))
        weights[:, -1] = weights[:, :-1].mean(axis=1)
        weights[bias, -1] += doubt
        staying = self.chain.transitions.diagonal().mean()
        transitions = np.pad(self.chain.transitions, (0, 1), constant_values=staying - COST_OF_DOUBTING)
        transitions[-1, -1] = staying
        return FittedCrf(
            replace(self.scorer, vocabulary=vocabulary, weights=weights),
            Chain(transitions, np.pad(self.chain.starts, (0, 1)), np.pad(self.chain.ends, (0, 1))),
            replace(self.assembler, scheme=replace(scheme, tags=(*scheme.tags, UNFAMILIAR))),
        )

    def self_labelled(self, pages: tuple[CutPage, ...]) -> Example:
        """Unlabelled pages with the tags that this tagger is sure of, to be learnt from like labels."""
        scheme, spacing = self.assembler.scheme, self.assembler.spacing
        wary = self.with_unfamiliar_tag(DOUBT_IN_GUESSES)
        emissions = wary.scorer.emissions(pages)
        breaks = spacing.breaks(pages) if spacing else np.zeros(len(emissions))
        path = wary.chain.best_path(emissions, breaks)
        marginals = self.chain.marginals(emissions[:, :-1], breaks)
        tags = (
            scheme.tags[tag] if tag < len(scheme.tags) and marginals[unit, tag] >= SURE else None
            for unit, tag in enumerate(path)
        )
        return Example("", pages, (), tuple(tags), marks_starts=False)


def fit_crf(
    examples: Sequence[Example], assembler: Assembler, patterns: Patterns, recipe: CrfRecipe, seed: int
) -> FittedCrf:
    """A CRF fitted to the examples, and to damaged copies of them while they are few."""
    scheme = assembler.scheme
    runs = list(_labelled_runs(examples, patterns, recipe))
    copies = min(MOST_DAMAGED_COPIES, UNITS_WITH_COPIES // sum(map(len, runs)))
    random = Random(seed)
    extra = [_damaged(run, random) for _ in range(copies) for run in runs]
    if not scheme.marks_starts:
        extra += _lone_lines(runs, scheme)
    options = {"c1": recipe.l1 * (1 + copies), "c2": recipe.l2 * (1 + copies), "max_iterations": recipe.iterations}
    vocabulary, weights, chain = _run_crfsuite(runs + extra, scheme.tags, options)
    exemplars = _exemplars(examples, scheme) if recipe.features == "sections" and not scheme.marks_starts else None
    return FittedCrf(FeatureScorer(patterns, vocabulary, weights, exemplars), chain, assembler)


def _run_crfsuite(
    runs: Sequence[TaggedRun], tags: Sequence[Tag], options: Mapping[str, float]
) -> tuple[dict[str, int], Scores, Chain]:
    """The row of each feature that got a weight, those weights, and the transitions."""
    # CRFsuite sees numbers only: its dump, which the weights are read from, cannot quote a name.
    names: dict[str, str] = {}
    numbers = {tag: str(number) for number, tag in enumerate(tags)}
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params({**options, "feature.possible_transitions": True})
    for run in runs:
        rows = [{names.setdefault(name, str(len(names))): unit[name] for name in unit} for unit, _ in run]
        trainer.append(rows, [numbers[tag] for _, tag in run])
    with TemporaryDirectory() as folder:
        model, tagger = str(Path(folder, "model")), pycrfsuite.Tagger()
        trainer.train(model)
        with tagger.open(model):
            dump = tagger.info()

    used = {feature: row for row, feature in enumerate(sorted({feature for feature, _ in dump.state_features}))}
    weights = np.zeros((len(used), len(tags)), dtype=np.float32)
    for (feature, tag), weight in dump.state_features.items():
        weights[used[feature], int(tag)] = weight
    transitions = np.zeros((len(tags), len(tags)))
    for (before, after), weight in dump.transitions.items():
        transitions[int(before), int(after)] = weight
    spelt = list(names)
    vocabulary = {spelt[int(feature)]: row for feature, row in used.items()}
    return vocabulary, weights, Chain(transitions, np.zeros(len(tags)), np.zeros(len(tags)))


def _exemplars(examples: Sequence[Example], scheme: Scheme) -> Exemplars:
    """The lines of each label, and its name as if it were a heading."""
    lines = {tag: Counter([bare_letters(tag.label)]) for tag in scheme.tags}
    for example in examples:
        for unit, tag in zip((unit for page in example.pages for unit in page.units), example.tags, strict=True):
            if tag:
                lines[tag][bare_letters(unit.text)] += 1
    return Exemplars([sorted(line for line, _ in counts.most_common(MOST_EXEMPLARS)) for counts in lines.values()])


def _labelled_runs(examples: Sequence[Example], patterns: Patterns, recipe: CrfRecipe) -> Iterator[TaggedRun]:
    is_used = SECTION_FEATURES.fullmatch if recipe.features == "sections" else bool
    for example in examples:
        units = zip(crf_features(example.pages, patterns), example.tags, strict=True)
        for labelled, run in groupby(units, key=lambda unit: unit[1] is not None):
            if labelled:
                yield [
                    ({name: features[name] for name in features if is_used(name)}, tag) for features, tag in run if tag
                ]


def _damaged(run: TaggedRun, random: Random) -> TaggedRun:
    """The run as a worse scan would give it.

    Without these, specks and stray letters go to whichever label had most of them, and not to the section they are in.
    """
    damaged = []
    for features, tag in run:
        illegible = random.random() < ILLEGIBLE_UNIT_SHARE
        seen = (name for name in features if not (illegible and name.startswith("text:")))
        damaged.append(({name: features[name] for name in seen if random.random() >= LOST_FEATURE_SHARE}, tag))
    return damaged


def _lone_lines(runs: Sequence[TaggedRun], scheme: Scheme) -> list[TaggedRun]:
    """Each line's own text out of its context, and each label's name as if it were a heading.

    In a chain, one telling line explains its whole section, and the others' words would be left without weight.
    """
    lines = [
        ({name: value for name, value in features.items() if name.startswith("text:") and "@" not in name}, tag)
        for run in runs
        for features, tag in run
    ]
    lines += [(fuzzy_text(tag.label), tag) for tag in scheme.tags] * NAME_REPEATS
    return [[line] for line in lines if line[0]]
