"""What unbinder 0.1.0 stored, which every later version must open. It is never made again: add a file for a release.

| `originals/` | `generate_pile(documents=9, labelled=6, scanned=0)` |
| `ws/` | its workspace, with labels of each kind, an undo, a sample, and page, region and cluster models |
| `export/`, `labels/` | what `export` and `labels export` wrote from that |
| `archive.zip`, `restored.json` | two of the pages packed, and their text as `restore` gave it |

The page model's encoders are tiny and untrained, in the form of the real ones.
"""

import tarfile
from pathlib import Path

ENCODERS = "ws/models/pages/0001/encoders"


def unpack_release(folder):
    with tarfile.open(Path(__file__).with_name("release-0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder
