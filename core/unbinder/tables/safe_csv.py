"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from unbinder.errors import UnbinderError

# Text that already looks guarded is guarded again, so that taking one apostrophe off always gives it back.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
HARMLESS = re.compile(r"[-+][$€£]? ?[.,]?\d[\d.,' \u00a0\u202f]*([eE][-+]?\d+)? ?[%$€£]?|-+|\+")


def guarded(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it. Signed numbers and bare dashes are left alone."""
    return "'" + text if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and guarded(text[1:]) == text else text


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> int:
    """Write the rows as UTF-8 and return their count. The file appears whole or not at all."""
    partial = path.with_name(f".{path.name}.partial")
    count = 0
    try:
        with partial.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
            writer = csv.writer(file)
            writer.writerow(map(guarded, columns))
            for row in rows:
                writer.writerow([guarded(v) if isinstance(v, str) else int(v) if type(v) is bool else v for v in row])
                count += 1
        partial.replace(path)
    except OSError as error:
        raise UnbinderError(f"{path} cannot be written: {error.strerror}") from error
    finally:
        if partial.exists():
            partial.unlink()
    return count
