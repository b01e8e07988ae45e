"""Training a workspace's page model, and scoring one without keeping it."""

import os
import shutil
import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path

import torch

from unbinder.config.hub import pinned
from unbinder.config.pages import EncoderSettings
from unbinder.config.run import DeviceChoice
from unbinder.payload import to_json
from unbinder.pipeline.runtime import Runtime
from unbinder.predict.pages.boundaries import prior, sign_weights
from unbinder.predict.pages.encoder import encoder_info
from unbinder.predict.pages.model import MANIFEST, ModelInfo
from unbinder.workspace import Workspace
from unbinder_models.devices import torch_device
from unbinder_models.pages.head import save_head
from unbinder_training.card import write_card
from unbinder_training.pages.encoder_choice import stronger_encoders, with_useful_names
from unbinder_training.pages.evaluation import Evaluation, calibrate, cross_validate
from unbinder_training.pages.learner import Learned, learn
from unbinder_training.pages.page_sample import labelled_documents
from unbinder_training.pages.printed_forms import printed_forms
from unbinder_training.pages.recipe import PageRecipe
from unbinder_training.pages.training_set import TrainingSet, gather_training_set

FEW_DOCUMENTS = 3
PARITY_PAGES = 64


def evaluate_pages(ws: Workspace, recipe: PageRecipe, runtime: Runtime, device: DeviceChoice = "auto") -> Evaluation:
    """Cross-validates a page model, and publishes nothing."""
    return _best_training_set(ws, recipe, runtime)[1]


def train_pages(ws: Workspace, recipe: PageRecipe, runtime: Runtime, device: DeviceChoice = "auto") -> Evaluation:
    """Publishes a new page model, and returns its cross-validation."""
    where = torch_device(device)
    torch.manual_seed(recipe.seed)
    training, evaluation = _best_training_set(ws, recipe, runtime)
    settings, learned = training.encoders, _learn(training, recipe)
    method = evaluation.method
    with ws.models.publish("pages") as folder:
        if recipe.fine_tune.enabled:
            from unbinder_models.pages.encoders import save_encoders
            from unbinder_training.pages.fine_tune import fine_tune

            tuned = fine_tune(ws, training, learned, settings, recipe, where, runtime.progress)
            save_encoders(folder / "encoders", *tuned, settings, uuid.uuid4().hex)
            training = gather_training_set(ws, recipe, settings, runtime, tuned=folder / "encoders")
            learned = _learn(training, recipe)
            method += " They are from before fine-tuning, since the tuned encoders have seen every label."
        else:
            _copy_encoders(runtime.stock_encoders(settings), folder / "encoders", ws.models.latest("pages"))
        save_head(learned.head, folder, training.embeddings[:PARITY_PAGES], training.terms[:PARITY_PAGES])
        (folder / MANIFEST).write_bytes(to_json(_model_info(training, learned, evaluation, recipe)))
        documents = _documents_by_type(training)
        data = {
            "labelled documents": documents,
            "pages learned from": len(training.fused),
            "encoders": settings,
            "pretrained weights": [pinned(settings.image), pinned(settings.text)],
        }
        write_card(folder, "Page types and document starts", data, evaluation.scores, method, recipe)
    if few := [kind for kind, count in documents.items() if count < FEW_DOCUMENTS]:
        runtime.progress.note(
            f"Label at least {FEW_DOCUMENTS} documents of each type. Too few so far: {', '.join(few)}"
        )
    return evaluation


def _best_training_set(ws: Workspace, recipe: PageRecipe, runtime: Runtime) -> tuple[TrainingSet, Evaluation]:
    """The training set with the encoders that suit it best, and its cross-validation."""

    def scored(settings: EncoderSettings) -> tuple[TrainingSet, Evaluation]:
        training = with_useful_names(gather_training_set(ws, recipe, settings, runtime), recipe, runtime)
        return training, cross_validate(training, recipe, runtime.progress)

    training, evaluation = scored(ws.settings.pages.encoders)
    stronger = stronger_encoders(ws, evaluation, recipe, runtime)
    return scored(stronger) if stronger else (training, evaluation)


def _learn(training: TrainingSet, recipe: PageRecipe) -> Learned:
    return learn(training.sample, training.fusion, training.fused, training.labels, recipe, training.by_name)


def _model_info(training: TrainingSet, learned: Learned, evaluation: Evaluation, recipe: PageRecipe) -> ModelInfo:
    return ModelInfo(
        types=learned.types,
        terms=tuple(training.vocabulary),
        calibration=calibrate(evaluation),
        attachment_odds=learned.attachment_odds,
        sign_shifts=dict(zip(prior(), (learned.sign_weights - sign_weights()).tolist(), strict=True)),
        least_confidence=recipe.least_confidence,
        forms=printed_forms(training.sample.cues, training.labels),
    )


def _documents_by_type(training: TrainingSet) -> dict[str, int]:
    firsts = (training.labels[members[0]] for members in labelled_documents(training.sample, training.labels))
    return dict(sorted(Counter(label.page_type for label in firsts if label and label.page_type).items()))


def _copy_encoders(stock: Path, target: Path, last_model: Path | None) -> None:
    """Gives a model a copy of its encoders, so that the workspace runs anywhere. Retraining links to the last one's."""
    if last_model and encoder_info(last_model / "encoders") == encoder_info(stock):
        with suppress(OSError):  # some file systems have no hard links
            shutil.copytree(last_model / "encoders", target, copy_function=os.link)
            return
    shutil.copytree(stock, target, dirs_exist_ok=True)
