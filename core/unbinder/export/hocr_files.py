"""The hOCR export: a file for each input."""

import os
from pathlib import Path, PurePath

from unbinder.reading.hocr import HOCR_FOOT, HOCR_HEAD, page_to_hocr
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import output_file


def write_hocr(ws: Workspace, folder: Path) -> int:
    """Write each file's pages under its own name, or with its id added where that is taken. Returns how many files."""
    taken = {os.path.realpath(path) for file in ws.files for path in (file.path, file.hocr_path) if path}
    count = 0
    for file in ws.files.with_pages():
        target = _inside(folder, file.name).with_suffix(".hocr").resolve()
        if str(target) in taken:
            target = target.with_suffix(f".{file.fileid}.hocr")
        taken.add(str(target))
        with output_file(ws, target) as path, path.open("w", encoding="utf-8") as out:
            out.write(HOCR_HEAD)
            out.writelines(page_to_hocr(page, file.name) for page in filter(None, map(ws.parsed, file.page_ids)))
            out.write(HOCR_FOOT)
        count += 1
    return count


def _inside(folder: Path, name: str) -> Path:
    """The path for a name in the folder. The name of a container's member is its maker's, and may hold `..`."""
    return folder.joinpath(*("_" if part in ("..", "/") else part for part in PurePath(name).parts))
