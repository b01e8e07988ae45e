"""The command that writes the report on a collection."""

from pathlib import Path
from typing import Annotated

import typer

from unbinder_serving.cli.options import WorkspaceOption


def report(
    workspace: WorkspaceOption,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The HTML file.", show_default="report.html in the workspace")
    ] = None,
) -> None:
    """Write one HTML page of the counts, how far they can be trusted, and how they were made."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    with working_in(workspace) as (ws, progress):
        written = api.report(ws, output, progress=progress)
    say(f"Wrote {written}")
