"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from unbinder.errors import UnbinderError
from unbinder.writing import whole_or_absent

# Text that already looks guarded is guarded again, so that taking one apostrophe off always gives it back.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
HARMLESS = re.compile(r"[-+][$€£]? ?[.,]?\d[\d.,' \u00a0\u202f]*([eE][-+]?\d+)? ?[%$€£]?|-+|\+")
_SUSPECT = re.compile(r"\0(?!-[0-9.]+(?:\0|$))" + FORMULA.pattern)


def guarded(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it. Signed numbers and bare dashes are left alone."""
    return "'" + text if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text


def unguarded(text: str) -> str:
    """The text as it was before `guarded`."""
    return text[1:] if text[:1] == "'" and guarded(text[1:]) == text else text


def write_csv(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]], note: Callable[[Path], None] | None = None
) -> int:
    """Write the rows as UTF-8 and return their count. The file appears whole or not at all, after `note` sees it."""
    count = 0
    with _csv_file(path, columns, note) as file:
        writer = csv.writer(file)
        for row in rows:
            writer.writerow(_fields(row))
            count += 1
    return count


def write_csv_columns(path: Path, columns: Sequence[str], batches: Iterable[Sequence[Sequence[str]]]) -> int:
    """Write text as `write_csv` does but several times as fast, from batches that each hold every column."""
    count = 0
    with _csv_file(path, columns) as file:
        for batch in batches:
            whole = ["\0" + "\0".join(texts) for texts in batch]
            safe = [
                map(guarded, texts) if _SUSPECT.search(text) else texts
                for texts, text in zip(batch, whole, strict=True)
            ]
            if len(batch) > 1 and not any(mark in text for text in whole for mark in ',"\r\n'):
                file.write("\r\n".join([*map(",".join, zip(*safe, strict=True)), ""]))
            else:
                csv.writer(file).writerows(zip(*safe, strict=True))
            count += len(batch[0])
    return count


def _fields(values: Sequence[object]) -> list[object]:
    """The values with text guarded, and with truths as 0 and 1."""
    fields = [guarded(value) if isinstance(value, str) else value for value in values]
    return [int(value) if type(value) is bool else value for value in fields]


@contextmanager
def _csv_file(path: Path, columns: Sequence[str], note: Callable[[Path], None] | None = None) -> Iterator[TextIO]:
    try:
        with whole_or_absent(path) as partial:
            with partial.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
                csv.writer(file).writerow(map(guarded, columns))
                yield file
            if note:
                note(partial)
    except OSError as error:
        raise UnbinderError(f"{path} cannot be written: {error.strerror}") from error
