"""Whether a page costs more in a giant PDF: `unbinder run` on two generated files of the same mix.

    python benchmarks/giant_pdf.py FOLDER --pages 1000 10000 --scanned 0.025

Each goes into its own copy of a small trained workspace. The folder keeps that and the PDFs for later runs.
"""

import argparse
import string
from pathlib import Path
from random import Random

import pymupdf
from measuring import run_figures, trained_workspace

from unbinder_training.demo.pile import generate_pile

DOCUMENTS_DRAWN = {"digital": 200, "scanned": 20}
WORDS_STAMPED = 10


def stock(folder: Path, kind: str) -> list[pymupdf.Document]:
    """Documents to make the pile from. Drawing every page afresh would take a good part of the time to read it."""
    pile = generate_pile(folder / kind, DOCUMENTS_DRAWN[kind], labelled=0, scanned=kind == "scanned", seed=1)
    documents, first = [], 0
    with pymupdf.open(pile.pdf) as pdf:
        for drawn in pile.documents:
            documents.append(own := pymupdf.open())
            own.insert_pdf(pdf, from_page=first, to_page=first + drawn.pages - 1)
            first += drawn.pages
    return documents


def generate(path: Path, pages: int, share: float, stocks: dict[str, list[pymupdf.Document]]) -> None:
    """Every page has objects of its own, and is stamped with a number and words that no other has."""
    random, scans, count = Random(pages), 0, 0
    with pymupdf.open() as pile:
        while count < pages:
            scanned = scans < share * (count + 1)
            with pymupdf.open() as copy:
                copy.insert_pdf(random.choice(stocks["scanned" if scanned else "digital"]), to_page=pages - count - 1)
                for page in copy:
                    count, scans = count + 1, scans + scanned
                    words = ("".join(random.choices(string.ascii_lowercase, k=6)) for _ in range(WORDS_STAMPED))
                    page.insert_text((60, 778), f"CPD {count:06} {' '.join(words)}", fontsize=8)
                pile.insert_pdf(copy)
        pile.save(path, deflate=True, no_new_id=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, nargs=2, default=(1000, 10_000))
    parser.add_argument("--scanned", type=float, default=0.025, help="the share of pages that are scans")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    pdfs = {pages: args.folder / f"{pages}-pages-{args.scanned:g}-scanned.pdf" for pages in args.pages}
    if missing := {pages: path for pages, path in pdfs.items() if not path.exists()}:
        stocks = {kind: stock(args.folder, kind) for kind in DOCUMENTS_DRAWN}
        for pages, path in missing.items():
            generate(path, pages, args.scanned, stocks)
    trained = trained_workspace(args.folder)
    small, giant = (run_figures(trained, path, pages, args.workers) for pages, path in pdfs.items())
    print(f"{'Pages':36}{args.pages[0]:10,}{args.pages[1]:10,}{'Ratio':>8}")
    for name in small:
        print(f"{name:36}{small[name]:10.1f}{giant[name]:10.1f}{giant[name] / small[name]:8.2f}")


if __name__ == "__main__":
    main()
