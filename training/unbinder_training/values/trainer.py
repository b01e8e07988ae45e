"""Learning taught columns, scoring them on held-out documents, and publishing them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.pipeline.runtime import Runtime
from unbinder.predict.values.candidates import propose
from unbinder.predict.values.manifest import KIND, Profile, TaughtColumn
from unbinder.predict.values.matching import infer_type, same_value
from unbinder.predict.values.model import ValueModel, found_value
from unbinder.predict.values.ranking import Choice, Ranker, choose
from unbinder.predict.values.tokens import DocumentText
from unbinder.records.labels import ValueLabel
from unbinder.records.values import TableName, ValueType
from unbinder.workspace import Workspace
from unbinder_training.card import write_card
from unbinder_training.folds import grouped_folds
from unbinder_training.values.calibration import ABSENT, RIGHT, calibrate
from unbinder_training.values.examples import Column, Example, Examples
from unbinder_training.values.fitting import Located, RankerFitter
from unbinder_training.values.locating import date_order, locate, profile_of
from unbinder_training.values.recipe import ValueRecipe

HALF_A_CENTURY = 50
LACKING_SHARE = 0.15
"""How many documents are expected to lack a value, for each that has it. People seldom give those as examples."""
METHOD = (
    "Each example was scored by a ranker that had not seen its document. "
    "The same scores set the confidences, so the share of given values that are right is a little hopeful."
)


@dataclass(frozen=True, slots=True)
class ColumnScore:
    table: TableName
    column: str
    type: ValueType
    examples: int
    given: int
    """How many of the held-out examples got an answer that is not doubtful."""
    right: int
    """How many of those answers were right."""


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The taught columns' cross-validation, and the examples that could not be used."""

    by_column: Sequence[ColumnScore]
    not_found: Sequence[ValueLabel]
    """The examples that are not on their documents' pages, as those were read."""
    in_neighbour: Sequence[ValueLabel]
    """The examples that are only in the document before or after theirs, so that a boundary may be wrong."""
    not_learned: Sequence[str]
    """The columns with too few examples."""

    @property
    def scores(self) -> dict[str, float]:
        right = sum(column.right for column in self.by_column)
        given = sum(column.given for column in self.by_column)
        examples = sum(column.examples for column in self.by_column)
        return {"right": round(right / examples, 4), "right of those given": round(right / (given or 1), 4)}


@dataclass(frozen=True, slots=True)
class _Searched:
    """An example, and where its value is in the text that was searched for it."""

    example: Example
    text: DocumentText
    located: Located

    @property
    def found(self) -> bool:
        return bool(self.located.right.any())


@dataclass(frozen=True, slots=True)
class _Trial:
    """An example, and what a ranker that had not seen it chose."""

    label: ValueLabel
    text: DocumentText
    choice: Choice
    if_erased: Choice | None
    """What it would have chosen had the document lacked the value."""


@dataclass(frozen=True, slots=True)
class _Learned:
    column: Column
    profile: Profile
    ranker: Ranker
    trials: Sequence[_Trial]
    kinds: tuple[str, ...]

    def agrees(self, trial: _Trial) -> bool:
        return same_value(trial.label.value, trial.choice.text, self.profile.type, self.profile.dates)


def train_values(ws: Workspace, recipe: ValueRecipe, runtime: Runtime, device: DeviceChoice = "auto") -> Evaluation:
    """Publish a model of every column that has enough examples. Its rankers need no device."""
    learner = _Learner(ws, recipe)
    columns = learner.examples.columns
    if not columns:
        raise UnbinderError(
            "there are no values to learn from; import a sheet with the columns file, page, column, value"
        )
    runtime.progress.start("Learning columns", len(columns))
    learned = []
    for column in columns:
        if one := learner.learn(column):
            learned.append(one)
        runtime.progress.advance()
    if not learned:
        raise UnbinderError(
            f"a column needs {recipe.fewest_examples} examples whose values are on their documents' pages, "
            f"and none has that. Examples that were not found: {len(learner.not_found):,}. Give more."
        )
    taught = _calibrated(learned)
    doubtful_below = ws.settings.dataset.doubtful_below
    scores = [_score(column, each, doubtful_below) for column, each in zip(taught, learned, strict=True)]
    skipped = [name for table, name in columns if all(each.column != (table, name) for each in learned)]
    evaluation = Evaluation(scores, learner.not_found, learner.in_neighbour, skipped)
    with ws.models.publish(KIND) as folder:
        ValueModel(taught, [each.ranker for each in learned]).save(folder)
        data = {"columns": scores, "examples not found": len(learner.not_found), "columns not learned": skipped}
        write_card(folder, "Taught columns", data, evaluation.scores, METHOD, recipe)
    return evaluation


class _Learner:
    def __init__(self, ws: Workspace, recipe: ValueRecipe) -> None:
        self.settings, self.recipe = ws.settings.dataset, recipe
        self.examples = Examples(ws, recipe.most_examples)
        self.not_found: list[ValueLabel] = []
        self.in_neighbour: list[ValueLabel] = []

    def learn(self, column: Column) -> _Learned | None:
        """The column's ranker and its held-out trials; None if too few of its examples are found."""
        examples = self.examples.columns[column]
        if not (values := [each.label.value for each in examples if each.label.state == "present"]):
            return None
        profile = self._profile(column, values, examples)
        searched = [self._search_around(each, profile) for each in examples]
        if sum(each.found for each in searched) < self.recipe.fewest_examples:
            return None
        usable = [at for at, each in enumerate(searched) if each.found or each.example.label.state == "blank"]
        fitter = RankerFitter([each.located for each in searched], self.recipe.strength)
        trials: list[_Trial] = []
        for held_out in grouped_folds([each.example.row for each in searched], self.recipe.folds):
            if others := [at for at in usable if at not in held_out]:
                ranker = fitter.fit(others)
                trials += (_trial(ranker, profile, searched[at]) for at in held_out)
        kinds = tuple(sorted({each.example.kind for each in searched}))
        return _Learned(column, profile, fitter.fit(usable), trials, kinds)

    def _profile(self, column: Column, values: Sequence[str], examples: Sequence[Example]) -> Profile:
        stated = self.settings.columns.get(column[1]) if column[0] == "documents" else None
        kind = infer_type(values)
        if stated and "type" in stated.model_fields_set:
            kind = "text" if stated.type == "category" else stated.type
        dates: str = (self.settings.conventions_of(stated) if stated else self.settings).dates
        texts = [self.examples.describer(each).text for each in examples]
        if kind == "date" and dates == "auto":
            dates = date_order(texts)
        return profile_of([(each.label, text) for each, text in zip(examples, texts, strict=True)], kind, dates)

    def _search_around(self, example: Example, profile: Profile) -> _Searched:
        """Searches the example's document, and then those next to it. Notes a value that is not in its own."""
        here = self._search(example, profile)
        if here.found or example.label.state != "present":
            return here
        for neighbour in self.examples.neighbours(example):
            if (there := self._search(neighbour, profile, exactly=True)).found:
                self.in_neighbour.append(example.label)
                return there
        self.not_found.append(example.label)
        return here

    def _search(self, example: Example, profile: Profile, exactly: bool = False) -> _Searched:
        describer, label = self.examples.describer(example), example.label
        candidates = propose(describer.text, profile)
        right = locate(describer.text, candidates, label, profile, exactly)
        described = describer.describe(candidates, label.anchor.column, profile)
        return _Searched(example, describer.text, Located(described, right))


def _trial(ranker: Ranker, profile: Profile, searched: _Searched) -> _Trial:
    text, described = searched.text, searched.located.described
    choice = choose(text, described.candidates, ranker.probabilities(described), profile)
    if_erased = None
    if searched.found:
        if_erased = choose(
            text, described.candidates, ranker.probabilities(described, searched.located.others), profile
        )
    return _Trial(searched.example.label, text, choice, if_erased)


def _calibrated(learned: Sequence[_Learned]) -> list[TaughtColumn]:
    chosen, lacking = [], []
    for each in learned:
        real = [(t.choice, each.agrees(t), t.label.state == "blank", 1.0) for t in each.trials]
        erased = [(t.if_erased, False, True, LACKING_SHARE) for t in each.trials if t.if_erased]
        chosen.append([(choice.signals, right, weight) for choice, right, _, weight in real + erased if choice.tokens])
        lacking.append([(choice.absence, absent, weight) for choice, _, absent, weight in real + erased])
    models = zip(learned, calibrate(chosen, RIGHT), calibrate(lacking, ABSENT), strict=True)
    return [
        TaughtColumn(
            *each.column,
            profile=each.profile,
            right=right,
            absent=absent,
            usual_looks=each.ranker.usual_looks,
            earliest_year=_earliest_year(each),
            kinds=each.kinds,
        )
        for each, right, absent in models
    ]


def _earliest_year(learned: _Learned) -> int | None:
    """The first of the hundred years around those that the examples give in full."""
    years = [int(year) for trial in learned.trials for year in re.findall(r"\b[12]\d{3}\b", trial.label.value)]
    if learned.profile.type != "date" or not years or max(years) - min(years) > HALF_A_CENTURY:
        return None
    return (min(years) + max(years)) // 2 - HALF_A_CENTURY


def _score(column: TaughtColumn, learned: _Learned, doubtful_below: float) -> ColumnScore:
    given = right = 0
    for trial in learned.trials:
        found = found_value(trial.label.anchor, trial.text, trial.choice, column)
        if found.confidence >= doubtful_below:
            given += 1
            right += trial.label.state == "blank" if found.state == "missing" else learned.agrees(trial)
    return ColumnScore(column.table, column.name, column.profile.type, len(learned.trials), given, right)
