"""The command that shows the main job on a generated pile."""

from pathlib import Path
from typing import Annotated

import typer

from unbinder_serving.cli.options import DeviceOption


def demo(
    folder: Annotated[Path, typer.Argument(help="Where the pile, its workspace and its export go.")] = Path("demo"),
    device: DeviceOption = None,
) -> None:
    """Generate a small pile, read it, learn from a dozen labelled documents, split it and export it."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.summary import show_summary
    from unbinder_serving.cli.terminal import TerminalProgress, say

    with TerminalProgress() as progress:
        api.demo(folder, device=device, progress=progress)
    with Workspace(folder / "workspace") as ws:
        show_summary(ws)
    say(f"The tables are in {folder / 'export'}. To look through the pages: unbinder serve -w {folder / 'workspace'}")
