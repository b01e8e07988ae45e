"""Digital pages per CPU-second, beside pdfplumber: `python benchmarks/digital_pages.py CORPUS`.

Both sides open each file and give every page's text and tables. Pages that need OCR are left out of both.
Each side first reads every file's first page untimed, so that imports and loading models are not counted.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import pdfplumber
from threadpoolctl import threadpool_limits

from unbinder.config import Settings
from unbinder.pipeline.page_jobs import PageJob, parse_page
from unbinder.pipeline.stages import LAYOUT, READ
from unbinder.reading.page import PageReader
from unbinder.reading.source import open_source
from unbinder.records.documents import PageId

FOLDERS = ("tables/pdf", "assorted/pdf")
SETTINGS = Settings()


def digital_pages(path: Path) -> list[int]:
    """The numbers of the pages that need no OCR. With OCR off, any other gives that as its reason."""
    with pdfplumber.open(path) as pdf:
        count = len(pdf.pages) if pdf.pages[0].chars else 0
    source, reader = open_source(path), PageReader(SETTINGS.reading.model_copy(update={"ocr": "never"}), "cpu")
    readings = {number: reader.read(source, number)[0] for number in range(1, count + 1)}
    return [number for number, reading in readings.items() if reading.source == "digital" and not reading.reason]


def with_unbinder(path: Path, numbers: list[int]) -> None:
    for number in numbers:
        layout = parse_page(PageJob(PageId(path.name, number), path, SETTINGS, (READ, LAYOUT))).layout
        _ = layout.text, layout.tables


def with_pdfplumber(path: Path, numbers: list[int]) -> None:
    with pdfplumber.open(path, pages=numbers) as pdf:
        for page in pdf.pages:
            page.extract_text()
            page.extract_tables()
            page.close()


def cpu_seconds(work: Callable[..., None], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def main() -> None:
    threadpool_limits(1)  # as in a worker; idle BLAS threads spin, and would count as CPU time
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    paths = sorted(path for folder in FOLDERS for path in (corpus / folder).glob("*.pdf"))
    files = {path: numbers for path in paths if (numbers := digital_pages(path))}
    for path, numbers in files.items():
        with_unbinder(path, numbers[:1])
        with_pdfplumber(path, numbers[:1])
    pages, ours, theirs = sum(map(len, files.values())), 0.0, 0.0
    for path, numbers in files.items():
        ours += cpu_seconds(with_unbinder, path, numbers)
        theirs += cpu_seconds(with_pdfplumber, path, numbers)
    if not pages:
        parser.error(f"{corpus} has no digital PDFs in {' or '.join(FOLDERS)}")
    print(f"{pages} digital pages")
    print(f"unbinder    {pages / ours:6.1f} pages per CPU-second")
    print(f"pdfplumber  {pages / theirs:6.1f} pages per CPU-second")
    print(f"ratio       {theirs / ours:6.2f}")


if __name__ == "__main__":
    main()
