"""Commands about the machine: what it will really use, and fetching weights ahead of time."""

import typer

from unbinder_serving.cli.options import COULD_NOT_RUN, DeviceOption, SettingsOption


def doctor(workspace: SettingsOption = None, device: DeviceOption = None) -> None:
    """Show the devices, OCR engines, languages and weights that a run would really use."""
    from unbinder.config import Settings
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import show_table

    findings = api.doctor(Settings.of(workspace), device)
    show_table(["Part", "State", "Finding"], ((f.part, "ok" if f.ok else "FAULT", f.text) for f in findings))
    raise typer.Exit(0 if all(finding.ok for finding in findings) else COULD_NOT_RUN)


def download(workspace: SettingsOption = None) -> None:
    """Fetch every pretrained model now, so that no later command needs the network."""
    from unbinder.config import Settings
    from unbinder_serving import api
    from unbinder_serving.cli.terminal import say

    for name, folder in api.download(Settings.of(workspace)):
        say(f"{name} is in {folder}")
