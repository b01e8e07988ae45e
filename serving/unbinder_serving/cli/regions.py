"""Commands that train and evaluate region taggers."""

from typing import Annotated, Literal

import typer

from unbinder_serving.cli.options import ConfigOption, DeviceOption, WorkspaceOption

PerTypeOption = Annotated[
    bool | None, typer.Option("--per-type/--shared", help="A tagger for each document type, or one for all.")
]


def train_regions(
    workspace: WorkspaceOption,
    model: Annotated[
        Literal["auto", "crf", "layoutlm"] | None,
        typer.Option(help="auto chooses by the labels, the hardware and held-out documents.", show_default="auto"),
    ] = None,
    per_type: PerTypeOption = None,
    config: ConfigOption = None,
    device: DeviceOption = None,
) -> None:
    """Learn your region labels and key-value links. The next `run` tags the collection."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in
    from unbinder_training.recipes import load_recipe

    with working_in(workspace) as (ws, progress):
        recipe = load_recipe(ws.settings.regions, config, model=model, per_type=per_type)
        trained = api.train_regions(ws, recipe, device=device, progress=progress)
    say("\n".join([*map(str, trained), "`unbinder run` now tags the collection."]))


def evaluate_regions(
    workspace: WorkspaceOption,
    model: Annotated[Literal["crf", "layoutlm"] | None, typer.Option(help="The tagger.", show_default="crf")] = None,
    per_type: PerTypeOption = None,
    worst: Annotated[int, typer.Option(min=1, help="How many documents to list.")] = 20,
    config: ConfigOption = None,
    device: DeviceOption = None,
) -> None:
    """Cross-validate a tagger over its parameter grid, with scores for each label and the worst documents first."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, show_table, working_in
    from unbinder_training.recipes import load_recipe

    with working_in(workspace) as (ws, progress):
        recipe = load_recipe(ws.settings.regions, config, model=model, per_type=per_type)
        results = api.evaluate_regions(ws, recipe, device=device, progress=progress)
    for kind, trials in results.items():
        best = trials[0]
        scores = list(best.tally.scores)
        say(f"{best.name}{f' for {kind}' if kind else ''}, with each of {len(best.documents)} documents held out")
        grid = ([*t.point.values(), t.unlabelled_pages, *map(t.tally.scores.get, scores)] for t in trials)
        show_table([*best.point, "unlabelled pages", *scores], grid)
        labels = best.tally.labels.items()
        show_table(
            ["label", "right", "spurious", "missed", "precision", "recall", "f1"],
            ((label, c.right, c.spurious, c.missed, c.precision, c.recall, c.f1) for label, c in labels),
        )
        show_table(["document", *scores], ([name, *map(t.scores.get, scores)] for name, t in best.worst_first[:worst]))
