"""Commands that move labels in and out."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from unbinder_serving.cli.options import ToOption, WhoOption, WorkspaceOption


def import_labels(
    file: Annotated[Path, typer.Argument(help="A sheet of page, region, link, code, value or redaction labels.")],
    workspace: WorkspaceOption,
    who: WhoOption = None,
) -> None:
    """Store labels from a CSV file or workbook. Its columns say which kind they are."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    with working_in(workspace) as (ws, progress):
        read, stored = api.import_labels(ws, file, who, progress=progress)
        types = Counter(label.page_type or "(no type)" for label in ws.labels.pages().values())
    say(f"Read {read:,} labels, of which {stored:,} are new or changed.")
    if types:
        # A misspelt type or column shows here, before a model learns it.
        say("Pages labelled so far: " + ", ".join(f"{kind} {count:,}" for kind, count in sorted(types.items())))


def export_labels(
    workspace: WorkspaceOption,
    to: ToOption = Path("labels"),
) -> None:
    """Write the labels as sheets that `labels import` reads back."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    with Workspace(workspace) as ws:
        written = api.export_labels(ws, to)
    say("\n".join(f"{to / name}.csv: {rows:,} rows" for name, rows in written.items()) or "There are no labels yet.")


def rename(
    kind: Literal["type", "label", "code"], old: str, new: str, workspace: WorkspaceOption, who: WhoOption = None
) -> None:
    """Rename a page type, a region label or a code. If the new name is in use, the two are merged."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    with Workspace(workspace) as ws:
        change = api.rename(ws, kind, old, new, who)
    say(f"Labels changed: {change.stored:,}. A model keeps the old name until it is trained again.")
