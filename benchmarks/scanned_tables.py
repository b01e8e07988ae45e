"""Turns a folder of PDFs into scans of themselves, so that their tables can be scored after OCR.

    python benchmarks/scanned_tables.py PDF_FOLDER SCAN_FOLDER [--dpi 200]
    unbinder run SCAN_FOLDER -w WORKSPACE
    unbinder export -w WORKSPACE --format csv --to EXPORT

Each scan keeps its original's name, page sizes and page numbers, so the originals' labels apply to it.
"""

import argparse
from pathlib import Path

import pymupdf


def rasterise(source: Path, target: Path, dpi: int) -> None:
    with pymupdf.open(source) as pdf, pymupdf.open() as scan:
        for page in pdf:
            sheet = scan.new_page(width=page.rect.width, height=page.rect.height)
            sheet.insert_image(sheet.rect, pixmap=page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY))
        scan.save(target, deflate=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--dpi", type=int, default=200)
    options = parser.parse_args()
    if options.scans.resolve() == options.pdfs.resolve():
        parser.error("the scans would overwrite the originals; name another folder")
    options.scans.mkdir(parents=True, exist_ok=True)
    for source in sorted(options.pdfs.glob("*.pdf")):
        rasterise(source, options.scans / source.name, options.dpi)


if __name__ == "__main__":
    main()
