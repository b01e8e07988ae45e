"""The command that lists the kinds of record in the collection's printouts, or the records of one kind."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from unbinder_serving.cli.options import WorkspaceOption

if TYPE_CHECKING:
    from unbinder.workspace import Workspace


def records(
    workspace: WorkspaceOption,
    kind: Annotated[str, typer.Argument(help="Show the records of this kind.", show_default=False)] = "",
    limit: Annotated[int, typer.Option(min=1, help="The most records, or failed checks, to show.")] = 10,
) -> None:
    """List the kinds of record that were found in printouts, and how they bear out the printed totals."""
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import working_in

    with working_in(workspace) as (ws, progress):
        api.refresh(ws, progress=progress)
        if kind:
            _show_records(ws, kind, limit)
        else:
            _show_kinds(ws)
            _show_checks(ws, limit)


def _show_records(ws: "Workspace", kind: str, limit: int) -> None:
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import show_table

    for record, row in islice(api.records(ws, kind), limit):
        page = record.anchor.page
        rows: list[tuple[object, ...]] = [(value.name, value.value, value.state) for value in record.values]
        rows += ((name, column.value, column.flag or column.state) for name, column in row.columns.items())
        rows += ((name, verdict.value, "calculated") for name, verdict in row.calculated.items())
        title = f"{record.id}: {ws.files.get(page.fileid).name}, page {page.number}"
        show_table(("Name", "Value", "State"), rows, title)


def _show_kinds(ws: "Workspace") -> None:
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, show_table

    if kinds := api.record_kinds(ws):
        rows = [(each.name, each.parent, each.count, ", ".join(each.names)) for each in kinds]
        show_table(("Kind", "Under", "Records", "Names"), rows)
    else:
        say("No printouts were found. `unbinder fields` lists the fields and tables of other documents.")
    for name in sorted(ws.settings.records.kinds.keys() - {each.name for each in kinds}):
        say(f"No record is of the kind {name}: none has all the names under records.kinds.{name}.has.")


def _show_checks(ws: "Workspace", limit: int) -> None:
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, show_table

    results = Counter[str]()
    failed: list[tuple[object, ...]] = []
    for check in api.record_checks(ws):
        results["line" if check.what == "line" else check.result] += 1
        if check.result == "differs" and len(failed) < limit:
            file = ws.files.get(check.page.fileid).name
            failed.append((file, check.page.number, check.name, check.printed, check.found))
    if lines := results.pop("line", 0):
        say(f"Lines that are in no record, which the record_checks table quotes: {lines:,}.")
    if results:
        counts = f"{results['agrees']:,} agree, {results['differs']:,} differ and {results['unknown']:,} are unknown"
        say(f"Of the printed totals and counts, {counts}.")
    if failed:
        show_table(("File", "Page", "What", "Printed", "Found"), failed)
