"""Training a model of codes, scoring it on held-out narratives, and publishing it."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.metrics import average_precision_score

from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.extract.narratives import has_legible_text
from unbinder.payload import key_of
from unbinder.pipeline.runtime import Runtime
from unbinder.predict.codes.embeddings import ENCODER, embedder
from unbinder.predict.codes.manifest import KIND, ModelCodes
from unbinder.predict.codes.model import BATCH, CodeModel, Scorer
from unbinder.predict.codes.terms import Features, Floats, Vocabulary, plain_words
from unbinder.predict.pages.encoder import INT8_TEXT
from unbinder.workspace import Workspace
from unbinder_training.card import write_card
from unbinder_training.codes.examples import Example, workspace_examples
from unbinder_training.codes.fitting import fit_calibration, fit_ridge, fit_scorer, micro_and_macro, tally
from unbinder_training.codes.recipe import CodeRecipe
from unbinder_training.codes.topics import describe_topics, fit_features, save_topics
from unbinder_training.folds import grouped_folds
from unbinder_training.scores import Counts

MOST_CODES = 500


@dataclass(frozen=True, slots=True)
class CodeScore:
    code: str
    counts: Counts
    average_precision: float
    threshold: float


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A model of codes' cross-validation."""

    method: str
    by_code: Sequence[CodeScore]
    scarce: Sequence[str]

    @property
    def scores(self) -> dict[str, float]:
        micro, macro = micro_and_macro([each.counts for each in self.by_code])
        precision = float(np.mean([each.average_precision for each in self.by_code]))
        return {"micro F1": round(micro, 4), "macro F1": round(macro, 4), "mean average precision": round(precision, 4)}


def train_codes(ws: Workspace, recipe: CodeRecipe, runtime: Runtime, device: DeviceChoice = "auto") -> Evaluation:
    """Publish a model learned from the coded documents. Its regressions need no device."""
    return learn_codes(ws, list(workspace_examples(ws, recipe.uncoded_narratives)), recipe, runtime)


def learn_codes(ws: Workspace, examples: Sequence[Example], recipe: CodeRecipe, runtime: Runtime) -> Evaluation:
    """Publish a model learned from the examples. `run` then applies it."""
    readable = sorted(
        (each for each in examples if has_legible_text(each.text)), key=lambda each: key_of(each.text, each.id)
    )
    coded = [each for each in readable if each.codes is not None]
    if lost := sum(each.codes is not None for each in examples) - len(coded):
        runtime.progress.note(f"Coded narratives that are left out because they are empty or wholly redacted: {lost:,}")
    used = [*coded, *[each for each in readable if each.codes is None][: recipe.uncoded_narratives]]
    codes, answers = _answers(coded, recipe)
    vocabulary = Vocabulary.of(each.text for each in used)
    if not all(kind.any() for kind in vocabulary.kinds.values()):
        raise UnbinderError("the narratives have no words in common, so there is nothing to learn from")
    presence = vocabulary.presence(each.text for each in used)
    folds = grouped_folds([" ".join(plain_words(each.text)) for each in coded], recipe.folds)
    if len(folds) < 2:
        raise UnbinderError("every coded narrative has the same text, so there is nothing to learn from")

    encoders = runtime.stock_encoders(ws.settings.pages.encoders) if recipe.embeddings else None
    embeddings = _embed(ws, encoders, [each.text for each in coded], runtime) if encoders else None
    runtime.progress.start("Learning codes", len(folds) + 1)
    learned, terms = answers[:, : len(codes.learned)], presence[: len(coded)].getnnz(1)
    views = [np.zeros_like(learned) for _ in range(1 + recipe.embeddings)]
    for held_out in folds:
        others = np.setdiff1d(range(len(used)), held_out)
        taught = others[others < len(coded)]
        features, scorer = _fit(vocabulary, presence[others], learned[taught], recipe)
        views[0][held_out] = scorer.scores(features.vectors(vocabulary, presence[held_out]))
        if embeddings is not None:
            views[1][held_out] = fit_ridge(embeddings[taught], learned[taught]).scores(embeddings[held_out])
        runtime.progress.advance()
    calibration = fit_calibration(views, terms, learned)
    ridge = None if embeddings is None else fit_ridge(embeddings, learned)
    model = CodeModel(codes, vocabulary, *_fit(vocabulary, presence, answers, recipe), ridge, calibration)

    method = (
        f"Scores are on {len(coded):,} coded narratives, held out in {len(folds)} folds. "
        "The same scores chose the thresholds, so they are a little hopeful."
    )
    evaluation = Evaluation(method, _score(model, calibration.probabilities(views, terms), learned), codes.scarce)
    with ws.models.publish(KIND) as folder:
        model.save(folder)
        if encoders:
            _copy_text_encoder(encoders, folder / ENCODER)
        save_topics(folder, describe_topics(used, vocabulary, presence, model.features))
        data = {"coded narratives": len(coded), "uncoded narratives": len(used) - len(coded)}
        about = {"codes": evaluation.by_code, "codes not learned": codes.scarce}
        write_card(folder, "Narrative codes", {**data, **about}, evaluation.scores, method, recipe)
    return evaluation


def _embed(ws: Workspace, encoders: Path, texts: Sequence[str], runtime: Runtime) -> Floats:
    runtime.progress.start("Embedding narratives", len(texts))
    embed, parts = embedder(ws.vectors, encoders, runtime.backend, runtime.cores), []
    for start in range(0, len(texts), BATCH):
        parts.append(embed(texts[start : start + BATCH]))
        runtime.progress.advance(len(parts[-1]))
    return np.vstack(parts)


def _copy_text_encoder(encoders: Path, target: Path) -> None:
    """Gives a model its text encoder, so that the workspace runs anywhere. A link will do: the files never change."""
    target.mkdir()
    for file in (file for file in encoders.iterdir() if not file.name.startswith(("image", INT8_TEXT))):
        try:
            (target / file.name).hardlink_to(file)
        except OSError:
            shutil.copy(file, target)


def _answers(coded: Sequence[Example], recipe: CodeRecipe) -> tuple[ModelCodes, Floats]:
    """The codes, and a table with a column for each: 1 where a narrative has it, 0 where not, NaN where unknown."""
    given = Counter(code for each in coded for code in each.codes or ())
    disputed = Counter(code for each in coded for code in each.disputed)
    if len(given) > MOST_CODES:
        raise UnbinderError(f"there are {len(given):,} different codes and the limit is {MOST_CODES}; merge some")
    smaller_side = {code: min(count, len(coded) - count - disputed[code]) for code, count in given.items()}
    if not (learned := sorted(code for code, count in smaller_side.items() if count >= recipe.fewest_examples)):
        raise UnbinderError(
            f"a code needs {recipe.fewest_examples} narratives that have it and {recipe.fewest_examples} that do not, "
            f"and none has that among the {len(coded):,} coded so far. Code more; `none` means that no code applies."
        )
    codes = ModelCodes(tuple(learned), tuple(sorted(given.keys() - learned)))
    names = codes.learned + codes.scarce
    table = [[np.nan if name in each.disputed else name in (each.codes or ()) for name in names] for each in coded]
    return codes, np.array(table, np.float32)


def _fit(
    vocabulary: Vocabulary, presence: sparse.csr_matrix, answers: Floats, recipe: CodeRecipe
) -> tuple[Features, Scorer]:
    """Features fitted to all the rows, and a scorer to the first ones, which have answers."""
    features = fit_features(vocabulary, presence, recipe)
    vectors = features.vectors(vocabulary, presence[: len(answers)])
    return features, fit_scorer(vectors, len(features.topics), answers, recipe)


def _score(model: CodeModel, probabilities: Floats, answers: Floats) -> list[CodeScore]:
    counts = tally(model.calibration.given(probabilities), answers)
    known = ~np.isnan(answers)
    return [
        CodeScore(
            code,
            counts[at],
            float(average_precision_score(answers[known[:, at], at], probabilities[known[:, at], at])),
            float(model.calibration.thresholds[at]),
        )
        for at, code in enumerate(model.codes.learned)
    ]
