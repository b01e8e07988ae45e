"""Commands on a disk with little or no room: a few megabytes of memory, mounted where only this test sees it."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from faults.commands import KILLS, assert_tidy, files_in

MEGABYTES = 12
ROOM = (0, 20_000, 70_000, 100_000, 140_000, 200_000, 300_000, 450_000) if KILLS > 1 else (140_000,)


class Disk:
    def __init__(self, place, pid):
        self.place, self.pid = place, pid
        self.seen = Path(f"/proc/{pid}/root{place}")
        """The place, from outside."""

    @contextmanager
    def leaving(self, room):
        total, _, free = shutil.disk_usage(self.seen)
        assert total == MEGABYTES << 20, "this is not the test's own disk"
        (self.seen / "ballast").write_bytes(bytes(free - room))
        yield
        (self.seen / "ballast").unlink()


@pytest.fixture
def disk(tmp_path):
    if not shutil.which("unshare"):
        pytest.skip("needs Linux")
    mount = f'mount -t tmpfs -o size={MEGABYTES}m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system does not let a user mount a disk")
        yield Disk(tmp_path, holder.pid)


def starved(job, disk, arguments, rooms):
    """Whether the command succeeded in the end. Until then it must say what to do."""
    for room in rooms:
        with disk.leaving(room):
            done = job.start(arguments, namespaces_of=disk.pid).ended()
        if done.status == 0:
            return True
        assert (done.status, "space" in done.said) == (2, True), done.said
    return False


def test_each_command_says_that_the_disk_is_full_and_finishes_once_it_is_not(job, disk, tmp_path_factory):
    for arguments in job.commands(disk.place):
        # 70 kB is enough to open a workspace, and no more.
        rooms = (0, 70_000) if arguments[0] == "labels" and KILLS == 1 else ROOM
        if not starved(job, disk, arguments, rooms):
            job.complete(arguments, namespaces_of=disk.pid)
        assert files_in(disk.seen / "exports").items() <= job.exports.items()
    assert files_in(disk.seen / "exports") == job.exports
    assert_tidy(shutil.copytree(disk.seen / "ws", tmp_path_factory.mktemp("copy") / "ws"))


def test_a_file_that_does_not_fit_leaves_the_earlier_one(job, disk):
    (disk.seen / "kept").write_text("earlier")
    commands = [("pack", job.folder / "in/more.pdf", "--workers", 1), ("restore", job.folder / "release/archive.zip")]
    for arguments in commands:
        assert not starved(job, disk, (*arguments, "-o", disk.place / "kept", "--force"), [4096])
        assert files_in(disk.seen) == {"kept": b"earlier"}
