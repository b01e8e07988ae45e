"""Commands that put a workspace behind HTTP."""

from pathlib import Path
from typing import Annotated

import typer

from unbinder_serving.cli.options import DeviceOption, NewWorkspaceOption, WorkersOption, WorkspaceOption


def serve(
    workspace: NewWorkspaceOption,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 3000,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines connect.")] = "127.0.0.1",
    device: DeviceOption = None,
    workers: WorkersOption = None,
) -> None:
    """Serve the review app and the HTTP API."""
    from unbinder.config.run import RunSettings
    from unbinder_serving.cli.terminal import say
    from unbinder_serving.service import launch

    given = {name: value for name, value in {"device": device, "workers": workers}.items() if value}
    launch.serve(workspace, host, port, RunSettings.model_validate(given), say)


def bento(
    workspace: WorkspaceOption,
    to: Annotated[
        Path | None, typer.Option("--to", help="Store the models and write the folder, but do not build.")
    ] = None,
) -> None:
    """Build a Bento that serves the workspace's newest models. It holds none of the pages or labels."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    with Workspace(workspace) as ws:
        tag = api.bento(ws, to)
    if to:
        say(f"Wrote {to}; run `bentoml build --do-not-track` in it, on this machine.")
    else:
        say(f"Built {tag}.\nTo serve it: bentoml serve --do-not-track {tag}")
        say(f"To make an image: bentoml containerize --do-not-track {tag}")
