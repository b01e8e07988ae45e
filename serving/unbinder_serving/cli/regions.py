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
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import TerminalProgress, say
    from unbinder_training.recipes import load_recipe

    with Workspace(workspace) as ws, TerminalProgress() as progress:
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
    from unbinder.workspace import Workspace
    from unbinder_serving.cli.terminal import TerminalProgress, say, show_table
    from unbinder_serving.runtime import open_runtime
    from unbinder_training.recipes import load_recipe
    from unbinder_training.regions import evaluate

    with Workspace(workspace) as ws, TerminalProgress() as progress:
        settings = load_recipe(ws.settings.regions, config, model=model, per_type=per_type)
        with open_runtime(ws.settings, device, progress=progress) as runtime:
            results = evaluate.evaluate_regions(ws, settings, runtime, device or ws.settings.run.device)
    for kind, trials in results.items():
        best, scores = trials[0], list(trials[0].tally.scores)
        say(f"{best.name}{f' for {kind}' if kind else ''}, with each of {len(best.documents)} documents held out")
        grid = ([*t.point.values(), t.unlabelled_pages, *map(t.tally.scores.get, scores)] for t in trials)
        show_table([*best.point, "unlabelled pages", *scores], grid)
        labels = best.tally.labels.items()
        show_table(
            ["label", "right", "spurious", "missed", "precision", "recall", "f1"],
            ((label, c.right, c.spurious, c.missed, c.precision, c.recall, c.f1) for label, c in labels),
        )
        show_table(["document", *scores], ([name, *map(t.scores.get, scores)] for name, t in best.worst_first[:worst]))
