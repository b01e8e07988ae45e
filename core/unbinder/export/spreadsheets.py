"""The spreadsheets that came in a release, as tidy tables."""

import re
import shutil
from pathlib import Path

from unbinder.errors import DiskFull, UnbinderError
from unbinder.workspace import Workspace

FOLDER = "spreadsheets"
LONGEST_NAME = 60


def remove_withdrawn_spreadsheets(ws: Workspace, folder: Path) -> None:
    current = {file.fileid for file in ws.files.with_status("table")}
    for place in (folder / FOLDER).glob("*--*"):
        if (named := re.fullmatch(r".*--([0-9a-f]{16})", place.name)) and named[1] not in current:
            shutil.rmtree(place)


def write_spreadsheets(ws: Workspace, folder: Path) -> str:
    """Write a folder for each, as `unbinder tables` does. Says what was written, or nothing if there are none."""
    from unbinder.layex.output import write_tables
    from unbinder.layex.sources import sheet_sources

    files = {file.fileid: file for file in ws.files.with_status("table")}
    faults = []
    for fileid, file in files.items():
        name = re.sub(r"[^\w-]+", "_", file.name)[-LONGEST_NAME:].lstrip("-")
        try:
            if not (path := ws.files.locate(file)):
                raise UnbinderError("it has moved or changed; give `unbinder run` its new place")
            for _ in write_tables(sheet_sources(path), path, folder / FOLDER / f"{name}--{fileid}", ws.settings.layex):
                pass  # each worksheet is written as it is reached, and then let go
        except DiskFull:
            raise
        except UnbinderError as error:
            faults.append(f"; {file.name} was not written: {error}")
    return f" and {len(files) - len(faults)} spreadsheets{''.join(faults)}" if files else ""
