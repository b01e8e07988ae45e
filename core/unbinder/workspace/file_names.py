"""Resolving what a person types for a file."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath

from unbinder.errors import UnbinderError
from unbinder.records.documents import IndexedFile

FILEID = re.compile(r"[0-9a-f]{16}")
CHOICES_SHOWN = 3


class FileNames:
    """Finds a file by its name, a path or its id, in any letter case."""

    def __init__(self, files: Iterable[IndexedFile]) -> None:
        self.exact: dict[str, list[IndexedFile]] = defaultdict(list)
        self.loose: dict[str, list[IndexedFile]] = defaultdict(list)
        for file in files:
            if file.status == "skipped":
                continue
            for spelling in (file.name, file.path, file.fileid, file.sha256, file.sha1):
                self.exact[spelling].append(file)
            parts = PurePath(file.path).parts
            name = PurePath(file.name)
            endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
            for spelling in (file.name, file.fileid, name.name, name.stem, *endings):
                self.loose[spelling.casefold()].append(file)

    def fileid(self, typed: str) -> str:
        """The id of the one file that is meant. Raises UnbinderError if none fits, or several do."""
        if not (found := self._candidates(typed)):
            raise UnbinderError(f"{typed!r} is not a file in the workspace; add it with `unbinder run` first")
        # A replaced file gives way to its successor, unless the page numbers may have moved.
        current = {(file.path, file.pages) for file in found if file.status != "replaced"}
        found = [file for file in found if file.status != "replaced" or (file.path, file.pages) not in current]
        if len(choices := {file.fileid: file for file in found}) > 1:
            shown = [_described(file) for file in choices.values()]
            raise UnbinderError(
                f"{typed!r} could be any of {len(choices)} files; give its folder too, or its id: "
                + ", ".join(shown[:CHOICES_SHOWN])
            )
        return found[0].fileid

    def _candidates(self, typed: str) -> list[IndexedFile]:
        parts = typed.replace("\\", "/").casefold().split("/")
        alike = next(filter(None, (self.loose.get("/".join(parts[at:])) for at in range(len(parts)))), [])
        if not (exact := self.exact.get(typed)):
            return alike
        # The first file of a name keeps it, but a label sheet for another release means its own file by the same name.
        rivals = (file for file in alike if exact[0].name == typed and file.path.endswith(f"/{typed}"))
        return [*exact, *(file for file in rivals if _given_folder(file) != _given_folder(exact[0]))]


def _described(file: IndexedFile) -> str:
    return f"{file.fileid} ({file.path}, replaced)" if file.status == "replaced" else f"{file.fileid} ({file.path})"


def _given_folder(file: IndexedFile) -> tuple[str, str]:
    return file.batch, file.path.removesuffix(file.name)
