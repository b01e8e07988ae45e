"""Commands that teach, check and audit the dataset's columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from unbinder_serving.cli.options import WorkspaceOption

if TYPE_CHECKING:
    from unbinder.records.labels import ValueLabel
    from unbinder.workspace import Workspace

LISTED = 30
Table = Literal["documents", "fields", "cells", "records", "messages", "redactions"]


def train_values(
    workspace: WorkspaceOption,
    config: Annotated[Path | None, typer.Option(help="A recipe, such as configs/values.yaml.")] = None,
) -> None:
    """Learn to find each column that people have given values of."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, show_table, working_in
    from unbinder_training.recipes import load_recipe
    from unbinder_training.values.recipe import ValueRecipe

    recipe = load_recipe(ValueRecipe(), config)
    with working_in(workspace) as (ws, progress):
        found = api.train_values(ws, recipe, progress=progress)
        scores = ((c.table, c.column, c.type, c.examples, c.given, c.right) for c in found.by_column)
        show_table(("table", "column", "type", "examples", "given", "right"), scores, "With each example held out:")
        _show_labels(ws, found.not_found, "Not found on their documents' pages:")
        _show_labels(ws, found.in_neighbour, "Found only in the next or last document, so check these boundaries:")
        if found.not_learned:
            say(f"Not learned, with fewer than {recipe.fewest_examples} examples found: {', '.join(found.not_learned)}")
        say(f"Saved {ws.models.latest('values')}. `unbinder run` applies it.")


def evaluate_values(
    truth: Annotated[Path, typer.Argument(help="A sheet of true values: file, page, column, value. It is not stored.")],
    workspace: WorkspaceOption,
    to: Annotated[Path | None, typer.Option("--to", help="A CSV file for all the disagreements.")] = None,
) -> None:
    """Score each column against true values, and list the disagreements."""
    from unbinder.labelling.values.evaluating import Outcome
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, show_table, working_in

    with working_in(workspace) as (ws, progress):
        scores = api.evaluate_values(ws, truth, to, progress=progress)
        names = ws.files.names()
    outcomes = get_args(Outcome)
    show_table(("column", *outcomes), ((name, *(n[each] for each in outcomes)) for name, n in scores.by_column.items()))
    listed = []
    for each in scores.disagreements[:LISTED]:
        page, found = each.anchor.page, each.value and each.value.summary
        listed.append((names.get(page.fileid), page.number, each.anchor.column, each.truth, found))
    if listed:
        show_table(("file", "page", "column", "truth", "found"), listed, "Disagreements:")
    if to or len(scores.disagreements) > LISTED:
        say(f"All {len(scores.disagreements):,} are in {to}." if to else "There are more; --to writes them all.")


def audit(
    workspace: WorkspaceOption,
    column: Annotated[str, typer.Argument(help="Leave it out for all fields, cells or redactions.")] = "",
    table: Annotated[Table, typer.Option(help="The table that the column is in.")] = "documents",
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many values to draw.")] = 60,
    salt: Annotated[str, typer.Option(help="Another salt gives another sample.")] = "",
    to: Annotated[
        Path | None, typer.Option("--to", help="The folder.", show_default="samples in the workspace")
    ] = None,
) -> None:
    """Draw a random sample of a column to mark, so that the report can say how often it is wrong."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    with working_in(workspace) as (ws, progress):
        files = api.write_audit(ws, api.draw_audit(ws, column, table, count, salt=salt, progress=progress), to)
    say(f"Audit {files.audit.id} has {len(files.audit.items):,} of {files.audit.population:,} rows. See {files.page},")
    say(f"mark {files.sheet}, and run `unbinder labels import` on it.")


def doubts(
    workspace: WorkspaceOption,
    to: Annotated[Path | None, typer.Option("--to", show_default="samples/doubts.csv in the workspace")] = None,
) -> None:
    """Write the doubtful values, and the corrections that no longer fit, as a sheet to fill in."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    with working_in(workspace) as (ws, progress):
        sheet = to or ws.root / "samples" / "doubts.csv"
        doubtful, misfits = api.write_value_queue(ws, sheet, progress=progress)
    say(f"Wrote {sheet}. Doubtful values: {doubtful:,}. Corrections that no longer fit: {misfits:,}.")


def _show_labels(ws: "Workspace", labels: Sequence["ValueLabel"], title: str) -> None:
    from unbinder_serving.cli.terminal import show_table

    names = ws.files.names()
    if labels:
        rows = ((names[each.page.fileid], each.page.number, each.anchor.column, each.value) for each in labels)
        show_table(("file", "page", "column", "value"), rows, title)
