"""Commands that teach, check and audit the dataset's columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unbinder_serving.cli.options import WorkspaceOption

if TYPE_CHECKING:
    from unbinder.records.labels import ValueLabel
    from unbinder.workspace import Workspace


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


def _show_labels(ws: "Workspace", labels: Sequence["ValueLabel"], title: str) -> None:
    from unbinder_serving.cli.terminal import show_table

    names = ws.files.names()
    if labels:
        rows = ((names[each.page.fileid], each.page.number, each.anchor.column, each.value) for each in labels)
        show_table(("file", "page", "column", "value"), rows, title)
