"""Time, memory and disk for one giant PDF of real scans, through every stage of a trained workspace.

    python benchmarks/real_scans.py FOLDER SOURCE... [--pages 2000] [--workers 2]

Each source is a PDF, an image, or a folder of them. Their scanned pages are joined into one file, and repeated if they
are too few. The folder keeps that file and the workspace for later runs.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import pymupdf
from measuring import run_figures, trained_workspace

IMAGES = {".jpg", ".png", ".tiff"}
LETTER_HEIGHT = 792
SCANNED_SHARE = 0.8
"""Of a page, that one picture must cover."""


def scanned_pages(sources: Sequence[Path]) -> Iterator[tuple[Path, int]]:
    for path in (path for source in sources for path in sorted(source.rglob("*") if source.is_dir() else [source])):
        if path.suffix in IMAGES:
            yield path, 0
        elif path.suffix == ".pdf":
            with pymupdf.open(path) as pdf:
                yield from ((path, page.number) for page in pdf if is_scan(page))


def is_scan(page: pymupdf.Page) -> bool:
    areas = (pymupdf.Rect(image["bbox"]).get_area() for image in page.get_image_info())
    return max(areas, default=0) >= SCANNED_SHARE * page.rect.get_area()


def join(pages: Sequence[tuple[Path, int]], target: Path) -> None:
    with pymupdf.open() as pile:
        for path, number in pages:
            with pymupdf.open(path) as source:
                if source.is_pdf:
                    pile.insert_pdf(source, from_page=number, to_page=number)
                else:
                    size = source[0].rect
                    page = pile.new_page(width=LETTER_HEIGHT * size.width / size.height, height=LETTER_HEIGHT)
                    page.insert_image(page.rect, filename=path)
        pile.save(target, deflate=True, no_new_id=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    if not (pdf := args.folder / f"{args.pages}-scans.pdf").exists():
        if not (found := list(scanned_pages(args.sources))):
            parser.error("the sources have no scanned pages")
        print(f"{min(len(found), args.pages):,} of the {args.pages:,} pages are distinct")
        join(list(islice(cycle(found), args.pages)), pdf)
    for name, value in run_figures(trained_workspace(args.folder), pdf, args.pages, args.workers).items():
        print(f"{name:36}{value:10.1f}")


if __name__ == "__main__":
    main()
