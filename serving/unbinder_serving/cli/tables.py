"""The command that turns a file's tables into tidy records."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from unbinder_serving.cli.options import (
    SOME_FAILED,
    ConfigOption,
    DeviceOption,
    OcrOption,
    SettingsOption,
    ToOption,
    WorkersOption,
)

if TYPE_CHECKING:
    from unbinder.config.layex import LayexSettings
    from unbinder.layex.output import TableSummary
    from unbinder.records.documents import ParsedPage

EXPLAIN_BATCH = 500


def tables(
    file: Annotated[Path, typer.Argument(help="A workbook, a CSV file, a PDF or a scan.")],
    to: ToOption,
    layex: Annotated[list[str] | None, typer.Option(help="A pattern to use in place of the defaults.")] = None,
    role: Annotated[list[str] | None, typer.Option(help="NUMBER=ROLE, for a pattern's parentheses.")] = None,
    entity: Annotated[list[str] | None, typer.Option(help="NAME=REGEX, such as 'TOTAL=summe.*'.")] = None,
    direction: Annotated[str | None, typer.Option(help="Line order, then cell order.", show_default="TB-LR")] = None,
    pivot: Annotated[bool, typer.Option("--pivot", help="One record for each cell under a year or date.")] = False,
    pivot_entity: Annotated[str | None, typer.Option(help="Pivot on the headers that carry this entity.")] = None,
    fill_down: Annotated[list[str] | None, typer.Option(help="A column whose blanks repeat the value above.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark.")] = None,
    dates: Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="How to read 01/02/2024.")] = None,
    hidden: Annotated[bool, typer.Option("--hidden", help="Include hidden sheets, rows and columns.")] = False,
    show_rows: Annotated[bool, typer.Option("--explain", help="Show each row's tokens and role.")] = False,
    config: ConfigOption = None,
    workspace: SettingsOption = None,
    ocr: OcrOption = None,
    device: DeviceOption = None,
    workers: WorkersOption = None,
) -> None:
    """Write each table in a file as a CSV file of tidy records, and check its totals."""
    from itertools import islice

    from unbinder.config import Settings
    from unbinder.layex.explain import explain
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    if config and workspace:
        raise typer.BadParameter("give --config or --workspace, not both")
    settings = Settings.of(config or workspace)
    given: dict[str, object] = {
        "direction": direction,
        "pivot": pivot or bool(pivot_entity),
        "pivot_entity": pivot_entity,
        "decimal": decimal,
        "dates": dates,
        "fill_down": fill_down,
    }
    layex_settings = _overridden(settings.layex, layex or [], role or [], entity or [], given)
    failed: list[str] = []
    written = 0
    pages = _noting_faults(file, api.parse(file, settings, ocr, device, workers), failed)
    for source, found in api.tables(file, to, layex_settings, pages, hidden):
        if source.hidden:
            say(f"{file}: the sheet {source.name} is hidden and was not read. --hidden includes it.")
        for table, about in found:
            written += 1
            say(_summary(about))
            lines = explain(source, table, layex_settings.merged == "repeat") if show_rows else iter(())
            while batch := list(islice(lines, EXPLAIN_BATCH)):
                say("\n".join(batch))
    if not written:
        say(f"{file} holds no tables.")
    for fault in failed:
        say(fault, stderr=True)
    raise typer.Exit(SOME_FAILED if failed else 0)


def _overridden(
    settings: "LayexSettings", patterns: list[str], roles: list[str], entities: list[str], given: dict[str, object]
) -> "LayexSettings":
    """The settings, with the command's options in place of those that they name."""
    from pydantic import ValidationError

    merged = settings.model_dump() | {name: value for name, value in given.items() if value}
    merged["entities"] = settings.entities | _pairs(entities, "--entity")
    if patterns:
        numbered = _pairs(roles, "--role") or None
        merged |= {"patterns": [{"pattern": each, "roles": numbered} for each in patterns], "default_patterns": False}
    elif roles:
        raise typer.BadParameter("it numbers the parentheses of a --layex pattern", param_hint="--role")
    try:
        return settings.model_validate(merged)
    except ValidationError as error:
        fault = error.errors()[0]
        raise typer.BadParameter(f"{fault['input']}: {fault['msg']}") from error


def _pairs(items: list[str], option: str) -> dict[str, str]:
    if not all("=" in item for item in items):
        raise typer.BadParameter("it takes a name, = and a value", param_hint=option)
    return {name.strip().upper(): value for name, _, value in (item.partition("=") for item in items)}


def _noting_faults(
    file: Path, reading: AbstractContextManager[Iterator["ParsedPage"]], failed: list[str]
) -> Iterator["ParsedPage"]:
    """The pages, with a message added to `failed` for each that could not be read."""
    from unbinder.errors import UnreadableFile

    with reading as pages:
        try:
            for page in pages:
                if page.reading.status == "failed":
                    failed.append(f"{file}, page {page.id.number}: {page.reading.reason}")
                yield page
        except UnreadableFile as error:  # a file cut short: the tables before the cut are still good
            failed.append(str(error))


def _summary(table: "TableSummary") -> str:
    outcome = f"{table.records:,} records ({table.pattern})" if table.pattern else "UNMATCHED"
    if table.notes:
        outcome += f". Notes set apart: {len(table.notes):,}"
    totals = ", ".join(f"{verdict}: {count:,}" for verdict, count in table.totals.items() if count)
    return "\n  ".join([f"{table.file}: {outcome}" + (f". Totals: {totals}" if totals else ""), *table.remarks])
