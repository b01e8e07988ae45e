"""The command that finds, lists and names clusters of pages."""

from typing import Annotated

import typer

from unbinder_serving.cli.options import DeviceOption, WorkspaceOption

TYPICAL_SHOWN = 3


def discover(
    workspace: WorkspaceOption,
    show: Annotated[bool, typer.Option("--list", help="Show the clusters found last time.")] = False,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--name", metavar="CLUSTER=NAME", help="Name a cluster, to pre-fill its pages. Finds no new ones."
        ),
    ] = None,
    smallest: Annotated[
        int | None, typer.Option(min=2, help="The fewest pages that make a cluster.", show_default="5 to 20")
    ] = None,
    device: DeviceOption = None,
) -> None:
    """Group pages that look and read alike, to show what kinds the collection holds."""
    from unbinder.errors import UnbinderError
    from unbinder.predict.clusters import NOISE
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say, show_table, working_in

    given = [name.partition("=") for name in names or ()]
    if not all(number.strip().isdecimal() and equals for number, equals, _ in given):
        raise UnbinderError("give --name as a cluster's number, an equals sign and the name, such as --name 3=invoice")
    with working_in(workspace) as (ws, progress):
        for number, _, name in given:
            api.name_cluster(ws, int(number), name)
        found = api.clusters(ws) if show or given else api.discover(ws, smallest, device=device, progress=progress)
        files = ws.files.names()
        noise = ws.clusters.sizes().get(NOISE, 0)
    rows = [
        (
            each.id,
            each.size,
            each.name,
            "\n".join(f"{kind}: {count:,}" for kind, count in each.labels.items()),
            " ".join(each.words),
            "\n".join(f"{files[page.fileid]}, page {page.number}" for page in each.typical[:TYPICAL_SHOWN]),
        )
        for each in found
    ]
    unlabelled = sum(not each.labelled for each in found)
    if rows:
        show_table(("Cluster", "Pages", "Name", "Labels", "Telling words", "Typical pages"), rows)
    say(f"Clusters: {len(found):,}, with no labels: {unlabelled:,}. Pages in none: {noise:,}.")
    if rows and not given:
        say("Name one with `unbinder discover --name NUMBER=TYPE`, then confirm its pages with `unbinder sample`.")
