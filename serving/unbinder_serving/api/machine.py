"""Checking and preparing a machine, trying the main job on it, and packing models for another."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from unbinder.config import Settings
from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.progress import SILENT, Progress
from unbinder.workspace import Workspace
from unbinder_serving.api.collection import export, run
from unbinder_serving.api.labelling import import_labels
from unbinder_serving.api.training import train_pages

if TYPE_CHECKING:
    from unbinder_serving.doctor import Finding


def doctor(settings: Settings, device: DeviceChoice | None = None) -> list["Finding"]:
    """The devices, OCR engines, languages and weights that a run would really use."""
    from unbinder_serving.doctor import check_machine

    return check_machine(settings, device)


def download(settings: Settings) -> Iterator[tuple[str, Path]]:
    """Fetch every pretrained model that the settings allow, yielding its name and folder."""
    from unbinder_models.pages.stock import stock_encoders
    from unbinder_models.weights import pretrained_folder
    from unbinder_serving.doctor import pretrained_names

    # The weights may be carried to a machine that has a GPU and no network.
    yield from ((name, pretrained_folder(name)) for name in pretrained_names(settings, "cuda"))
    yield "The ONNX export of the page encoders", stock_encoders(settings.pages.encoders)


def demo(folder: Path, *, device: DeviceChoice | None = None, progress: Progress = SILENT) -> None:
    """Generate a pile in the folder, and make `workspace` and `export` from it there."""
    from unbinder_training.demo.pile import generate_pile

    marker = folder / ".demo"
    if not marker.exists() and any(folder.glob("*")):
        raise UnbinderError(f"{folder} holds other files, which the demo might overwrite; name a new folder")
    pile = generate_pile(folder)
    marker.touch()
    progress.note(f"Generated {pile.pdf}: {len(pile.documents)} made-up records run together, some of them scanned.")
    with Workspace(folder / "workspace") as ws:
        run(ws, [pile.pdf], device=device, progress=progress)
        progress.note(f"Learning from the first twelve documents, which {pile.labels} labels.")
        import_labels(ws, pile.labels, who="demo")
        train_pages(ws, device=device, progress=progress)
        export(ws, "csv", folder / "export", progress=progress)


def bento(ws: Workspace, to: Path | None = None) -> str | None:
    """Build a Bento of the newest models and give its tag or, with `to`, only write the folder to build."""
    from unbinder_serving.service.bento import write_bento_folder

    with tempfile.TemporaryDirectory() as scratch:
        write_bento_folder(ws, to or Path(scratch))
        if to:
            return None
        # Its usual output advises commands that send telemetry.
        command = [sys.executable, "-m", "bentoml", "build", "--do-not-track", "--output", "tag"]
        built = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, text=True)
    if built.returncode:
        raise UnbinderError("`bentoml build` failed; the lines above say why")
    return built.stdout.rpartition("__tag__:")[2].strip()
