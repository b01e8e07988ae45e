"""Operations on one file, which joins no collection."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbinder.config import Settings
from unbinder.config.layex import LayexSettings
from unbinder.config.reading import OcrMode
from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError, UnreadableFile
from unbinder.pipeline.runtime import Runtime
from unbinder.records.documents import PageId, ParsedPage
from unbinder.workspace import Workspace
from unbinder.workspace.models import Models
from unbinder.writing import whole_or_absent
from unbinder_serving.runtime import open_runtime

if TYPE_CHECKING:
    from unbinder.export.archive.pack import Packed
    from unbinder.export.archive.restore import Restored
    from unbinder.layex.output import WrittenTable
    from unbinder.layex.sources import TableSource
    from unbinder.pipeline.stage import Stage

OVERLAY_SIDE = 1650
MADE_BY = {"pages": "train pages", "regions": "train regions", "clusters": "discover"}
"""The command that makes each kind of model."""


@contextmanager
def parse(
    file: Path,
    settings: Settings,
    ocr: OcrMode | None = None,
    device: DeviceChoice | None = None,
    workers: int | None = None,
    runtime: Runtime | None = None,
) -> Iterator[Iterator[ParsedPage]]:
    """The file's pages in order, which workers read while the block lasts. A server gives its open `runtime`."""
    from unbinder.pipeline import parse_file

    if ocr:
        settings = settings.model_copy(update={"reading": settings.reading.model_copy(update={"ocr": ocr})})
    with nullcontext(runtime) if runtime else open_runtime(settings, device, workers) as runtime:
        handwriting = runtime.handwriting(settings.reading, runtime.ocr_device)
        yield parse_file(file, settings, runtime.executor, runtime.ocr_device, handwriting)


@contextmanager
def run_alone(
    file: Path, settings: Settings, models: Models, runtime: Runtime, until: "Stage[Any]", needs: str = ""
) -> Iterator[Workspace]:
    """The file's results up to a stage, with another workspace's models, of which `needs` must be one."""
    from unbinder.pipeline.intake import Inputs
    from unbinder.pipeline.run import run

    with Workspace.in_memory(file.parent, settings, models) as ws:
        if needs and not ws.models.latest(needs):
            raise UnbinderError(f"the workspace has no {needs} model yet; `unbinder {MADE_BY[needs]}` makes one")
        run(ws, Inputs([file], members=False), runtime, until=until)
        (found,) = ws.files
        ledger = ws.pages.ledger()
        # As with parsing, a file that has lost pages is refused unless a failed page tells of the loss.
        if ledger.pending or ledger.failed == ledger.pages or (found.reason and not ledger.failed):
            cause = found.reason or ws.pages.get(PageId(found.fileid, 1)).reason or "it could not be opened"
            raise UnreadableFile(f"{found.name}: {cause}")
        yield ws


def tables(
    file: Path, to: Path, settings: LayexSettings, pages: Iterable[ParsedPage], hidden: bool = False
) -> Iterator[tuple["TableSource", list["WrittenTable"]]]:
    """Write a file's tables as tidy records, yielding each worksheet or page table with what was made of it.

    `pages` is left unread for a workbook or a CSV file.
    """
    from unbinder.layex.output import write_tables
    from unbinder.layex.sources import page_sources, sheet_sources
    from unbinder.layex.tidy import check_settings
    from unbinder.spreadsheets.suffixes import TABLE_FILE_SUFFIXES

    check_settings(settings)
    is_spreadsheet = file.suffix.lower() in TABLE_FILE_SUFFIXES
    sources = sheet_sources(file, hidden_too=hidden) if is_spreadsheet else page_sources(pages)
    yield from write_tables(sources, file, to, settings)


def write_overlay(file: Path, page: ParsedPage, folder: Path) -> None:
    """Write a picture of a parsed page with its regions, their order and its cells."""
    from PIL import Image

    from unbinder.export.overlay import draw_overlay
    from unbinder.reading.render import upright_image
    from unbinder.reading.source import open_source

    with closing(open_source(file)) as source:
        image = upright_image(source, page.id.number, page.reading, OVERLAY_SIDE)
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(draw_overlay(image, page)).save(folder / f"{file.stem}-{page.id.number:04}.png")


def pack(file: Path, output: Path, settings: Settings, force: bool = False, **reading: Any) -> "Packed":
    """Store a file's words, tables and figures in an archive. `reading` holds the options of `parse`."""
    from unbinder.export.archive import pack_pages

    _check_paths(file, output, force)
    with parse(file, settings, **reading) as pages, whole_or_absent(output) as partial:
        return pack_pages(file, pages, partial)


def restore(archive: Path, output: Path, force: bool = False) -> "Restored":
    """Rebuild a searchable PDF from an archive alone."""
    from unbinder.export.archive import restore_archive

    _check_paths(archive, output, force)
    with whole_or_absent(output) as partial:
        return restore_archive(archive, partial)


def _check_paths(given: Path, output: Path, force: bool) -> None:
    if not given.is_file():
        raise UnbinderError(f"{given} is not a file; check the path")
    if output.is_dir() or (output.exists() and output.samefile(given)):
        raise UnbinderError(f"{output} is a folder or the input itself; name another file after -o")
    # A restored PDF is a likeness, and must not take the place of the original by a slip.
    if output.exists() and not force:
        raise UnbinderError(f"{output} exists; name another file, or add --force to replace it")
