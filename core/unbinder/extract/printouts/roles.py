"""Giving each line of a page its role in the report."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from unbinder.extract.forms.phrases import Phrase
from unbinder.extract.printouts.blocks import Role
from unbinder.extract.printouts.columns import LineCells, cells_of
from unbinder.extract.printouts.headers import LEAST_NAMES, ColumnHeader
from unbinder.extract.printouts.labels import KeyValue, ReportLabels
from unbinder.extract.printouts.lines import ReportLine, ReportPage, is_numeric
from unbinder.extract.printouts.repetition import RunningLines, is_worded, known_key, sideways_offset
from unbinder.layex.wording import TOTAL_SHAPE

BETTER_FIT = 0.25
"""By how much another header must fit a line better than the one whose turn it is."""
LEAST_FIT, CLOSE_FIT = 0.4, 0.9
"""Of a row with its header: usually, and where there is other cause for doubt."""
TOTAL_WORDS = 8
_ONLY_TOTAL = re.compile(r".*totals?\W*", re.IGNORECASE)
_COUNT = re.compile(r"\W*[\d,]+ records\b\D*|\D*(?:\bcount|of records)\W+[\d,]+\W*", re.IGNORECASE)


@dataclass(slots=True)
class ClassifiedLine:
    """A line with its role. One that is `skipped` may yet turn out to be a heading, or the rest of a value."""

    line: ReportLine
    role: Role
    header: ColumnHeader | None = None
    phrases: Sequence[Phrase] = ()
    """Those that stand under the header."""
    pairs: Sequence[KeyValue] = ()
    cells: LineCells = field(default_factory=dict)


class LineClassifier:
    """Gives lines their roles. It is given the pages in order, since rows may stand under an earlier header."""

    def __init__(self, headers: Sequence[ColumnHeader], labels: ReportLabels, running_lines: RunningLines) -> None:
        self.labels, self.running_lines = labels, running_lines
        self.headers: dict[str, list[ColumnHeader]] = {}
        for header in headers:
            self.headers.setdefault(header.main.key, []).append(header)
        self.open: list[ColumnHeader] = []
        """The last header, with any that stand straight over it. Their rows come by turns."""
        self.running: list[ColumnHeader] = []
        self.last_row: ColumnHeader | None = None
        self.interrupted = False
        """Whether an unknown header has come since the last row, as that of a summary does."""

    def classify(self, page: ReportPage) -> Iterator[ClassifiedLine]:
        """The page's lines with their roles, less its running heads and feet."""
        body = self.running_lines.body(page)
        names, at_top = self._header_lines(body), True
        self.running = [] if names else self.running
        for line in body:
            if header := names.get(line):
                self._open(header, line.above in names, at_top)
                yield ClassifiedLine(line, "header", header)
            elif not self.running_lines.holds(line):
                item = self._classify_line(line, names.get(line.above) if line.above else None)
                at_top = at_top and item.role != "row"
                self.interrupted = _is_other_header(item) or (self.interrupted and item.role == "skipped")
                yield ClassifiedLine(line, "footer") if self.interrupted else item

    def _header_lines(self, lines: Sequence[ReportLine]) -> dict[ReportLine, ColumnHeader]:
        """The header that each line of names belongs to."""
        found: dict[ReportLine, ColumnHeader] = {}
        for at, line in enumerate(lines):
            if key := known_key(line, line.key, self.headers):
                header = min(self.headers[key], key=lambda each: sideways_offset(each.main, line))
                start = max(0, at - header.lines.index(header.main))
                keys = [each.key for each in header.lines]
                names = (
                    other for other in islice(lines, start, start + len(keys)) if known_key(other, other.key, keys)
                )
                found |= dict.fromkeys(names, header)
        return found

    def _open(self, header: ColumnHeader, stacked: bool, at_top: bool) -> None:
        """Put a header in force. `stacked` says that it stands straight under another."""
        if not stacked or header not in self.open:
            self.open = [*(self.open if stacked else ()), header]
        self.interrupted = False
        if not (header.running and at_top):
            self.last_row = None
        elif header not in self.running:
            self.running.append(header)

    def _classify_line(self, line: ReportLine, above: ColumnHeader | None) -> ClassifiedLine:
        """The role of a line that is no header. `above` is the header that is straight over the line, if one is."""
        pairs = self.labels.pairs(line)
        stub = pairs[:1] if pairs and pairs[0].phrases and self.open and self._is_stub(pairs[0]) else []
        phrases = [phrase for phrase in line.phrases if not stub or phrase.box.x0 > stub[0].phrases[0][-1].box.x1]
        header = self._header_over(phrases) if phrases else None
        if not header or (self.interrupted and header.fit(phrases) < CLOSE_FIT):
            return ClassifiedLine(line, "pairs" if pairs else "skipped", pairs=pairs)
        cells = cells_of(phrases, header.columns, line.size)
        if len(pairs) < 2 and _is_total(line, header, cells):
            return ClassifiedLine(line, "subfooter", header, phrases, pairs, cells)
        unlabelled = sum(max(0, len(pair.phrases) - 1) for pair in pairs)
        may_be_row = not pairs or unlabelled >= max(2, len(pairs) - len(stub))
        # Until its columns have been fitted, a header takes every line that could be a row.
        if may_be_row and (not header.required or _is_row(line, header, phrases, cells, header is above)):
            self.last_row = header if len(phrases) > 1 else self.last_row
            return ClassifiedLine(line, "row", header, phrases, stub, cells)
        if pairs:
            return ClassifiedLine(line, "pairs", pairs=pairs)
        if self.last_row and self.last_row is not header:
            header, cells = self.last_row, cells_of(phrases, self.last_row.columns, line.size)
        return ClassifiedLine(line, "skipped", header, phrases, cells=cells)

    def _is_stub(self, pair: KeyValue) -> bool:
        """Whether a label and its value stand to the left of the rows, as in `Officer #: 2`."""
        return pair.phrases[0][-1].box.x1 < self.open[-1].columns[0].box.x0

    def _header_over(self, phrases: Sequence[Phrase]) -> ColumnHeader | None:
        """The header whose turn it is, unless another that is still in force fits much better."""
        in_force = dict.fromkeys(filter(None, (*self.open, self.last_row, *self.running)))
        if len(in_force) < 2:
            return next(iter(in_force), None)
        turn = self.open.index(self.last_row) + 1 if self.last_row in self.open else 0
        expected = self.open[turn % len(self.open)]
        fits = {header: header.likeness(phrases) for header in in_force}
        fits[expected] += BETTER_FIT
        return max(fits, key=fits.__getitem__)


def _is_other_header(item: ClassifiedLine) -> bool:
    """Whether the line is the header of some other table, such as a summary."""
    line, header = item.line, item.header
    if not header or not header.required or item.role != "skipped" or len(line.phrases) <= LEAST_NAMES:
        return False
    return is_worded(line) and header.fit(line.phrases) < CLOSE_FIT


def _is_row(line: ReportLine, header: ColumnHeader, phrases: Sequence[Phrase], cells: LineCells, first: bool) -> bool:
    """Whether the line starts a row. `first` says that it stands straight under the header.

    A header that each record has is printed for its row, however few cells that fills.
    """
    if first and not header.running and not header.stands_out(line):
        return all(header.edges.flush(phrase.box) for phrase in phrases) or header.is_row(line, cells)
    has_numbers = line.withheld or any(map(str.isdigit, line.text))
    lacks_numbers = header.numeric & header.required and not has_numbers
    fits = header.fit(phrases) >= (CLOSE_FIT if lacks_numbers else LEAST_FIT)
    return fits and bool(phrases[1:] or line.withheld) and header.is_row(line, cells)


def _is_total(line: ReportLine, header: ColumnHeader, cells: LineCells) -> bool:
    """Whether the line is short and says that it adds up or counts, or is numbers alone and set apart from the rows."""
    texts = [phrase.text for phrase in line.phrases if not is_numeric(phrase.text) or ":" in phrase.text]
    words = " ".join(texts).replace(":", " ").split()
    if len(words) > TOTAL_WORDS or not any(map(str.isdigit, line.text)):
        return False
    if not texts:
        set_apart = header.stands_out(line) or line.ruled > header.ruled
        return set_apart and cells.keys() <= header.numeric - {0} and not header.required <= cells.keys()
    label = texts[0].partition(":")[0]
    if header.required and header.required <= cells.keys() and not header.stands_out(line):
        return len(texts) == 1 and bool(_ONLY_TOTAL.fullmatch(label))
    return bool(TOTAL_SHAPE.fullmatch(label) or _COUNT.fullmatch(line.text))
