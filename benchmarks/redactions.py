"""Count false redactions on pages that have none, and time the search as a ratio to Tesseract on the same pages.

    python benchmarks/redactions.py CORPUS

Times are CPU seconds on the first pages of `piles/scans-30.pdf` at 300 dpi, and include the OCR of doubtful boxes.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2

from unbinder.config import Settings
from unbinder.reading.hocr import HocrSource
from unbinder.reading.ocr.choice import choose_engines
from unbinder.reading.pdf import PdfSource
from unbinder.reading.pixels import grey
from unbinder.reading.redactions import find_redactions
from unbinder.reading.scans.scan import crop_reader
from unbinder.reading.source import SUFFIXES, open_source
from unbinder.records.reading import PageImage

UNREDACTED = ("piles/scans-30.pdf", "piles/train.pdf", "forms/train/*", "assorted/*/*", "tables/pdf/*")
TIMED_PAGES = 10
GLYPH_PIXELS = 24


def pages_of(path: Path, dpi: int) -> Iterator[tuple[int, PageImage]]:
    with closing(open_source(path)) as source:
        if isinstance(source, HocrSource):
            return
        for number in range(1, source.pages + 1):
            yield number, source.draw(number, dpi / 72 if isinstance(source, PdfSource) else 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    cv2.setNumThreads(1)
    engines = choose_engines(Settings().reading, "cpu")
    read_text = crop_reader(engines)
    files = sorted(path for pattern in UNREDACTED for path in corpus.glob(pattern) if path.suffix in SUFFIXES)
    pages = flagged = 0
    for path in files:
        for number, image in pages_of(path, 150):
            pages += 1
            if found := find_redactions(image, read_text):
                flagged += 1
                print(f"{path.name}, page {number}: {len(found)} {found[0].style} at {tuple(found[0].box)}")
    print(f"{flagged} of {pages} pages have a redaction")

    search = ocr = 0.0
    for _, image in islice(pages_of(corpus / UNREDACTED[0], 300), TIMED_PAGES):
        pixels, started = grey(image.pixels), time.process_time()
        find_redactions(PageImage(pixels, image.scale), read_text)
        searched = time.process_time()
        engines.first.read_page(pixels, GLYPH_PIXELS)
        search, ocr = search + searched - started, ocr + time.process_time() - searched
    print(f"{1000 * search / TIMED_PAGES:.0f} ms a page, {search / ocr:.3f} of the time of OCR")


if __name__ == "__main__":
    main()
