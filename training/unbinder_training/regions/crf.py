"""Fitting the feature CRF with CRFsuite."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from unbinder.config.regions import CrfRecipe
from unbinder.predict.regions.assembly import Assembler
from unbinder.predict.regions.chain import Chain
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
NAME_LESSONS = 8
MOST_EXEMPLARS = 300
"""For each label. The commonest lines are kept, which are the form's own."""
COST_OF_DOUBTING = 5.0
"""What entering or leaving an unfamiliar section costs, so that one odd line is not enough."""
DOUBT_IN_GUESSES = 2.0
SURE = 0.9

TrainingSet = list[tuple[Features, Tag]]


@dataclass(frozen=True, slots=True)
class FittedCrf(RegionModel):
    scorer: FeatureScorer

    def doubting(self, doubt: float) -> "FittedCrf":
        """With one more tag, for sections of a kind that nobody labelled. It scores `doubt` above the average tag."""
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

    def guessed(self, pages: tuple[CutPage, ...]) -> Example:
        """Unlabelled pages with the tags that this tagger is sure of, to be learnt from like labels."""
        scheme, spacing = self.assembler.scheme, self.assembler.spacing
        wary = self.doubting(DOUBT_IN_GUESSES)
        emissions = wary.scorer.emissions(pages)
        breaks = spacing.breaks(pages) if spacing else np.zeros(len(emissions))
        path, marginals = wary.chain.best_path(emissions, breaks), self.chain.marginals(emissions[:, :-1], breaks)
        tags = (
            scheme.tags[tag] if tag < len(scheme.tags) and marginals[unit, tag] >= SURE else None
            for unit, tag in enumerate(path)
        )
        return Example("", pages, (), tuple(tags), marks_starts=False)


def fit_crf(
    examples: Sequence[Example], assembler: Assembler, patterns: Patterns, recipe: CrfRecipe, seed: int
) -> FittedCrf:
    scheme = assembler.scheme
    lessons = list(_labelled_runs(examples, patterns, recipe))
    copies = min(MOST_DAMAGED_COPIES, UNITS_WITH_COPIES // sum(map(len, lessons)))
    random = Random(seed)
    extra = [_damaged(lesson, random) for _ in range(copies) for lesson in lessons]
    if not scheme.marks_starts:
        extra += _lone_lines(lessons, scheme)

    # CRFsuite sees numbers only: its dump, which the weights are read from, cannot quote a name.
    names: dict[str, str] = {}
    numbers = {tag: str(number) for number, tag in enumerate(scheme.tags)}
    trainer = pycrfsuite.Trainer(verbose=False)
    penalties = {"c1": recipe.l1 * (1 + copies), "c2": recipe.l2 * (1 + copies)}
    trainer.set_params({**penalties, "max_iterations": recipe.iterations, "feature.possible_transitions": True})
    for lesson in lessons + extra:
        rows = [{names.setdefault(name, str(len(names))): own[name] for name in own} for own, _ in lesson]
        trainer.append(rows, [numbers[tag] for _, tag in lesson])
    with TemporaryDirectory() as folder:
        trainer.train(model := str(Path(folder, "model")))
        with (tagger := pycrfsuite.Tagger()).open(model):
            learnt = tagger.info()

    count, spelt = len(scheme.tags), list(names)
    used = {feature: row for row, feature in enumerate(sorted({feature for feature, _ in learnt.state_features}))}
    weights, transitions = np.zeros((len(used), count), dtype=np.float32), np.zeros((count, count))
    for (feature, tag), weight in learnt.state_features.items():
        weights[used[feature], int(tag)] = weight
    for (before, after), weight in learnt.transitions.items():
        transitions[int(before), int(after)] = weight
    vocabulary = {spelt[int(feature)]: row for feature, row in used.items()}
    chain = Chain(transitions, np.zeros(count), np.zeros(count))
    exemplars = _exemplars(examples, scheme) if recipe.features == "sections" and not scheme.marks_starts else None
    return FittedCrf(FeatureScorer(patterns, vocabulary, weights, exemplars), chain, assembler)


def _exemplars(examples: Sequence[Example], scheme: Scheme) -> Exemplars:
    """The lines of each label, and its name as if it were a heading."""
    lines = {tag: Counter([bare_letters(tag.label)]) for tag in scheme.tags}
    for example in examples:
        for unit, tag in zip((unit for page in example.pages for unit in page.units), example.tags, strict=True):
            if tag:
                lines[tag][bare_letters(unit.text)] += 1
    return Exemplars([sorted(line for line, _ in own.most_common(MOST_EXEMPLARS)) for own in lines.values()])


def _labelled_runs(examples: Sequence[Example], patterns: Patterns, recipe: CrfRecipe) -> Iterator[TrainingSet]:
    kept = SECTION_FEATURES.fullmatch if recipe.features == "sections" else bool
    for example in examples:
        units = zip(crf_features(example.pages, patterns), example.tags, strict=True)
        for labelled, run in groupby(units, key=lambda unit: unit[1] is not None):
            if labelled:
                yield [({name: own[name] for name in own if kept(name)}, tag) for own, tag in run if tag]


def _damaged(lesson: TrainingSet, random: Random) -> TrainingSet:
    """The lesson as a worse scan would give it.

    Without these, specks and stray letters go to whichever label had most of them, and not to the section they are in.
    """
    damaged = []
    for features, tag in lesson:
        illegible = random.random() < ILLEGIBLE_UNIT_SHARE
        seen = (name for name in features if not (illegible and name.startswith("text:")))
        damaged.append(({name: features[name] for name in seen if random.random() >= LOST_FEATURE_SHARE}, tag))
    return damaged


def _lone_lines(lessons: Sequence[TrainingSet], scheme: Scheme) -> list[TrainingSet]:
    """Each line's own text out of its context, and each label's name as if it were a heading.

    In a chain, one telling line explains its whole section, and the others' words would be left without weight.
    """
    lines = [
        ({name: value for name, value in features.items() if name.startswith("text:") and "@" not in name}, tag)
        for lesson in lessons
        for features, tag in lesson
    ]
    lines += [(fuzzy_text(tag.label), tag) for tag in scheme.tags] * NAME_LESSONS
    return [[line] for line in lines if line[0]]
