"""The command that searches the collection's text."""

from pathlib import Path
from typing import Annotated

import typer

from unbinder_serving.cli.options import LARGEST_COUNT, WorkspaceOption


def search(
    query: Annotated[str, typer.Argument(help='Words that must all be on the page. "A phrase" and prefix* work too.')],
    workspace: WorkspaceOption,
    regex: Annotated[
        bool, typer.Option("--regex", help="Read the query as a pattern, as rules do, and count.")
    ] = False,
    page_type: Annotated[str | None, typer.Option("--type", help="Only pages of this type.")] = None,
    limit: Annotated[int, typer.Option(min=0, max=LARGEST_COUNT, help="How many pages to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, max=LARGEST_COUNT, help="How many pages to pass over first.")] = 0,
    to: Annotated[Path | None, typer.Option(help="Also write all the pages that match to this CSV file.")] = None,
) -> None:
    """Find pages by their text."""
    from unbinder.workspace import Workspace
    from unbinder.workspace.search import RegexHits
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, show_table

    with Workspace(workspace) as ws:
        found = api.search(ws, query, regex=regex, page_type=page_type, offset=offset, limit=limit)
        written = api.export_search(ws, query, to, regex=regex, page_type=page_type) if to else 0
        ledger = ws.pages.ledger()
    for hit in found.hits:
        snippet = hit.snippet
        for start, end in reversed(hit.marks):
            snippet = f"{snippet[:start]}«{snippet[start:end]}»{snippet[end:]}"
        stamp = f", stamped {hit.stamp}" if hit.stamp else ""
        say(f"{hit.file}, page {hit.page.number} ({hit.page_type}){stamp}\n    {' '.join(snippet.split())}")
    shown = f", of which {len(found.hits):,} are shown" if len(found.hits) < found.total else ""
    say(f"Pages that match: {found.total:,}{shown}")
    if to:
        say(f"Wrote {written:,} rows to {to}")
    if ledger.failed or ledger.pending or ledger.failed_files:
        unread = f"pages: {ledger.failed + ledger.pending:,}; failed files: {ledger.failed_files:,}"
        say(f"Not read, and so not searched: {unread}. `unbinder status` says why.")
    if isinstance(found, RegexHits):
        say(f"Matches: {found.matches:,}. Documents: {found.documents:,}. Pages searched: {found.searched:,}.")
        if found.by_type:
            show_table(("Type", "Pages"), found.by_type.items())
