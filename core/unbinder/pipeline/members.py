"""The files inside containers. They are unpacked into the workspace, and last as long as their container does."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from unbinder.execution.workers import Executor, WorkerFailure
from unbinder.payload import key_of
from unbinder.reading.containers import ARCHIVES, FREE_BYTES, MAX_EXPANSION, MAX_NESTING, Unpacked, UnpackJob, unpack
from unbinder.reading.input_files import InputFile
from unbinder.records.documents import IndexedFile
from unbinder.workspace import Workspace


def member_folder(ws: Workspace, container: IndexedFile) -> Path:
    """Where a container is unpacked. It goes by name, so a changed member is found at its earlier self's path."""
    return ws.files.unpacked / key_of(container.name)


@dataclass
class Unpacker:
    """Unpacks the containers that one run meets, within the limits on nesting and size."""

    ws: Workspace
    executor: Executor
    faults: dict[Path, str] = field(default_factory=dict)
    """Why some members could not be taken out."""
    _opened: list[IndexedFile] = field(default_factory=list)
    _outermost: dict[str, tuple[str, int]] = field(default_factory=dict)
    """For each member's container, the file that it all came from and how deep in that it lies."""
    _room: dict[str, int] = field(default_factory=dict)

    def members_of(self, files: Iterable[IndexedFile]) -> dict[Path, InputFile]:
        """Unpack those of the files that are new containers, and give their members."""
        found: dict[Path, InputFile] = {}
        for file in filter(self._is_packed, files):
            outermost, depth = self._outermost.get(file.parent, (file.name, 0))
            self._outermost[file.name] = (outermost, depth + 1)
            room = self._room.setdefault(outermost, FREE_BYTES + MAX_EXPANSION * file.bytes)
            result = self._unpack(file, room, depth)
            self._room[outermost] -= result.bytes
            self.faults |= result.faults
            if result.fault:
                shutil.rmtree(member_folder(self.ws, file), ignore_errors=True)
                self.ws.files.update(replace(file, status="failed", reason=result.fault))
            else:
                self._opened.append(file)
            for path, name in result.members.items():
                found[path] = InputFile(path, f"{file.name}#{name}", file.batch, file.name, file.fileid)
        return found

    def finish(self) -> None:
        """Mark the containers as unpacked: last, so that a run killed among their members opens them again."""
        with self.ws.transaction():
            for name in (file.name for file in self._opened):
                if file := self.ws.files.named(name):
                    self.ws.files.update(replace(file, unpacked=True, attachments=()))

    def _is_packed(self, file: IndexedFile) -> bool:
        if file.unpacked:
            return not member_folder(self.ws, file).exists()
        return file.status == "unpacked" if Path(file.path).suffix.lower() in ARCHIVES else bool(file.attachments)

    def _unpack(self, file: IndexedFile, room: int, depth: int) -> Unpacked:
        if depth >= MAX_NESTING:
            return Unpacked(fault=f"it lies inside {MAX_NESTING} other files, and is not opened; unpack it yourself")
        member_folder(self.ws, file).mkdir(parents=True, exist_ok=True)
        ((_, result),) = self.executor.map(unpack, [UnpackJob(Path(file.path), member_folder(self.ws, file), room)])
        return Unpacked(fault=f"unpacking it failed: {result.reason}") if isinstance(result, WorkerFailure) else result
