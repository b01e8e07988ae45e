"""Count false redactions on pages that have none, and time the search.

    python benchmarks/redactions.py CORPUS [PATTERN ...]

Times are CPU seconds on pages prepared as for OCR, and include reading the print in likely boxes.
"""

import argparse
import time
from pathlib import Path

import cv2

from unbinder.config import Settings
from unbinder.reading.ocr.choice import choose_engines
from unbinder.reading.redactions import find_redactions
from unbinder.reading.redactions.detector import DOUBTFUL
from unbinder.reading.scans.scan import crop_reader
from unbinder.reading.source import SUFFIXES
from unbinder_training.redactions.corpus import prepared_pages

UNREDACTED = ("piles/scans-30.pdf", "kinds/test/*", "forms/test/*", "tables/pdf/*")
"""None of these is among the pages that the detector was adjusted to."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("patterns", nargs="*", default=UNREDACTED)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    read_text = crop_reader(choose_engines(Settings().reading, "cpu"))
    for pattern in args.patterns:
        pages = flagged = sure = doubtful = 0
        seconds = 0.0
        for path in sorted(path for path in args.corpus.glob(pattern) if path.suffix in SUFFIXES):
            for number, image in enumerate(prepared_pages(path), 1):
                started = time.process_time()
                found = find_redactions(image, read_text)
                seconds += time.process_time() - started
                pages, flagged, sure = pages + 1, flagged + bool(found.sure), sure + len(found.sure)
                doubtful += sum(each.confidence >= DOUBTFUL for each in found.others)
                for each in found.sure:
                    print(f"  {path.name}, page {number}: {each.style}, {each.confidence}, at {tuple(each.box)}")
        counts = f"{sure} redactions on {flagged} of {pages} pages, {doubtful} doubtful boxes"
        print(f"{pattern}: {counts}, {1000 * seconds / max(pages, 1):.0f} ms a page")


if __name__ == "__main__":
    main()
