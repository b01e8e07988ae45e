"""Training, scoring and using models. `run` or `refresh` applies a new model to the collection."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from unbinder.config.regions import RegionSettings
from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.progress import SILENT, Progress
from unbinder.workspace import Workspace
from unbinder_serving.api.collection import PathLike, refresh
from unbinder_serving.runtime import open_runtime
from unbinder_training.codes.recipe import CodeRecipe
from unbinder_training.pages.recipe import PageRecipe
from unbinder_training.recipes import Recipe, Result, Trainer
from unbinder_training.values.recipe import ValueRecipe

if TYPE_CHECKING:
    from unbinder_training.codes.topics import Topic
    from unbinder_training.codes.trainer import Evaluation as CodeEvaluation
    from unbinder_training.pages.evaluation import Evaluation
    from unbinder_training.regions.trainer import Trained
    from unbinder_training.regions.trials import Trial
    from unbinder_training.values.trainer import Evaluation as ValueEvaluation


def _with_runtime(
    trainer: Trainer[Recipe, Result], ws: Workspace, recipe: Recipe, device: DeviceChoice | None, progress: Progress
) -> Result:
    with open_runtime(ws.settings, device, progress=progress) as runtime:
        return trainer(ws, recipe, runtime, device or ws.settings.run.device)


def train_pages(
    ws: Workspace, recipe: PageRecipe | None = None, *, device: DeviceChoice | None = None, progress: Progress = SILENT
) -> "Evaluation":
    """Learn page types and document starts from the labels."""
    from unbinder_training.pages import trainer

    return _with_runtime(trainer.train_pages, ws, recipe or PageRecipe(), device, progress)


def evaluate_pages(ws: Workspace, recipe: PageRecipe | None = None, *, progress: Progress = SILENT) -> "Evaluation":
    """Cross-validate a page model without keeping it."""
    from unbinder_training.pages import trainer

    return _with_runtime(trainer.evaluate_pages, ws, recipe or PageRecipe(), None, progress)


def train_regions(
    ws: Workspace,
    recipe: RegionSettings | None = None,
    *,
    device: DeviceChoice | None = None,
    progress: Progress = SILENT,
) -> list["Trained"]:
    """Learn region labels and key-value links, by default as the workspace's settings say."""
    from unbinder_training.regions import trainer

    refresh(ws, progress=progress)
    return _with_runtime(trainer.train_regions, ws, recipe or ws.settings.regions, device, progress)


def evaluate_regions(
    ws: Workspace, recipe: RegionSettings, *, device: DeviceChoice | None = None, progress: Progress = SILENT
) -> dict[str, list["Trial"]]:
    """Cross-validate a tagger over its grid: each document type's trials, the best first."""
    from unbinder_training.regions import evaluate

    return _with_runtime(evaluate.evaluate_regions, ws, recipe, device, progress)


def train_codes(
    ws: Workspace,
    recipe: CodeRecipe | None = None,
    *,
    sheet: PathLike | None = None,
    device: DeviceChoice | None = None,
    progress: Progress = SILENT,
) -> "CodeEvaluation":
    """Learn codes from the coded documents, or from a sheet with the columns text and codes."""
    from unbinder_training.codes import trainer
    from unbinder_training.codes.examples import sheet_examples

    if not sheet:
        refresh(ws, progress=progress)
        return _with_runtime(trainer.train_codes, ws, recipe or CodeRecipe(), device, progress)
    with open_runtime(ws.settings, device, progress=progress) as runtime:
        return trainer.learn_codes(ws, sheet_examples(ws, Path(sheet)), recipe or CodeRecipe(), runtime)


def withdraw_model(ws: Workspace, kind: str) -> None:
    """Delete the newest model of a kind, so that the one before it, if there is one, is used again."""
    with ws.running():
        if not (bundle := ws.models.latest(kind)):
            raise UnbinderError(f"the workspace has no {kind} model")
        ws.models.delete(bundle)


def code_texts(
    ws: Workspace, sheet: PathLike, to: PathLike, *, device: DeviceChoice | None = None, progress: Progress = SILENT
) -> Counter[str]:
    """Give codes to a sheet of texts. Counts the rows that were `coded` and left `uncoded`."""
    from unbinder_training.codes.sheets import code_sheet

    with open_runtime(ws.settings, device, progress=progress) as runtime:
        return code_sheet(ws, Path(sheet), Path(to), runtime)


def topics(
    ws: Workspace, sheet: PathLike | None = None, count: int | None = None, *, progress: Progress = SILENT
) -> list["Topic"]:
    """The model's topics, or new ones if there is no model, or a sheet or a count is given."""
    from unbinder_training.codes.examples import sheet_texts, workspace_examples
    from unbinder_training.codes.topics import find_topics, load_topics

    recipe = CodeRecipe(topics=count) if count else CodeRecipe()
    if sheet:
        return find_topics(list(sheet_texts(Path(sheet))), recipe)
    if not count and (bundle := ws.models.latest("codes")) and (found := load_topics(bundle)):
        return found
    refresh(ws, progress=progress)
    return find_topics(list(workspace_examples(ws, recipe.uncoded_narratives)), recipe)


def train_values(ws: Workspace, recipe: ValueRecipe | None = None, *, progress: Progress = SILENT) -> "ValueEvaluation":
    """Learn to find each column that people have given values of."""
    from unbinder_training.values import trainer

    refresh(ws, progress=progress)
    return _with_runtime(trainer.train_values, ws, recipe or ValueRecipe(), None, progress)


TRAINERS: dict[str, Callable[..., object]] = {
    "pages": train_pages,
    "regions": train_regions,
    "codes": train_codes,
    "values": train_values,
}
"""The function that trains each kind of model, in the order to train them."""
