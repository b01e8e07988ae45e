"""Loads a loopback server with 16 clients and one bad upload in ten, and compares it with the command line.

    python benchmarks/http_load.py PILE.pdf [--pages 60] [--workspace WS]

The pile's first pages are uploaded one to a request. With a trained workspace, /v1/classify is compared with
`unbinder run` on the same models. Without one, /v1/parse is compared with `unbinder parse`. Both sides get the same
workers, and neither's start-up is counted: the command's is timed on one page and taken off, and the server is warm.
The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pymupdf

CLIENTS, BAD_EVERY = 16, 10
LEAST_SPEED_RATIO, MOST_MEMORY_GROWTH = 0.8, 1.1
UNBINDER = [sys.executable, "-m", "unbinder_serving"]

Upload = tuple[str, bytes]


def cut(pile: pymupdf.Document, first: int, last: int) -> bytes:
    with pymupdf.open() as part:
        part.insert_pdf(pile, from_page=first, to_page=last)
        return part.tobytes(garbage=3)


def with_bad_ones(pages: Sequence[bytes]) -> list[Upload]:
    with pymupdf.open(stream=pages[0]) as page:
        locked = page.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    bad = [("bad.pdf", b"<html>Not found</html>"), ("bad.pdf", locked), ("bad.png", b"\x89PNG"), ("bad.doc", b"text")]
    uploads = []
    for number, page in enumerate(pages, 1):
        uploads.append(("good.pdf", page))
        if number % (BAD_EVERY - 1) == 0:
            uploads.append(bad[number // BAD_EVERY % len(bad)])
    return uploads


def new_workspace(scratch: Path, models: Path | None) -> Path:
    workspace = Path(tempfile.mkdtemp(dir=scratch))
    if models:
        shutil.copytree(models / "models" / "pages", workspace / "models" / "pages")
    return workspace


def command_seconds(content: bytes, scratch: Path, options: argparse.Namespace) -> float:
    (file := scratch / "input.pdf").write_bytes(content)
    command = ["run", "-w", new_workspace(scratch, options.workspace)] if options.workspace else ["parse"]
    began = time.monotonic()
    subprocess.run([*UNBINDER, *command, file, "--workers", options.workers], check=True, capture_output=True)
    return time.monotonic() - began


def megabytes(server: psutil.Process) -> float:
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def load(client: httpx.Client, route: str, uploads: Sequence[Upload]) -> tuple[float, int, int]:
    """The seconds it took, the good requests that failed, and the bad ones that were not refused."""
    began = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as clients:
        replies = list(clients.map(lambda upload: client.post(route, files={"file": upload}), uploads))
    seconds = time.monotonic() - began
    good = [reply for reply, (name, _) in zip(replies, uploads, strict=True) if name.startswith("good")]
    failed = sum(not reply.is_success or reply.json()["pages"][0]["status"] == "failed" for reply in good)
    return seconds, failed, sum(reply.status_code != 422 for reply in replies if reply not in good)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pile", type=Path)
    parser.add_argument("--pages", type=int, default=60)
    parser.add_argument("--rounds", type=int, default=2, help="timed rounds, after one that warms the server up")
    parser.add_argument("--workers", default=str(psutil.cpu_count()))
    parser.add_argument("--workspace", type=Path, help="a workspace with a page model; it is only read")
    options = parser.parse_args()
    with pymupdf.open(options.pile) as pile, tempfile.TemporaryDirectory() as folder:
        count, scratch = min(options.pages, len(pile)), Path(folder)
        pages = [cut(pile, number, number) for number in range(count)]
        start_up, whole = (command_seconds(pdf, scratch, options) for pdf in (pages[0], cut(pile, 0, count - 1)))

        serve = ["serve", "-w", new_workspace(scratch, options.workspace), "--port", "0", "--workers", options.workers]
        server = psutil.Popen([*UNBINDER, *serve], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        try:
            (url,) = re.findall(r"http://[\d.:]+", server.stdout.readline())
            token = os.environ.get("UNBINDER_TOKEN") or Path(serve[2], "token").read_text()
            route, rounds, memory = "/v1/classify" if options.workspace else "/v1/parse", [], []
            with httpx.Client(
                base_url=url, headers={"authorization": f"Bearer {token}"}, timeout=3600, trust_env=False
            ) as client:
                for _ in range(1 + options.rounds):
                    rounds.append(load(client, route, with_bad_ones(pages)))
                    memory.append(round(megabytes(server)))
        finally:
            server.terminate()
            server.wait()
    seconds, failed, let_in = zip(*rounds, strict=True)
    command_rate, http_rate = (count - 1) / (whole - start_up), count * options.rounds / sum(seconds[1:])
    report = {
        "route": route,
        "good_requests": count * len(rounds),
        "good_requests_failed": sum(failed),
        "bad_requests_not_refused": sum(let_in),
        "megabytes_after_each_round": memory,
        "command_pages_per_second": round(command_rate, 2),
        "command_pages_per_second_with_start_up": round(count / whole, 2),
        "http_pages_per_second": round(http_rate, 2),
        "ratio": round(http_rate / command_rate, 2),
    }
    print(json.dumps(report, indent=2))
    grew = memory[-1] > MOST_MEMORY_GROWTH * memory[0]
    sys.exit(bool(sum(failed) or sum(let_in) or grew or http_rate < LEAST_SPEED_RATIO * command_rate))


if __name__ == "__main__":
    main()
