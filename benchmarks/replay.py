"""What a scanned page costs the CPU when its OCR networks cost nothing, as on a fast GPU. No GPU is needed.

    python benchmarks/replay.py SCANS.pdf [--every 3] [--answers FILE]

The pages go through every page stage as they would with `--device cuda`. The first time, the networks run on the CPU
and their answers are recorded. The second time, which is the one timed, those answers are played back. The few
lines that a worker reads by itself are read both times, and count.
"""

import argparse
import hashlib
import pickle
import statistics
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import pymupdf
from threadpoolctl import threadpool_limits

from unbinder.config import Settings
from unbinder.execution.backend import Outputs
from unbinder.execution.calls import Call, ocr_route, run_here
from unbinder.pipeline.page_jobs import PageJob, process_page
from unbinder.pipeline.stages import PAGE_STAGES
from unbinder.records.documents import PageId


@dataclass
class Recording:
    """A route that answers each call as the CPU once did, and counts what would cross the socket."""

    answers: dict[bytes, bytes]
    """Pickled, by the digest of the call's pixels."""
    calls: int = 0
    answer_bytes: int = 0
    replay_seconds: float = 0
    shapes: set[tuple[int, int]] = field(default_factory=set)

    def __call__(self, call: Call) -> Outputs:
        pickle.dumps(call)  # a worker pays for this
        start = time.process_time()
        pixels = call.inputs["pixels"]
        key = hashlib.sha256(pixels).digest()
        if key not in self.answers:
            backend = replace(call.network.backend, device="cpu", half=False, fixed_shapes=False)
            self.answers[key] = pickle.dumps(run_here(replace(call, network=replace(call.network, backend=backend))))
        self.replay_seconds += time.process_time() - start
        self.calls += 1
        self.answer_bytes += len(self.answers[key])
        # A session is given a fixed number of pictures, each a whole canvas or one slot of a row.
        self.shapes.update((pixels.shape[1], pixels.shape[2] // slots) for slots in call.inputs.get("slots", [1]))
        return pickle.loads(self.answers[key])


def play(scans: Path, number: int, answers: dict[bytes, bytes]) -> tuple[float, Recording]:
    """The page's CPU seconds outside the GPU's networks, and its calls."""
    recording = Recording(answers)
    ocr_route.set(recording)
    start = time.process_time()
    process_page(PageJob(PageId(scans.name, number), scans, Settings(), PAGE_STAGES, "cuda"))
    return time.process_time() - start - recording.replay_seconds, recording


def main() -> None:
    threadpool_limits(1)  # as in a worker; idle BLAS threads spin, and would count as CPU time
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every so many pages")
    parser.add_argument("--answers", type=Path, help="keep the recording here, for the next time")
    args = parser.parse_args()
    answers = pickle.loads(args.answers.read_bytes()) if args.answers and args.answers.exists() else {}
    numbers = range(1, len(pymupdf.open(args.scans)) + 1, args.every)
    for number in numbers:
        play(args.scans, number, answers)
    if args.answers:
        args.answers.write_bytes(pickle.dumps(answers))
    seconds, recordings = zip(*(play(args.scans, number, answers) for number in numbers), strict=True)
    print(f"{len(numbers)} pages, {len(set().union(*(each.shapes for each in recordings)))} shapes in all")
    for name, values in (
        ("CPU ms", [1000 * each for each in seconds]),
        ("calls", [each.calls for each in recordings]),
        ("kB of answers", [each.answer_bytes / 1000 for each in recordings]),
    ):
        print(f"{name} a page: mean {statistics.mean(values):.1f}, most {max(values):.0f}")


if __name__ == "__main__":
    main()
