"""Commands that move labels to and from Label Studio."""

from pathlib import Path
from typing import Annotated

import typer

from unbinder_serving.cli.options import ToOption, WhoOption, WorkspaceOption


def export_label_studio(
    workspace: WorkspaceOption,
    to: ToOption = Path("label-studio"),
    sample: Annotated[
        int | None, typer.Option(help="The number of a sample to export.", show_default="the labelled pages")
    ] = None,
) -> None:
    """Write pages as Label Studio tasks, with labels as annotations and suggestions as predictions."""
    from unbinder.labelling.label_studio.writing import INTERFACE, TASKS
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    with working_in(workspace) as (ws, progress):
        written, unread = api.export_label_studio(ws, to, sample, progress=progress)
    say(f"Wrote {written:,} tasks to {to / TASKS}, and the labelling interface to {to / INTERFACE}.")
    if unread:
        say(f"Left out because they could not be read: {unread:,} pages.")
    say(f"For the pictures, give Label Studio {to.resolve()} as its local files root.")


def import_label_studio(
    file: Annotated[Path, typer.Argument(help="A project exported from Label Studio as JSON.")],
    workspace: WorkspaceOption,
    who: WhoOption = None,
) -> None:
    """Store the annotations of a Label Studio export."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    with Workspace(workspace) as ws:
        done = api.import_label_studio(ws, file, who)
    say(f"Read {done.labels:,} labels from {done.annotated:,} of {done.tasks:,} tasks; changes: {done.changed:,}.")
    if done.passed_over:
        say(f"Passed over: {done.passed_over:,} older annotations, or results other than choices, boxes and relations.")
