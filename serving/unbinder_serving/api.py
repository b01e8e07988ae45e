"""The main job from Python. The command line is a thin layer over these functions."""

import getpass
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from unbinder.backend import DeviceChoice, onnx_device
from unbinder.config.reading import OcrMode
from unbinder.progress import SILENT, Progress
from unbinder.workspace import Workspace

if TYPE_CHECKING:
    from unbinder.workspace.export.formats import Format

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
    retry_failed: bool = False,
    progress: Progress = SILENT,
) -> bool:
    """Add the paths and bring every stage up to date. Returns whether every file and page could be read."""
    from unbinder.pipeline import run as pipeline
    from unbinder.pipeline.intake import Inputs
    from unbinder.pipeline.workers import Workers

    inputs = Inputs([Path(path) for path in paths], [Path(path) for path in hocr], ocr, batch)
    settings = ws.settings.run
    with Workers(workers or settings.workers, settings.page_seconds) as engine:
        reached = pipeline.run(ws, inputs, engine, onnx_device(device or settings.device), progress, retry_failed)
    return reached and ws.pages.ledger().clean


def import_labels(ws: Workspace, sheet: PathLike, who: str | None = None) -> tuple[int, int]:
    """Store a sheet's labels, all or none. Returns how many it held, and how many of those were new or changed."""
    from unbinder.workspace.label_sheets import SheetReader

    who = who or getpass.getuser()
    labels = SheetReader(ws, Path(sheet), who).read()
    return len(labels), ws.labels.add(labels, who, origin=Path(sheet).name).stored


def export(
    ws: Workspace,
    kind: "Format",
    to: PathLike,
    *,
    types: Collection[str] = (),
    unconfirmed: bool = False,
    progress: Progress = SILENT,
) -> str:
    """Write an export, and say what it holds."""
    from unbinder.workspace.export import formats

    return formats.export(ws, kind, Path(to), types, unconfirmed)
