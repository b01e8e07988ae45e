"""The commands that take a file apart into an archive and put it back together."""

from pathlib import Path
from typing import Annotated

import typer

from unbinder_serving.cli.options import SOME_FAILED, ConfigOption, DeviceOption, OcrOption, WorkersOption

OutputOption = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]


def pack(
    file: Path,
    output: OutputOption,
    force: ForceOption = False,
    ocr: OcrOption = None,
    config: ConfigOption = None,
    device: DeviceOption = None,
    workers: WorkersOption = None,
) -> None:
    """Store a file's words, tables and figures with their places in a zip archive, without its covered text."""
    from unbinder.config import Settings
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    packed = api.pack(file, output, Settings.of(config), force, ocr=ocr, device=device, workers=workers)
    overlap = "not measured" if packed.ink_overlap is None else f"{packed.ink_overlap:.3f}"
    say(f"{output}: {_pages(packed.pages)}, size ratio {packed.size_ratio:.2f}, ink overlap {overlap}")
    _exit_with_failures(file, packed.failed, packed.fault)


def restore(archive: Path, output: OutputOption, force: ForceOption = False) -> None:
    """Rebuild a searchable PDF from an archive alone."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    restored = api.restore(archive, output, force)
    say(f"{output}: {_pages(restored.pages)}")
    _exit_with_failures(archive, restored.failed, restored.fault)


def _pages(pages: int) -> str:
    return "1 page" if pages == 1 else f"{pages:,} pages"


def _exit_with_failures(file: Path, failed: dict[int, str], fault: str) -> None:
    from unbinder_serving.cli.terminal import say

    for number, reason in failed.items():
        say(f"{file}, page {number}: {reason}. A notice stands in its place.", stderr=True)
    if fault:
        say(fault, stderr=True)
    raise typer.Exit(SOME_FAILED if failed or fault else 0)
