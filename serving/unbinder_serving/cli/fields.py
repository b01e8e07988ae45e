"""The command that lists the names from which a dataset's columns can be made."""

from typing import Annotated

import typer

from unbinder_serving.cli.options import WorkspaceOption

EXAMPLE_LENGTH = 30
STATES = ("present", "blank", "redacted", "unreadable")


def fields(
    workspace: WorkspaceOption,
    types: Annotated[list[str] | None, typer.Option("--type", help="Only documents of this type.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most names to list for each type.")] = 40,
    relearn: Annotated[bool, typer.Option("--relearn", help="Learn the printed forms afresh first.")] = False,
) -> None:
    """List each type's fields, checkboxes and table columns, with their coverage and examples."""
    from textwrap import shorten

    from unbinder_serving import api
    from unbinder_serving.api.collection import DOCUMENTS_COVERED
    from unbinder_serving.cli.terminal import say, show_table, working_in

    with working_in(workspace) as (ws, progress):
        by_type = api.fields(ws, types or (), relearn=relearn, progress=progress)
        counts = ws.pages.documents_by_type()
    for kind, found in by_type.items():
        sampled = min(counts[kind], DOCUMENTS_COVERED)
        show_table(
            ("Name", "Kind", "Coverage", *map(str.capitalize, STATES), "Examples"),
            [
                (
                    each.name,
                    each.kind,
                    f"{each.documents / sampled:.0%}",
                    *(each.states[state] for state in STATES),
                    "; ".join(shorten(example, EXAMPLE_LENGTH, placeholder="…") for example in each.examples),
                )
                for each in found[:limit]
            ],
            f"{kind}: {sampled:,} of {counts[kind]:,} documents",
        )
        if found[limit:]:
            say(f"Rarer names, which a higher --limit lists: {len(found) - limit:,}\n")
