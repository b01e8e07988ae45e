"""Commands that bring a workspace up to date and say what is in it."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from unbinder_serving.cli.options import (
    SOME_FAILED,
    DeviceOption,
    NewWorkspaceOption,
    OcrOption,
    ToOption,
    WorkersOption,
    WorkspaceOption,
)


def run(
    workspace: NewWorkspaceOption,
    paths: Annotated[list[Path] | None, typer.Argument(help="Files or folders to add.")] = None,
    hocr: Annotated[list[Path] | None, typer.Option(help="A folder of hOCR for inputs with the same stem.")] = None,
    ocr: OcrOption = None,
    device: DeviceOption = None,
    workers: WorkersOption = None,
    engine: Annotated[Literal["local", "ray"], typer.Option(help="Where the page stages run.")] = "local",
    address: Annotated[str | None, typer.Option(help="A Ray cluster to use.", show_default="a local one")] = None,
    batch: Annotated[str | None, typer.Option(help="A name for this release.", show_default="its folder")] = None,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Read failed pages again.")] = False,
) -> None:
    """Add files, then bring every stage up to date with the newest labels and models."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.summary import show_summary
    from unbinder_serving.cli.terminal import TerminalProgress

    with Workspace(workspace) as ws:
        with TerminalProgress() as progress:
            complete = api.run(
                ws,
                paths or (),
                hocr=hocr or (),
                ocr=ocr,
                batch=batch,
                device=device,
                workers=workers,
                engine=engine,
                address=address,
                retry_failed=retry_failed,
                progress=progress,
            )
        show_summary(ws)
    raise typer.Exit(0 if complete else SOME_FAILED)


def status(workspace: WorkspaceOption) -> None:
    """Show the ledger of pages, the documents by type, the labels and the models."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.summary import show_summary
    from unbinder_serving.cli.terminal import say

    with Workspace(workspace) as ws:
        show_summary(ws)
        found = api.status(ws)
    say("Labels: " + (", ".join(f"{count:,} {kind}" for kind, count in found.labels.items()) or "none"))
    if found.misfits:
        say(f"Region labels that no longer fit their page's words, and wait in the review app: {found.misfits:,}")
    for model, scores in found.scores.items():
        say(f"Model {model}" + "".join(f"; {name} {score:.3f}" for name, score in scores.items()))


def forget(
    workspace: WorkspaceOption,
    files: Annotated[list[str], typer.Argument(help="Names, as `export` gives them.")],
    undo: Annotated[bool, typer.Option("--undo", help="Add forgotten files again.")] = False,
) -> None:
    """Take files out of the collection and its models, and keep them out. Originals and labels are kept."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import TerminalProgress, say

    with Workspace(workspace) as ws, TerminalProgress() as progress:
        (api.restore_forgotten if undo else api.forget)(ws, files, progress=progress)
    say(f"Files {'added again' if undo else 'forgotten'}: {len(set(files))}. Export again to update earlier exports.")


def export(
    workspace: WorkspaceOption,
    to: ToOption,
    kind: Annotated[Literal["csv", "parquet", "json", "markdown", "hocr", "pdf"], typer.Option("--format")] = "csv",
    types: Annotated[
        list[str] | None,
        typer.Option("--type", help="PDF and Markdown: only documents of this type whose pages a person confirmed."),
    ] = None,
    unconfirmed: Annotated[bool, typer.Option("--unconfirmed", help="With --type, trust the model too.")] = False,
    name: Annotated[
        str | None, typer.Option(help="PDF, Markdown and JSON: name each file by a template: {date}_{from}_{stamp}.")
    ] = None,
) -> None:
    """Write the collection out as tables or as one file for each document."""
    from unbinder.workspace import Workspace
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import TerminalProgress, say

    with Workspace(workspace) as ws:
        with TerminalProgress() as progress:
            written = api.export(ws, kind, to, types=types or (), unconfirmed=unconfirmed, name=name, progress=progress)
        say(f"Wrote {written} to {to}")
        if pending := ws.pages.ledger().pending:
            say(f"Pages not yet read, and marked pending: {pending:,}. `unbinder run` reads them.", stderr=True)
            raise typer.Exit(SOME_FAILED)
