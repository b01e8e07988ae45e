"""The command that reads one file without a workspace."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from unbinder_serving.cli.options import SOME_FAILED, ConfigOption, DeviceOption, OcrOption, WorkersOption


def parse(
    file: Path,
    kind: Annotated[Literal["json", "markdown"], typer.Option("--format")] = "json",
    overlay: Annotated[Path | None, typer.Option(help="A folder for pictures of regions, order and cells.")] = None,
    ocr: OcrOption = None,
    config: ConfigOption = None,
    device: DeviceOption = None,
    workers: WorkersOption = None,
) -> None:
    """Print one file's pages, taken apart into regions in reading order."""
    from pydantic_core import to_json

    from unbinder.config import Settings
    from unbinder.export.markdown import page_markdown
    from unbinder.records.page_view import view_page
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    opening, between, ending = (b'{"pages": [\n', b",\n", b"\n]}\n") if kind == "json" else (b"", b"\n\n---\n\n", b"\n")
    out = sys.stdout.buffer
    failed = False
    with api.parse(file, Settings.of(config), ocr, device, workers) as pages:
        out.write(opening)
        for page in pages:
            if page.id.number > 1:
                out.write(between)
            out.write(to_json(view_page(page)) if kind == "json" else page_markdown(page).encode())
            if page.reading.status == "failed":
                failed = True
                say(f"{file}, page {page.id.number}: {page.reading.reason}", stderr=True)
            elif overlay:
                api.write_overlay(file, page, overlay)
        out.write(ending)
    raise typer.Exit(SOME_FAILED if failed else 0)
