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
    from functools import partial

    from unbinder.labelling.label_studio.writing import INTERFACE, TASKS, export_tasks, labelled_pages
    from unbinder.labelling.sampling.drawing import pages_to_review
    from unbinder.labelling.sampling.suggesting import suggested_labels
    from unbinder.workspace import Workspace
    from unbinder.workspace.samples import get_sample
    from unbinder_serving.cli.terminal import TerminalProgress, say

    with Workspace(workspace) as ws, TerminalProgress() as progress:
        pages = labelled_pages(ws) if sample is None else pages_to_review(ws, get_sample(ws, sample))
        written = export_tasks(ws, pages, to, partial(suggested_labels, ws), progress)
    say(f"Wrote {written:,} tasks to {to / TASKS}, and the labelling interface to {to / INTERFACE}.")
    if written < len(pages):
        say(f"Left out because they could not be read: {len(pages) - written:,} pages.")
    say(f"For the pictures, give Label Studio {to.resolve()} as its local files root.")


def import_label_studio(
    file: Annotated[Path, typer.Argument(help="A project exported from Label Studio as JSON.")],
    workspace: WorkspaceOption,
    who: WhoOption = None,
) -> None:
    """Store the annotations of a Label Studio export."""
    import getpass

    from unbinder.labelling.label_studio import import_tasks
    from unbinder.workspace import Workspace
    from unbinder_serving.cli.terminal import say

    with Workspace(workspace) as ws:
        done = import_tasks(ws, file, who or getpass.getuser())
    say(f"Read {done.labels:,} labels from {done.annotated:,} of {done.tasks:,} tasks; changes: {done.changed:,}.")
    if done.passed_over:
        say(f"Passed over: {done.passed_over:,} older annotations, or results other than choices, boxes and relations.")
