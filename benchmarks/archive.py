"""Pack digital and scanned PDFs, and report each one's size ratio and ink overlap.

python benchmarks/archive.py CORPUS
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from unbinder.export.archive import pack_pages
from unbinder.pipeline import parse_file

GROUPS = {"digital": "tables/pdf/*.pdf", "scanned": "traps/pdf/*-scan.pdf"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    with tempfile.TemporaryDirectory() as folder:
        for group, pattern in GROUPS.items():
            files = sorted(corpus.glob(pattern))
            results = [pack_pages(path, parse_file(path), Path(folder) / "archive.zip") for path in files]
            ratios, overlaps = [r.size_ratio for r in results], [r.ink_overlap or 0.0 for r in results]
            print(
                f"{len(files)} {group}: size ratio {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}), "
                f"ink overlap {median(overlaps):.3f} (least {min(overlaps):.3f})"
            )


if __name__ == "__main__":
    main()
