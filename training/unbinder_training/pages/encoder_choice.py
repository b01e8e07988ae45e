"""Choosing between the quick image encoder and the stronger one, by cross-validation."""

from dataclasses import replace

from unbinder.config.pages import SIGLIP, EncoderSettings
from unbinder.errors import UnbinderError
from unbinder.pipeline.runtime import Runtime
from unbinder.workspace import Workspace
from unbinder_training.pages.evaluation import Evaluation, cross_validate
from unbinder_training.pages.recipe import PageRecipe
from unbinder_training.pages.training_set import TrainingSet, gather_training_set

FEWEST_DOCUMENTS = 20
"""With fewer, cross-validation cannot tell two encoders apart."""
GOOD_ENOUGH = 0.9
"""The share of held-out documents typed rightly at which a CPU keeps to the quick encoder."""
LEAST_GAIN = 0.05
"""The share by which the stronger encoder must lower the held-out loss."""


def stronger_encoders(ws: Workspace, quick: Evaluation, recipe: PageRecipe, runtime: Runtime) -> EncoderSettings | None:
    """The settings with SigLIP; None where it is not worth its cost, or the settings name an image encoder."""
    settings = ws.settings.pages.encoders
    on_gpu = runtime.backend.device == "cuda"
    if "image" in settings.model_fields_set or not recipe.try_stronger or recipe.fine_tune.enabled:
        return None
    if len(quick.documents) < FEWEST_DOCUMENTS or quick.documents_typed_right >= (1 if on_gpu else GOOD_ENOUGH):
        return None
    stronger = EncoderSettings(image_architecture=SIGLIP, text=settings.text, tokens=settings.tokens)
    runtime.progress.note(f"{quick.documents_typed_right:.0%} of documents are typed rightly; trying {stronger.image}.")
    # The labelled pages alone are enough to compare them, and far fewer to embed.
    trial = recipe.model_copy(update={"unlabelled_pages": 0, "rounds": 0})
    try:
        trainings = [gather_training_set(ws, trial, each, runtime) for each in (settings, stronger)]
    except UnbinderError as error:
        runtime.progress.note(f"Keeping to the quick encoder: {error}")
        return None
    before, after = (_loss(with_useful_names(each, trial, runtime), trial, runtime) for each in trainings)
    if after > (1 - (0 if on_gpu else LEAST_GAIN)) * before:
        runtime.progress.note("It does no better, so the quick encoder stays.")
        return None
    runtime.progress.note("It does better and is kept. The next run embeds every page with it, which is slower.")
    return stronger


def with_useful_names(training: TrainingSet, recipe: PageRecipe, runtime: Runtime) -> TrainingSet:
    """The training set, without the weights from the types' names unless they help: a code means nothing to SigLIP."""
    nameless = replace(training, by_name={})
    brief = recipe.model_copy(update={"rounds": 0})
    helps = training.by_name and _loss(training, brief, runtime) < _loss(nameless, brief, runtime)
    return training if helps else nameless


def _loss(training: TrainingSet, recipe: PageRecipe, runtime: Runtime) -> float:
    return cross_validate(training, recipe, runtime.progress).type_loss
