"""What the benchmarks of scale share: a small trained workspace, and the cost of a real command."""

import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from unbinder_training.demo.pile import generate_pile

SAMPLE_SECONDS = 0.2
MB = 1_000_000


@dataclass(frozen=True)
class Cost:
    """Seconds, and peaks of resident memory in MB."""

    wall: float
    cpu: float
    main: float
    worker: float
    tree: float
    """All of the processes at one moment."""
    log: float
    """The largest that the write-ahead log became."""


def trained_workspace(folder: Path) -> Path:
    """About 170 made-up pages with a page model, clusters and form templates. Later calls reuse it."""
    if not (root := folder / "trained").exists():
        pile = generate_pile(folder / "teaching", documents=110, scanned=0.05)
        draft = folder / "training"
        steps = (["run", pile.pdf], ["labels", "import", pile.labels], ["train", "pages"], ["run"], ["discover"])
        for command in steps:
            measure(draft, *command)
        draft.rename(root)
    return root


def measure(root: Path, *arguments: object) -> Cost:
    """Run `unbinder` on a workspace. Memory is read from /proc, so this needs Linux."""
    began, peaks, tree, log = time.monotonic(), dict[int, int](), 0, 0
    process = subprocess.Popen(["unbinder", *map(str, arguments), "-w", root], stdout=subprocess.DEVNULL)
    main = psutil.Process(process.pid)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        # A process may end, and the log may go, at any moment.
        with suppress(psutil.Error, OSError, KeyError):
            sizes = {each.pid: _memory(each.pid) for each in (main, *main.children(recursive=True))}
            peaks |= {pid: size["VmHWM"] for pid, size in sizes.items()}
            tree = max(tree, sum(size["VmRSS"] for size in sizes.values()))
            log = max(log, (root / "results.sqlite-wal").stat().st_size)
        time.sleep(SAMPLE_SECONDS)
    wall, (_, status, usage) = time.monotonic() - began, ended
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    own, worker = peaks.pop(process.pid, 0), max(peaks.values(), default=0)
    return Cost(wall, usage.ru_utime + usage.ru_stime, own / MB, worker / MB, tree / MB, log / MB)


def export_cost(root: Path, kind: str) -> Cost:
    with tempfile.TemporaryDirectory(dir=root.parent) as folder:
        return measure(root, "export", "--format", kind, "--to", folder)


def _memory(pid: int) -> dict[str, int]:
    lines = (line.split() for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("Vm"))
    return {name.rstrip(":"): 1024 * int(size) for name, size, _ in lines}


def disk_by_part(root: Path) -> dict[str, int]:
    """The bytes of `results.sqlite`, largest part first."""
    with closing(sqlite3.connect(root / "results.sqlite")) as db:
        parts = dict(db.execute("SELECT stage, sum(length(payload)) FROM results GROUP BY stage"))
        tables = dict(db.execute("SELECT name, sum(pgsize) FROM dbstat GROUP BY name"))
    parts["text"] = tables.pop("page_text_content")
    parts["search index"] = sum(size for name, size in tables.items() if name.startswith("page_text"))
    parts["other rows, keys and slack"] = (root / "results.sqlite").stat().st_size - sum(parts.values())
    return dict(sorted(parts.items(), key=lambda part: -part[1]))
