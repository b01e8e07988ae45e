"""Commands that learn codes for narratives, apply them, and show the narratives' topics."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unbinder_serving.cli.options import DeviceOption, NewWorkspaceOption, ToOption, WorkspaceOption, existing

if TYPE_CHECKING:
    from unbinder.workspace import Workspace
    from unbinder_training.codes.trainer import Evaluation


def train_codes(
    workspace: NewWorkspaceOption,
    sheet: Annotated[
        Path | None, typer.Option("--from", help="Learn from a sheet with the columns text and codes instead.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A recipe, such as configs/codes.yaml.")] = None,
    device: DeviceOption = None,
) -> None:
    """Learn your codes from the narratives that people have coded."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import TerminalProgress, say
    from unbinder_training.codes.recipe import CodeRecipe
    from unbinder_training.recipes import load_recipe

    recipe = load_recipe(CodeRecipe(), config)
    with Workspace(workspace if sheet else existing(workspace)) as ws:
        with TerminalProgress() as progress:
            evaluation = api.train_codes(ws, recipe, sheet=sheet, device=device, progress=progress)
        _show_scores(evaluation, recipe.fewest_examples)
        _show_agreement(ws)
        say(f"Saved {ws.models.latest('codes')}. `unbinder run` applies it to documents, `unbinder code` to a sheet.")


def code(
    sheet: Annotated[Path, typer.Argument(metavar="TEXTS", help="A sheet with the columns id and text.")],
    workspace: WorkspaceOption,
    to: ToOption,
    device: DeviceOption = None,
) -> None:
    """Give codes to a sheet of texts."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    with working_in(workspace) as (ws, progress):
        rows = api.code_texts(ws, sheet, to, device=device, progress=progress)
    left = f"; left uncoded, with no word that the model knows: {rows['uncoded']:,}" if rows["uncoded"] else ""
    say(f"Wrote {to / 'predictions.csv'}. Texts coded: {rows['coded']:,}{left}.")


def topics(
    workspace: WorkspaceOption,
    sheet: Annotated[Path | None, typer.Option("--from", help="Find the topics of a sheet with a text column.")] = None,
    count: Annotated[int | None, typer.Option(min=1, max=50, help="Find up to this many topics afresh.")] = None,
) -> None:
    """Show each topic's words and typical narratives: the model's topics, or new ones if there is no model."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    with working_in(workspace) as (ws, progress):
        found = api.topics(ws, sheet, count, progress=progress)
    for number, topic in enumerate(found, 1):
        say(f"Topic {number}, the strongest in {topic.narratives:,} narratives: {', '.join(topic.words)}")
        say("".join(f"  {name}  {excerpt}\n" for name, excerpt in topic.typical))


def _show_scores(evaluation: "Evaluation", fewest: int) -> None:
    from unbinder_serving.cli.terminal import say, show_table

    rows = []
    for each in evaluation.by_code:
        counts = each.counts
        examples = counts.right + counts.missed
        rows.append(
            (each.code, examples, counts.precision, counts.recall, counts.f1, each.average_precision, each.threshold)
        )
    show_table(("Code", "Examples", "Precision", "Recall", "F1", "Average precision", "Threshold"), rows)
    show_table(("Measure", "Score"), evaluation.scores.items(), evaluation.method)
    if evaluation.scarce:
        say(f"Not learned until {fewest} narratives have the code and {fewest} lack it: {'; '.join(evaluation.scarce)}")


def _show_agreement(ws: "Workspace") -> None:
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import show_table

    if rows := api.coder_agreement(ws):
        title = f"Agreement on the {rows[0].documents:,} documents that two people or more coded"
        show_table(
            ("Code", "Given", "Differences", "Alpha"), [(r.code, r.given, r.differences, r.alpha) for r in rows], title
        )
