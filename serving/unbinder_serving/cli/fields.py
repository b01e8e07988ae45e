"""The command that lists the names from which a dataset's columns can be made."""

from typing import Annotated

import typer

from unbinder_serving.cli.options import WorkspaceOption

DOCUMENTS_LOOKED_AT = 500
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

    from unbinder.errors import UnbinderError
    from unbinder.extract.coverage import cover
    from unbinder.pipeline.run import relearn_forms
    from unbinder.pipeline.stored import document_facts
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import TerminalProgress, say, show_table

    with Workspace(workspace) as ws:
        with TerminalProgress() as progress:
            if relearn:
                relearn_forms(ws)
            api.refresh(ws, progress=progress)
        counts = ws.pages.documents_by_type()
        if not counts:
            raise UnbinderError(f"{ws.root} has no documents yet; add some with `unbinder run`")
        if missing := [kind for kind in types or () if kind not in counts]:
            raise UnbinderError(f"no document has the type {missing[0]!r}; the types are {', '.join(counts)}")
        for kind in types or counts:
            docids = ws.pages.first_pages(kind, DOCUMENTS_LOOKED_AT)
            found = cover(document_facts(ws, document) for document in filter(None, map(ws.pages.document, docids)))
            show_table(
                ("Name", "Kind", "Coverage", *map(str.capitalize, STATES), "Examples"),
                [
                    (
                        *(each.name, each.kind, f"{each.documents / len(docids):.0%}"),
                        *(each.states[state] for state in STATES),
                        "; ".join(shorten(example, EXAMPLE_LENGTH, placeholder="…") for example in each.examples),
                    )
                    for each in found[:limit]
                ],
                f"{kind}: {len(docids):,} of {counts[kind]:,} documents",
            )
            if found[limit:]:
                say(f"Rarer names, which a higher --limit lists: {len(found) - limit:,}\n")
