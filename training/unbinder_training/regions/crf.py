"""Fitting the feature CRF with CRFsuite."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from unbinder.config.regions import CrfRecipe
from unbinder.predict.regions.chain import Chain
from unbinder.predict.regions.crf import Features, FeatureScorer, crf_features, fuzzy_text
from unbinder.predict.regions.patterns import Patterns
from unbinder.predict.regions.scheme import Scheme, Tag
from unbinder_training.regions.examples import Example

SECTION_FEATURES = re.compile(r"text:[^@]*|regex:.*|top=.*|bias|first|last", re.DOTALL)
MOST_DAMAGED_COPIES = 4
UNITS_WITH_COPIES = 12_000
"""Copies are made until there are about this many units. More labels than that vary enough by themselves."""
LOST_FEATURE_SHARE = 0.3
ILLEGIBLE_UNIT_SHARE = 0.3
NAME_LESSONS = 2

Lesson = list[tuple[Features, Tag]]


def fit_crf(
    examples: Sequence[Example], scheme: Scheme, patterns: Patterns, recipe: CrfRecipe, seed: int
) -> tuple[FeatureScorer, Chain]:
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
    return FeatureScorer(patterns, vocabulary, weights), Chain(transitions, np.zeros(count), np.zeros(count))


def _labelled_runs(examples: Sequence[Example], patterns: Patterns, recipe: CrfRecipe) -> Iterator[Lesson]:
    kept = SECTION_FEATURES.fullmatch if recipe.features == "sections" else bool
    for example in examples:
        units = zip(crf_features(example.pages, patterns), example.tags, strict=True)
        for labelled, run in groupby(units, key=lambda unit: unit[1] is not None):
            if labelled:
                yield [({name: own[name] for name in own if kept(name)}, tag) for own, tag in run if tag]


def _damaged(lesson: Lesson, random: Random) -> Lesson:
    """The lesson as a worse scan would give it.

    Without these, specks and stray letters go to whichever label had most of them, and not to the section they are in.
    """
    damaged = []
    for features, tag in lesson:
        illegible = random.random() < ILLEGIBLE_UNIT_SHARE
        seen = (name for name in features if not (illegible and name.startswith("text:")))
        damaged.append(({name: features[name] for name in seen if random.random() >= LOST_FEATURE_SHARE}, tag))
    return damaged


def _lone_lines(lessons: Sequence[Lesson], scheme: Scheme) -> list[Lesson]:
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
