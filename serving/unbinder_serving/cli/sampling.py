"""The command that draws a sample to label."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from unbinder_serving.cli.options import WorkspaceOption


def sample(
    workspace: WorkspaceOption,
    strategy: Annotated[
        Literal["mix", "uniform", "stratified", "uncertain", "rare", "cluster"] | None,
        typer.Option(help="uniform and stratified are audits, which can correct counts.", show_default="mix"),
    ] = None,
    count: Annotated[
        int, typer.Option("--count", "-n", min=1, help="How many; when stratified, from each stratum.")
    ] = 20,
    documents: Annotated[bool, typer.Option("--documents", help="Draw whole documents, not pages.")] = False,
    regions: Annotated[bool, typer.Option("--regions", help="Write a row for each line, for region labels.")] = False,
    by: Annotated[
        str | None, typer.Option(help="Stratify by file, batch, type, cluster or a name in index.metadata.")
    ] = None,
    page_type: Annotated[str | None, typer.Option("--type", help="Only this predicted type.")] = None,
    cluster: Annotated[int | None, typer.Option(help="Only this cluster.")] = None,
    salt: Annotated[str, typer.Option(help="Any text. Another salt gives another sample.")] = "",
    to: Annotated[Path | None, typer.Option("--to", help="The folder to write to.", show_default="WS/samples")] = None,
) -> None:
    """Write one PDF of pages to review, and a pre-filled sheet for `labels import`."""
    from unbinder.errors import UnbinderError
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, working_in

    strategy = strategy or ("stratified" if by else "mix")
    if by and strategy != "stratified":
        raise UnbinderError(f"--by is for stratified samples, not for {strategy}")
    with working_in(workspace) as (ws, progress):
        review = api.sample(
            ws,
            strategy,
            count,
            "documents" if documents else "pages",
            to=to,
            page_type=page_type,
            regions=regions,
            progress=progress,
            by=by or "file",
            salt=salt,
            cluster=cluster,
        )
    drawn = review.sample
    say(f"Sample {drawn.id} ({strategy}): {len(drawn.drawn):,} of {drawn.population:,} {drawn.unit}.")
    say(f"Look through {review.pdf} ({review.pages:,} pages) and fill in {review.sheet}.")
    answers = "label" if regions else "page_type and starts_document"
    say(f"Put x under `confirmed` where the suggestion is right, or write {answers}. Then `unbinder labels import` it.")
    if drawn.audit:
        say("This is an audit: label every row, and `unbinder report` corrects its counts from it.")
