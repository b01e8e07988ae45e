"""Times a whole `unbinder run` on scanned pages as a ratio to OCRmyPDF, which only turns and reads them.

    python benchmarks/scans.py SCANS.pdf -w TRAINED_WORKSPACE [--runs 3]

Each run adds the pages to a copy of the workspace, so start-up, page types and fields all count. Both programs use
every core, so the machine must be idle. `ocrmypdf` must be on PATH.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(*command: str | Path) -> float:
    start = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scans", type=Path)
    parser.add_argument("-w", "--workspace", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    ratios = []
    for _ in range(args.runs):
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(args.workspace, Path(scratch, "workspace"))
            options = ("--rotate-pages", "--output-type", "pdf", "-O0")
            peer = seconds("ocrmypdf", *options, args.scans, Path(scratch, "peer.pdf"))
            ours = seconds(sys.executable, "-m", "unbinder_serving", "run", args.scans, "-w", copy)
        ratios.append(peer / ours)
        print(f"unbinder {ours:.1f} s, OCRmyPDF {peer:.1f} s")
    print(f"median ratio {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
