"""The commands that take a file apart into an archive and put it back together."""

from pathlib import Path
from typing import Annotated

import typer

from unbinder.errors import UnbinderError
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
    from unbinder.export.archive import pack_pages
    from unbinder.writing import whole_or_absent
    from unbinder_serving.cli.one_file import pages_of
    from unbinder_serving.cli.terminal import say

    _check_paths(file, output, force)
    with pages_of(file, config, ocr, device, workers) as pages, whole_or_absent(output) as partial:
        packed = pack_pages(file, pages, partial)
    overlap = "not measured" if packed.ink_overlap is None else f"{packed.ink_overlap:.3f}"
    say(f"{output}: {_count(packed.pages)}, size ratio {packed.size_ratio:.2f}, ink overlap {overlap}")
    _finish(file, packed.failed, packed.fault)


def restore(archive: Path, output: OutputOption, force: ForceOption = False) -> None:
    """Rebuild a searchable PDF from an archive alone."""
    from unbinder.export.archive import restore_archive
    from unbinder.writing import whole_or_absent
    from unbinder_serving.cli.terminal import say

    _check_paths(archive, output, force)
    with whole_or_absent(output) as partial:
        restored = restore_archive(archive, partial)
    say(f"{output}: {_count(restored.pages)}")
    _finish(archive, restored.failed, restored.fault)


def _check_paths(given: Path, output: Path, force: bool) -> None:
    if not given.is_file():
        raise UnbinderError(f"{given} is not a file; check the path")
    if output.is_dir() or (output.exists() and output.samefile(given)):
        raise UnbinderError(f"{output} is a folder or the input itself; name another file after -o")
    # A restored PDF is a likeness, and must not take the place of the original by a slip.
    if output.exists() and not force:
        raise UnbinderError(f"{output} exists; name another file, or add --force to replace it")


def _count(pages: int) -> str:
    return f"{pages:,} page{'s' * (pages != 1)}"


def _finish(file: Path, failed: dict[int, str], fault: str) -> None:
    from unbinder_serving.cli.terminal import say

    for number, reason in failed.items():
        say(f"{file}, page {number}: {reason}. A notice stands in its place.", stderr=True)
    if fault:
        say(fault, stderr=True)
    raise typer.Exit(SOME_FAILED if failed or fault else 0)
