"""Refusing a small workbook that stands for a huge one. The library ends the whole process when memory runs out."""

import re
from pathlib import Path
from zipfile import ZipFile

from unbinder.errors import LimitExceeded

MAX_UNPACKED_BYTES = 4 << 30
MAX_EXPANSION, FREE_BYTES = 100, 200_000_000
"""Real workbooks unpack to less than thirty times their size, unless they are small."""
MAX_SPANNED_CELLS = 40_000_000
SPARSE_BELOW_BYTES = 16_000_000
"""A worksheet this short fills about one in fifty of that many cells at most."""

_WIDE = re.compile(rb'c r="[A-Z]{2}')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')


def check_unpacking(path: Path, archive: ZipFile) -> None:
    """Refuse an archive that unpacks to too much, or that has a worksheet too sparse to read."""
    limit = min(MAX_UNPACKED_BYTES, FREE_BYTES + MAX_EXPANSION * path.stat().st_size)
    if sum(part.file_size for part in archive.infolist()) > limit:
        raise LimitExceeded(f"{path} unpacks to more than {limit:,} bytes. Split it up, or save it as CSV.")
    for part in archive.infolist():
        if part.filename.endswith(".xml") and part.file_size < SPARSE_BELOW_BYTES:
            _check_span(path, archive.read(part))


def _check_span(path: Path, xml: bytes) -> None:
    """Refuse a worksheet whose few cells span too many.

    The library makes every cell between the first and the last, filled or not.
    """
    # Up to column Z, even the last row is within the limit.
    if not _WIDE.search(xml) or not (cells := _FILLED_CELL.findall(xml)):
        return
    rows = {int(row) for _, row in cells}
    columns = {
        sum((letter - 64) * 26**power for power, letter in enumerate(reversed(name))): name.decode()
        for name in {name for name, _ in cells}
    }
    if (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1) > MAX_SPANNED_CELLS:
        raise LimitExceeded(
            f"{path} has a nearly empty sheet that reaches row {max(rows):,} and column {columns[max(columns)]}. "
            "Delete the stray cells there."
        )
