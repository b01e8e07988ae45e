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
    from unbinder.errors import UnbinderError
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.summary import show_summary
    from unbinder_serving.cli.terminal import TerminalProgress, say
    from unbinder_training.demo.pile import generate_pile

    marker = folder / ".demo"
    if not marker.exists() and any(folder.glob("*")):
        raise UnbinderError(f"{folder} holds other files, which the demo might overwrite; name a new folder")
    pile = generate_pile(folder)
    marker.touch()
    say(f"Generated {pile.pdf}: {len(pile.documents)} made-up records run together, some of them scanned.")
    with Workspace(folder / "workspace") as ws:
        with TerminalProgress() as progress:
            api.run(ws, [pile.pdf], device=device, progress=progress)
            progress.note(f"Learning from the first twelve documents, which {pile.labels} labels.")
            api.import_labels(ws, pile.labels, who="demo")
            api.train_pages(ws, device=device, progress=progress)
            api.export(ws, "csv", folder / "export", progress=progress)
        show_summary(ws)
    say(f"The tables are in {folder / 'export'}. To look through the pages: unbinder serve -w {folder / 'workspace'}")
