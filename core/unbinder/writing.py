"""Writing so that nobody ever sees half of a file or folder, and a killed process leaves none of it lying about."""

import errno
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from unbinder.errors import DiskFull, UnbinderError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NEARLY_FULL_BYTES = 65_536
OWN_FILES = "/proc/self/fd"


@contextmanager
def whole_or_absent(path: Path) -> Iterator[Path]:
    """A path to write to, which replaces `path` only once the block has ended well.

    This process can open it, but not rename or remove it, as MuPDF does with a file that it saves to.
    """
    partial = path.with_name(f".{path.name}.partial")
    with needing_room(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        unnamed = _unnamed_file(path.parent)
        descriptor = _held_file(partial, path) if unnamed is None else unnamed
    try:
        with needing_room(path):
            if unnamed is None:
                yield partial
            else:
                yield (handle := Path(OWN_FILES, str(unnamed)))
                partial.unlink(missing_ok=True)
                # Python follows the link in /proc only when it is given a descriptor, which it then ignores.
                os.link(handle, partial, src_dir_fd=unnamed)
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        os.close(descriptor)


@contextmanager
def scratch_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """A private folder, deleted afterwards unless it was renamed. Those that killed processes left go first."""
    for earlier in parent.glob(f"{prefix}*"):
        # An empty one may be so new that its maker has yet to lock it.
        with suppress(OSError), folder_lock(earlier, fcntl.LOCK_EX | fcntl.LOCK_NB):
            if any(earlier.iterdir()):
                shutil.rmtree(earlier)
    with needing_room(parent):
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        with folder_lock(folder, fcntl.LOCK_SH):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def needing_room(place: Path) -> Iterator[None]:
    """Raises DiskFull where that is why the block failed. Each library has its own way of saying so."""
    try:
        yield
    except UnbinderError:
        raise
    except Exception as error:
        if getattr(error, "errno", None) in NO_ROOM or is_full(place):
            raise DiskFull(place) from error
        raise


def is_full(place: Path) -> bool:
    """Whether the disk that holds the place, or would hold it, has next to no room."""
    folder = next(folder for folder in (place.absolute(), *place.absolute().parents) if folder.is_dir())
    total, _, free = shutil.disk_usage(folder)
    return free < min(total, NEARLY_FULL_BYTES)  # some file systems give 0 for both


def _unnamed_file(folder: Path) -> int | None:
    """A file that vanishes with this process. Only Linux has them, and not on every file system."""
    with suppress(AttributeError, OSError):
        if Path(OWN_FILES).is_dir():
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
    return None


def _held_file(partial: Path, path: Path) -> int:
    descriptor = os.open(partial, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise UnbinderError(f"another command is writing {path}; wait for it to end, or write elsewhere") from None
    except OSError:
        pass  # a file system without locks is no reason to refuse the only writer
    return descriptor


@contextmanager
def folder_lock(folder: Path, how: int = fcntl.LOCK_EX) -> Iterator[None]:
    """Hold a lock on the folder for the block."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
