"""Versioned model bundles in a workspace's `models/` folder."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from unbinder.errors import UnbinderError
from unbinder.writing import needing_room, scratch_folder

FORMAT = 1
MANIFEST = "bundle.json"
CARD = "card.json"
DRAFT = ".draft-"
DELETED = ".deleted"
MARK = "withdrawn"


class Models:
    """`models/KIND/0001`, `0002` and so on. A bundle never changes once it is there, and the newest is used."""

    def __init__(self, root: Path, versions: Mapping[str, list[Path]] | None = None) -> None:
        self.root, self._pinned = root, versions

    def pinned(self) -> "Models":
        """The models as they are now, so that one published meanwhile cannot answer for half of a request."""
        return Models(self.root, {kind: self.versions(kind) for kind in self.kinds()})

    def kinds(self) -> list[str]:
        return sorted((folder.name for folder in self.root.glob("*")) if self._pinned is None else self._pinned)

    def newest(self) -> dict[str, Path]:
        """The bundle in use of each kind."""
        return {kind: folder for kind in self.kinds() if (folder := self.latest(kind))}

    def mark(self, bundle: Path) -> None:
        """Note that a bundle learned from pages that have been withdrawn, so that it is not passed on."""
        (bundle / MARK).touch()

    def marked(self) -> list[Path]:
        """The bundles that `mark` has marked."""
        return sorted(path.parent for path in self.root.glob(f"*/[0-9]*/{MARK}"))

    def delete(self, bundle: Path) -> None:
        """Delete a bundle. Its number is not used again, since a running server knows a model by its folder."""
        bundle.with_suffix(DELETED).touch()
        with scratch_folder(bundle.parent, DRAFT) as scrap:
            bundle.rename(scrap / bundle.name)

    def versions(self, kind: str) -> list[Path]:
        """The bundles of a kind, oldest first."""
        if self._pinned is not None:
            return self._pinned.get(kind, [])
        folders = (folder for folder in (self.root / kind).glob("*") if folder.name.isdecimal())
        return sorted(folders, key=lambda folder: int(folder.name))

    def latest(self, kind: str) -> Path | None:
        """The bundle in use of a kind, if there is one."""
        folder = next(reversed(self.versions(kind)), None)
        if folder and (found := _manifest(folder)["format"]) > FORMAT:
            raise UnbinderError(f"{folder} has format {found} and this unbinder reads up to {FORMAT}; upgrade unbinder")
        return folder

    def identity(self, kind: str) -> str:
        """An id of the bundle in use, which differs for every one ever published; empty when there is none."""
        folder = self.latest(kind)
        return _manifest(folder)["id"] if folder else ""

    def card(self, kind: str) -> Mapping[str, Any] | None:
        """What the newest bundle says of its data and scores."""
        folder = self.latest(kind)
        return json.loads((folder / CARD).read_bytes()) if folder and (folder / CARD).exists() else None

    @contextmanager
    def publish(self, kind: str) -> Iterator[Path]:
        """A folder to fill. It becomes the newest bundle, whole, if the block ends without an error."""
        kind_folder = self.root / kind
        with needing_room(kind_folder):
            kind_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with scratch_folder(kind_folder, DRAFT) as draft, needing_room(kind_folder):
            yield draft
            manifest = {"format": FORMAT, "kind": kind, "id": draft.name.removeprefix(DRAFT)}
            (draft / MANIFEST).write_text(json.dumps(manifest))
            newest = max((int(used.stem) for used in kind_folder.iterdir() if used.stem.isdecimal()), default=0)
            draft.rename(kind_folder / f"{newest + 1:04}")


def _manifest(folder: Path) -> Mapping[str, Any]:
    try:
        return json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise UnbinderError(f"{folder} is not a whole model ({error}); delete that folder or train again") from error
