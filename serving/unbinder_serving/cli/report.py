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
    from unbinder.errors import UnbinderError
    from unbinder.report.page import write_report
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import TerminalProgress, say

    # A slip of the hand must not put the report in the place of an original.
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise UnbinderError(f"{output}: the report is an HTML page, so give a name that ends in .html")
    with Workspace(workspace) as ws, TerminalProgress() as progress:
        output = output or ws.root / "report.html"
        api.refresh(ws, progress=progress)
        write_report(ws, output, progress)
    say(f"Wrote {output}")
