"""Telling what a workspace wrote from people's own files: the one is never counted, the other never replaced."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.reading.input_files import hash_file
from unbinder.workspace import Workspace
from unbinder.workspace.history import ANY_FILE
from unbinder.writing import needing_room, whole_or_absent

WRITTEN = "written.sha256"
"""A hash on each line. It is kept apart from `results.sqlite`, as it cannot be rebuilt."""
HASH_DIGITS = 64


@contextmanager
def output_file(ws: Workspace, path: Path) -> Iterator[Path]:
    """A path to write a kind of file that `run` could read, as `whole_or_absent` gives.

    It never replaces an original, and is recorded as the workspace's own.
    """
    refuse_to_replace_original(ws, path)
    with whole_or_absent(path) as partial:
        yield partial
        record_output(ws, partial)


def record_output(ws: Workspace, path: Path) -> None:
    """Record that the workspace wrote this file, so that `run` never counts it as records."""
    hashed = hash_file(path)
    if not any(copy.has_pages for copy in ws.files.copies(hashed.fileid)):
        with needing_room(ws.root), (ws.root / WRITTEN).open("a") as written:
            written.write(f"{hashed.sha256}\n")


def record_collection_output(ws: Workspace, path: Path) -> None:
    """Have a file that was made from the whole collection deleted when any words are withdrawn."""
    record_output(ws, path)
    ws.history.note_copy(path, [ANY_FILE])


def refuse_to_replace_original(ws: Workspace, path: Path) -> None:
    """Raise UnbinderError if the file at this path is one of the workspace's originals."""
    if not path.is_file():
        return
    for file in ws.files.copies(hash_file(path).fileid):
        if file.pages and file.status != "replaced" and (found := ws.files.locate(file)) and found.samefile(path):
            raise UnbinderError(f"{path} is one of the workspace's originals and would be lost; give another --to")


def written_hashes(ws: Workspace, inputs: Iterable[Path] = ()) -> set[str]:
    """The hashes of what this workspace wrote, and of what any other did that lies among the inputs."""
    lists = (ws.root / WRITTEN, *(path for path in inputs if path.name == WRITTEN))
    lines = (line for path in lists if path.is_file() for line in path.read_text(errors="replace").split())
    # A full disk can cut a line short, and the next hash then follows on the same line.
    return {line[-HASH_DIGITS:] for line in lines}
