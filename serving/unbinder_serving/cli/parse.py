"""The command that reads one file without a workspace."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from unbinder_serving.cli.options import SOME_FAILED, ConfigOption, DeviceOption, OcrOption, WorkersOption

if TYPE_CHECKING:
    from unbinder.records.documents import ParsedPage

OVERLAY_SIDE = 1650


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
    out, failed = sys.stdout.buffer, False
    with api.parse(file, Settings.of(config), ocr, device, workers) as pages:
        out.write(opening)
        for page in pages:
            out.write(between * (page.id.number > 1))
            out.write(to_json(view_page(page)) if kind == "json" else page_markdown(page).encode())
            if page.reading.status == "failed":
                failed = True
                say(f"{file}, page {page.id.number}: {page.reading.reason}", stderr=True)
            elif overlay:
                _write_overlay(file, page, overlay)
        out.write(ending)
    raise typer.Exit(SOME_FAILED if failed else 0)


def _write_overlay(file: Path, page: "ParsedPage", folder: Path) -> None:
    from contextlib import closing

    from PIL import Image

    from unbinder.export.overlay import draw_overlay
    from unbinder.reading.render import upright_image
    from unbinder.reading.source import open_source

    with closing(open_source(file)) as source:
        image = upright_image(source, page.id.number, page.reading, OVERLAY_SIDE)
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(draw_overlay(image, page)).save(folder / f"{file.stem}-{page.id.number:04}.png")
