"""What each release stored, which every later version must open. It is never made again: add a file for a release.

| `originals/` | `generate_pile(documents=9, labelled=6, scanned=0)` |
| `ws/` | its workspace, with labels of each kind, an undo, a sample, and page, region and cluster models |
| `export/`, `labels/` | what `export` and `labels export` wrote from that |
| `archive.zip`, `restored.json` | 0.1.0: two of the pages packed, and their text as `restore` gave it |
| `replaced/`, `memos/` | 0.2.0: a workspace that holds two labelled pages of a file that was then changed |

The page model's encoders are tiny and untrained, in the form of the real ones.
"""

import tarfile
from pathlib import Path

ENCODERS = "ws/models/pages/0001/encoders"


def unpack_release(folder, version="0.1.0"):
    with tarfile.open(Path(__file__).with_name(f"release-{version}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder
