"""The command that lists the documents that were released more than once."""

from typing import Annotated

import typer

from unbinder_serving.cli.options import LARGEST_COUNT, WorkspaceOption


def duplicates(
    workspace: WorkspaceOption,
    differing: Annotated[bool, typer.Option("--differing", help="Only copies that withhold different things.")] = False,
    limit: Annotated[int, typer.Option(min=0, max=LARGEST_COUNT, help="How many groups to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, max=LARGEST_COUNT, help="How many groups to pass over first.")] = 0,
) -> None:
    """List the copies of each document, and what one withholds that another shows."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    with working_in(workspace) as (ws, progress):
        api.refresh(ws, progress=progress)
        found = api.duplicates(ws, differing=differing, offset=offset, limit=limit)
    for group in found.groups:
        for place, copy in enumerate(group.copies):
            indent = "  = " if place else ""
            say(f"{indent}{copy.file}, page {copy.document.pages[0].number}")
            for each in copy.withholds:
                under = f" under {each.code}" if each.code else ""
                say(f"      page {each.page.number} withholds{under}: {each.text}")
    shown = f", of which {len(found.groups):,} are shown" if len(found.groups) < found.total else ""
    say(f"Groups of copies: {found.total:,}{shown}")
