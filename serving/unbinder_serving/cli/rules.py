"""The command that tries a rules file on the collection."""

from pathlib import Path
from typing import Annotated

import typer

from unbinder_serving.cli.options import WorkspaceOption

TITLES = {"types": "Page types", "starts": "Document starts", "lines": "Line labels"}


def rules(
    workspace: WorkspaceOption,
    file: Annotated[
        Path | None, typer.Argument(help="A YAML file, which becomes the workspace's rules.", show_default="rules.yaml")
    ] = None,
    to: Annotated[Path | None, typer.Option("--to", help="A folder for sheets of all that the rules classify.")] = None,
) -> None:
    """Classify pages and lines by rules, and show their coverage, conflicts and accuracy."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, show_table, working_in

    with working_in(workspace) as (ws, progress):
        findings, written = api.try_rules(ws, file, to, progress=progress)
    for each in findings:
        show_table(
            ("Rule", "Votes for", "Coverage", "Conflicts", "Estimated accuracy", "Labelled", "Accuracy on those"),
            [
                (t.name, t.answer, t.coverage, t.conflicts, t.estimated, t.checked, t.accuracy)
                for t in (*each.rules, each.together)
            ],
            f"{TITLES[each.question]}, tried on {each.items:,} {'lines' if each.question == 'lines' else 'pages'}",
        )
        say(f"Suggested: {', '.join(f'{name} {count:,}' for name, count in each.answers.items()) or 'nothing'}\n")
    for path, count in written.items():
        say(f"{path}: {count:,} rows")
    say(
        "These pre-fill samples and the review app, and label nothing. Those with `adopt: true` decide in the next run."
    )
