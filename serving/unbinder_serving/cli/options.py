"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def existing(folder: Path) -> Path:
    """The folder, if it is a workspace. A mistyped name must not pass for a collection in which nothing is found."""
    if folder and not any((folder / part).exists() for part in ("labels.sqlite", "results.sqlite", "unbinder.yaml")):
        raise typer.BadParameter(f"{folder} is not a workspace; check the name, or start one with `unbinder run`")
    return folder


WorkspaceOption = Annotated[Path, typer.Option("--workspace", "-w", help="The workspace folder.", callback=existing)]
NewWorkspaceOption = Annotated[Path, typer.Option("--workspace", "-w", help="The workspace folder; made if it is new.")]
SettingsOption = Annotated[
    Path | None, typer.Option("--workspace", "-w", help="Use this workspace's settings.", callback=existing)
]
WhoOption = Annotated[str | None, typer.Option(help="Whose labels they are.", show_default="your login")]
DeviceOption = Annotated[
    Literal["auto", "cpu", "cuda"] | None,
    typer.Option(help="auto falls back to the CPU; cuda fails without a GPU.", show_default="auto"),
]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes that read pages.", show_default="one a core")]
ConfigOption = Annotated[Path | None, typer.Option(help="A YAML file of settings.", dir_okay=False)]
ToOption = Annotated[Path, typer.Option("--to", help="The folder to write to.")]
OcrOption = Annotated[
    Literal["auto", "force", "reuse", "never"] | None,
    typer.Option(
        help="auto: OCR whatever is not visible digital text. force: OCR every page. "
        "reuse: trust hidden text layers. never: no OCR.",
        show_default="auto",
    ),
]

LARGEST_COUNT = 10**9
"""The most that a limit or an offset may be, which keeps it within SQLite's integers."""
COULD_NOT_RUN = 2
"""The exit status when the work could not be done."""
SOME_FAILED = 3
"""The exit status when the work is done but some files or pages failed."""
