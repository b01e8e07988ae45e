"""Commands that train and score the model of page types and document starts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unbinder_serving.cli.options import DeviceOption, WorkspaceOption, existing

if TYPE_CHECKING:
    from unbinder_training.pages.evaluation import Evaluation

WORST_SHOWN = 10
RecipeOption = Annotated[Path | None, typer.Option("--config", help="A recipe, such as configs/pages.yaml.")]


def train_pages(
    workspace: WorkspaceOption,
    config: RecipeOption = None,
    fine_tune: Annotated[bool, typer.Option("--fine-tune", help="Train the encoders too. Slow on a CPU.")] = False,
    device: DeviceOption = None,
) -> None:
    """Learn page types and where documents start."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in
    from unbinder_training.pages.recipe import PageRecipe
    from unbinder_training.recipes import load_recipe

    recipe = load_recipe(PageRecipe(), config, fine_tune={"enabled": True} if fine_tune else None)
    with working_in(workspace) as (ws, progress):
        evaluation = api.train_pages(ws, recipe, device=device, progress=progress)
    _show_scores(evaluation)
    say(f"Saved {ws.models.latest('pages')}. The next `run` or `export` applies it.")


def evaluate_pages(workspace: WorkspaceOption, config: RecipeOption = None) -> None:
    """Show the page model's scores, its confusion matrix and the documents it does worst on."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import show_table, working_in
    from unbinder_training.pages.recipe import PageRecipe

    with working_in(workspace) as (ws, progress):
        evaluation = api.evaluate_pages(ws, PageRecipe.from_yaml(config) if config else None, progress=progress)
        names = ws.files.names()
    _show_scores(evaluation)
    if not (confusion := evaluation.confusion):
        return
    by_type = [(kind, c.right + c.missed, c.precision, c.recall, c.f1) for kind, c in evaluation.by_type.items()]
    show_table(("Type", "Pages", "Precision", "Recall", "F1"), by_type)
    labelled = sorted({kind for kind, _ in confusion})
    predicted = sorted({kind for _, kind in confusion})
    matrix = [(row, *(confusion[row, column] for column in predicted)) for row in labelled]
    show_table(("Labelled \\ predicted", *predicted), matrix)
    worst = [
        (names[d.first.fileid], d.first.number, len(d.labels), d.labels[0].page_type, d.wrong_types, d.wrong_starts)
        for d in evaluation.worst[:WORST_SHOWN]
    ]
    if worst:
        show_table(("File", "First page", "Pages", "Type", "Wrong types", "Wrong starts"), worst, "Worst documents")


def evaluate_by_default(
    context: typer.Context,
    workspace: Annotated[Path | None, typer.Option("--workspace", "-w", help="The workspace folder.")] = None,
    config: RecipeOption = None,
) -> None:
    if not context.invoked_subcommand:
        evaluate_pages(existing(workspace or context.fail("Missing option '--workspace' / '-w'.")), config)


def _show_scores(evaluation: "Evaluation") -> None:
    from unbinder_serving.cli.terminal import say, show_table

    say(evaluation.method)
    if scores := evaluation.scores:
        show_table(("Measure", "Score"), scores.items())
