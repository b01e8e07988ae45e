"""What the benchmarks of scale share: a small trained workspace, and the cost of a real command."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from unbinder.workspace import Workspace
from unbinder_training.demo.pile import generate_pile

SAMPLE_SECONDS = 0.2
MB = 1_000_000


@dataclass(frozen=True)
class Cost:
    """Seconds, and peaks of resident memory in MB."""

    wall: float
    cpu: float
    main_cpu: float
    """The part of `cpu` that the main process took, which more workers do not share."""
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
    began, peaks = time.monotonic(), dict[int, int]()
    tree = log = main_cpu = 0.0
    process = subprocess.Popen(["unbinder", *map(str, arguments), "-w", root], stdout=subprocess.DEVNULL)
    main = psutil.Process(process.pid)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        # A process may end, and the log may go, at any moment.
        with suppress(psutil.Error, OSError, KeyError):
            main_cpu = main.cpu_times().user + main.cpu_times().system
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
    return Cost(wall, usage.ru_utime + usage.ru_stime, main_cpu, own / MB, worker / MB, tree / MB, log / MB)


def run_figures(trained: Path, pdf: Path, pages: int, workers: int) -> dict[str, float]:
    """What it costs to add the PDF to a copy of the workspace."""
    shutil.rmtree(root := pdf.with_suffix(""), ignore_errors=True)
    cost = measure(shutil.copytree(trained, root), "run", pdf, "--workers", workers)
    with Workspace(root) as ws, Workspace(trained) as before:
        now, earlier = ws.pages.ledger(), before.pages.ledger()
        if (read := now.ok + now.blank - earlier.ok - earlier.blank) != pages:
            raise SystemExit(f"{read:,} of the {pages:,} pages of {pdf} were read")
    grown = sum(disk_by_part(root).values()) - sum(disk_by_part(trained).values())
    return {
        "Elapsed, ms a page": 1000 * cost.wall / pages,
        "CPU, ms a page": 1000 * cost.cpu / pages,
        "CPU of the main process, ms a page": 1000 * cost.main_cpu / pages,
        "Peak of the main process, MB": cost.main,
        "Peak of a worker, MB": cost.worker,
        "Peak of all processes, MB": cost.tree,
        "Largest write-ahead log, MB": cost.log,
        "Disk, kB a page": grown / pages / 1000,
    }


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
