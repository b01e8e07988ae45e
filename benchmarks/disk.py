"""What a workspace takes on disk for each page, by part.

python benchmarks/disk.py WORKSPACE
"""

import sys
from pathlib import Path

from measuring import MB, disk_by_part

from unbinder.workspace import Workspace


def main(root: Path) -> None:
    with Workspace(root) as ws:
        pages = ws.pages.ledger().pages
    parts = disk_by_part(root)
    for name, size in (*parts.items(), (f"all, over {pages:,} pages", sum(parts.values()))):
        print(f"{size / pages / 1000:6.2f} kB a page: {name}")
    models = sum(path.stat().st_size for path in (root / "models").rglob("*") if path.is_file())
    print(f"Models, whatever the number of pages: {models / MB:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
