"""Reading CSV and its relatives, whatever separates the fields."""

import codecs
import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path

from charset_normalizer import from_bytes

from unbinder.errors import UnbinderError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# The comma comes last so that it loses a tie: decimal commas can be as regular as the true separator.
SEPARATORS = "\t;|,"
SAMPLE_CHARACTERS = 200_000
SAMPLE_ROWS = 200
END_MARK = "\uffff"


def delimited_rows(path: Path) -> Iterator[list[str]]:
    """One list for each row that a spreadsheet would show, empty rows included."""
    # The library's own ranking can prefer garbled Windows text to valid UTF-8 that holds a symbol such as a true minus.
    readings = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=math.inf)
    decoded = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if decoded is None:
        raise UnbinderError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
    text = str(decoded)
    csv.field_size_limit(max(len(text) + 1, csv.field_size_limit()))
    if declared := re.match(r'"?sep=(.)"?[ \t]*(?=[\r\n])', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[:SAMPLE_CHARACTERS])
    # A quote left open swallows the rest of the file without complaint, and the end mark with it.
    lines = chain(io.StringIO(text, newline=""), [END_MARK])
    for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        if row == [END_MARK]:
            return
        if row and row[-1].endswith(END_MARK):
            raise UnbinderError(f"{path}, row {number}: a quotation mark is never closed. Close or remove it.")
        yield row


def encoding_is_guessed(path: Path) -> bool:
    """Whether the file is read as Windows-1252, which any text in an 8-bit encoding passes for."""
    data = path.read_bytes()
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return False


def _separator(sample: str) -> str:
    """The separator that cuts most rows into the same number of fields. `csv.Sniffer` gives up on a title line."""

    def regularity(separator: str) -> float:
        rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in islice(rows, SAMPLE_ROWS) if "".join(row).strip()]
        body = list(dropwhile(lambda width: width == 1, widths))
        cut = Counter(width for width in body if width > 1)
        return max(cut.values()) / len(widths) if 2 * cut.total() > len(body) else 0

    scores = {separator: regularity(separator) for separator in SEPARATORS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","
