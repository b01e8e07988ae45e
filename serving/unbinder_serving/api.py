"""The main job from Python. The command line is a thin layer over these functions."""

import getpass
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from unbinder.config.reading import OcrMode
from unbinder.config.regions import RegionSettings
from unbinder.config.run import DeviceChoice
from unbinder.errors import WorkspaceBusy
from unbinder.progress import SILENT, Progress
from unbinder.workspace import Workspace
from unbinder_serving.runtime import open_runtime

if TYPE_CHECKING:
    from unbinder.export.formats import Format
    from unbinder_training.codes.recipe import CodeRecipe
    from unbinder_training.codes.trainer import Evaluation as CodeEvaluation
    from unbinder_training.pages.evaluation import Evaluation
    from unbinder_training.pages.recipe import PageRecipe
    from unbinder_training.regions.trainer import Trained

PathLike = str | os.PathLike[str]


def run(
    ws: Workspace,
    paths: Iterable[PathLike] = (),
    *,
    hocr: Iterable[PathLike] = (),
    ocr: OcrMode | None = None,
    batch: str | None = None,
    device: DeviceChoice | None = None,
    workers: int | None = None,
    engine: Literal["local", "ray"] = "local",
    address: str | None = None,
    retry_failed: bool = False,
    progress: Progress = SILENT,
) -> bool:
    """Add the paths and bring every stage up to date. Returns whether every file and page could be read."""
    added = list(map(Path, paths))
    with open_runtime(ws.settings, device, workers, progress, engine, address, warm=bool(added)) as runtime:
        from unbinder.pipeline import run as pipeline
        from unbinder.pipeline.intake import Inputs

        reached = pipeline.run(ws, Inputs(added, list(map(Path, hocr)), ocr, batch), runtime, retry_failed)
    return reached and ws.pages.ledger().clean


def refresh(ws: Workspace, *, progress: Progress = SILENT) -> None:
    """Apply the newest labels and models to the pages already read, unless a run is at work on them."""
    from unbinder.pipeline import run as pipeline

    try:
        with open_runtime(ws.settings, progress=progress) as runtime:
            pipeline.refresh(ws, runtime)
    except WorkspaceBusy:
        progress.note("A run is at work, so these results are as they stand now and may lack the newest labels.")


def import_labels(ws: Workspace, sheet: PathLike, who: str | None = None) -> tuple[int, int]:
    """Store a sheet's labels, all or none. Returns how many it held, and how many of those were new or changed."""
    from unbinder.labelling.label_sheets import SheetReader

    who = who or getpass.getuser()
    labels = SheetReader(ws, Path(sheet), who).read()
    return len(labels), ws.labels.add(labels, who, origin=Path(sheet).name).stored


def train_pages(
    ws: Workspace,
    recipe: "PageRecipe | None" = None,
    *,
    device: DeviceChoice | None = None,
    progress: Progress = SILENT,
) -> "Evaluation":
    """Learn page types and document starts from the labels. `run` then applies the model."""
    from unbinder_training.pages import trainer
    from unbinder_training.pages.recipe import PageRecipe

    device = device or ws.settings.run.device
    with open_runtime(ws.settings, "auto" if device == "cuda" else device, progress=progress) as runtime:
        return trainer.train_pages(ws, recipe or PageRecipe(), runtime, device)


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
    with open_runtime(ws.settings, device, progress=progress) as runtime:
        return trainer.train_regions(ws, recipe or ws.settings.regions, runtime, device or ws.settings.run.device)


def train_codes(
    ws: Workspace,
    recipe: "CodeRecipe | None" = None,
    *,
    sheet: PathLike | None = None,
    device: DeviceChoice | None = None,
    progress: Progress = SILENT,
) -> "CodeEvaluation":
    """Learn codes from the coded documents, or from a sheet with the columns text and codes."""
    from unbinder_training.codes import trainer
    from unbinder_training.codes.examples import sheet_examples, workspace_examples
    from unbinder_training.codes.recipe import CodeRecipe

    recipe = recipe or CodeRecipe()
    if sheet:
        examples = sheet_examples(ws, Path(sheet))
    else:
        refresh(ws, progress=progress)
        examples = list(workspace_examples(ws, recipe.uncoded_narratives))
    with open_runtime(ws.settings, device, progress=progress) as runtime:
        return trainer.learn_codes(ws, examples, recipe, runtime)


def export(
    ws: Workspace,
    kind: "Format",
    to: PathLike,
    *,
    types: Collection[str] = (),
    unconfirmed: bool = False,
    progress: Progress = SILENT,
) -> str:
    """Write an export that reflects the newest labels and models, and say what it holds."""
    from unbinder.export import formats

    refresh(ws, progress=progress)
    return formats.export(ws, kind, Path(to), types, unconfirmed)
