"""Finding the total rows in a table's body, and the records that each one sums."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unbinder.layex.checks import TotalChecks, agrees, check_totals
from unbinder.layex.patterns import ROW, SUBFOOTER, SUBHEADER
from unbinder.layex.tokens import NUMBER, TOTAL, YEAR
from unbinder.layex.unnamed_totals import NO_RANGES, SumRanges, unnamed_totals
from unbinder.layex.value_columns import NumberColumns
from unbinder.layex.wording import is_placeholder

LONG_SUM = 4
"""In records."""
# Names of things begin with the word, as in `Total Nitrogen`; they seldom end with it or consist of it.
_BARE = re.compile(r"(?:\W*\w+(?: all)?|.*total)\W*(?:\([^()]*\)\W*)?", re.IGNORECASE)
_RATE = re.compile(r"%|\b(?:per ?cent\w*|rate|ratio|mean|median|average|avg|per)\b", re.IGNORECASE)
_EVERYTHING = re.compile(r"all\b.*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class TotalRows:
    """The lines of a table's body that are totals, and what they sum."""

    lines: np.ndarray
    labels: np.ndarray
    """The column of each one's label."""
    checks: list[TotalChecks]
    dismissed: np.ndarray
    """Lines that hold the word but are records."""
    lookalikes: np.ndarray
    """Those of them that are also shaped like a total, such as `Total Wine, 40`."""
    groups: SumRanges = NO_RANGES
    """The run of lines that each total sums."""
    names_group: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """Whether each total's label holds the name of its group."""
    unnamed: SumRanges = NO_RANGES
    """The totals that have no word for it."""
    doubtful: np.ndarray = field(default_factory=lambda: NO_RANGES.lines)
    """Records that add up like such totals, but may do so by chance."""


def total_rows(numbers: NumberColumns, roles: np.ndarray, names: Sequence[str], roles_are_final: bool) -> TotalRows:
    """The totals among a body's lines. With `roles_are_final`, those that a user's pattern marks are not tested."""
    is_record = (roles == ROW) & ~(numbers.grid.tokens & TOTAL).any(axis=1)
    unnamed, doubtful = (NO_RANGES, NO_RANGES.lines) if roles_are_final else unnamed_totals(numbers, is_record)
    found = _with_stated_totals(numbers, roles, names, roles_are_final, unnamed)
    return replace(found, unnamed=unnamed, doubtful=np.setdiff1d(doubtful, found.lines))


def _with_stated_totals(
    numbers: NumberColumns, roles: np.ndarray, names: Sequence[str], roles_are_final: bool, unnamed: SumRanges
) -> TotalRows:
    """The unnamed totals, and those that a word, a role or the last place marks."""
    grid = numbers.grid
    labelled = (grid.tokens & TOTAL).any(axis=1)
    closing = (roles >= SUBFOOTER) & (grid.tokens[:, numbers.measures] & NUMBER).any(axis=1)
    candidates = (labelled & (roles != SUBHEADER)) | closing
    if numbers.measures and not grid.codes[-1, 0] and (grid.tokens[-1, grid.written[-1]] & NUMBER).all():
        candidates[-1] = True  # a last line of bare numbers
    candidates[unnamed.lines] = True
    lines = np.flatnonzero(candidates)
    if not len(lines):
        return TotalRows(lines, lines, [], dismissed=lines, lookalikes=lines)

    trial = _CandidateTotals(numbers, roles, lines, unnamed)
    in_group, alone = trial.continues_group(), ~trial.has_other_text()
    # Rates and averages stand beside sums, so one long sum is as good as half of the short ones.
    convincing = (2 * trial.agreeing >= trial.stated) | (trial.counts >= LONG_SUM)
    proven = convincing & (trial.agreeing > 0) & (in_group | (trial.counts > 1))
    proven &= labelled[lines] | ((trial.agreeing == trial.stated) & (trial.counts > 1))
    shaped = labelled[lines] & in_group & alone
    bare = np.array([bool(_BARE.fullmatch(text)) for text in trial.label_texts], bool)
    last_text = max(set(range(grid.width)) - set(numbers.marks), default=0)
    likely = (
        bare
        | trial.named
        | (closing[lines] & trial.reaches_largest(roles == ROW))
        | (trial.labels < last_text)
        | proven.any()
    )
    accepted = proven | (shaped & likely) | ((roles[lines] >= SUBFOOTER) & roles_are_final)
    accepted |= np.isin(lines, unnamed.lines)
    if not accepted.any():
        return TotalRows(lines[:0], lines[:0], [], dismissed=lines, lookalikes=lines[shaped])
    if not accepted.all():
        roles = roles.copy()
        roles[lines[~accepted]] = ROW
        trial = _CandidateTotals(numbers, roles, lines[accepted], unnamed)
    return TotalRows(
        trial.lines,
        trial.labels,
        trial.checks(names),
        dismissed=lines[~accepted],
        lookalikes=lines[shaped & ~accepted],
        groups=SumRanges(trial.lines, trial.starts, trial.stops),
        names_group=trial.named,
    )


def latest(marked: np.ndarray) -> np.ndarray:
    """For each line, the last marked line at or before it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


class _CandidateTotals:
    """Some lines taken as totals, each with the run of records that suits it best."""

    def __init__(self, numbers: NumberColumns, roles: np.ndarray, lines: np.ndarray, settled: SumRanges) -> None:
        grid = numbers.grid
        self.numbers, self.grid, self.lines = numbers, grid, lines
        self.is_record = roles == ROW
        self.is_record[lines] = False
        worded = grid.tokens[lines] & TOTAL != 0
        self.labels = np.where(worded.any(axis=1), worded.argmax(axis=1), 0)
        self.label_texts = grid.texts[grid.codes[lines, self.labels]]
        self.named = np.zeros(len(lines), bool)
        starts, stops = self._scopes(roles)
        known = lines.searchsorted(settled.lines)
        starts[:, known], stops[:, known] = settled.starts, settled.stops
        counts = _between(self.is_record, starts, stops)

        # The scope that most columns agree with wins; failing that, the one that comes nearest.
        agreeing, distance = np.zeros(starts.shape, int), np.zeros(starts.shape)
        self.stated = np.zeros(len(lines), int)
        for column in numbers.measures:
            stated = np.where(self._covers(column), numbers.amounts(column)[lines], np.nan)
            sums, noise = self._add(column, starts, stops)
            telling = abs(stated) > 0
            self.stated += telling
            agreeing += telling & agrees(stated, sums, noise)
            distance += np.nan_to_num(abs(stated - sums) / (abs(stated) + abs(sums) + 1))
        score = np.where(counts > 0, agreeing - distance / (len(numbers.measures) + 1), -np.inf)
        best = score.round(9).argmax(axis=0), np.arange(len(lines))
        self.starts, self.stops, self.counts = starts[best], stops[best], counts[best]
        self.agreeing = agreeing[best]

    def checks(self, names: Sequence[str]) -> list[TotalChecks]:
        found = []
        for column in self.numbers.measures:
            stated = self.numbers.amounts(column)[self.lines]
            sums, noise = self._add(column, self.starts, self.stops)
            gaps = _between(self.numbers.withheld(column) & self.is_record, self.starts, self.stops) > 0
            # Shares sum to a hundred, but the rate of the whole is no sum of rates.
            rates = np.array([text.endswith("%") for text in self.grid.texts[self.grid.codes[self.lines, column]]])
            rates |= bool(_RATE.search(names[column]))
            incomplete = gaps | (self.counts == 0) | (rates & (stated != 100)) | ~self._covers(column)
            found.append(check_totals(self.numbers, column, self.lines, self.labels, sums, noise, incomplete))
        return found

    def continues_group(self) -> np.ndarray:
        """Whether the cells before the label are blank, or those of the record before."""
        fits = np.ones(len(self.lines), bool)
        for column in range(self.labels.max()):
            codes = self.grid.codes[self.lines, column]
            if column not in self.numbers.measures:
                fits &= (self.labels <= column) | (codes == 0) | (codes == self._carried(column)[self.lines])
        return fits

    def has_other_text(self) -> np.ndarray:
        """Whether the line says something after its label, as a record would."""
        grid, lines = self.grid, self.lines
        found = np.zeros(len(lines), bool)
        for column in set(range(grid.width)) - set(self.numbers.measures):
            worded = grid.written[lines, column] & (grid.tokens[lines, column] & (NUMBER | YEAR) != NUMBER)
            at = np.flatnonzero(worded & (self.labels < column) & ~found)
            texts = grid.texts[grid.codes[lines[at], column]]
            found[at] = [not (is_placeholder(text) or _EVERYTHING.fullmatch(text)) for text in texts]
        return found

    def reaches_largest(self, rows: np.ndarray) -> np.ndarray:
        """Whether any of the line's numbers is as large as every row's, as the sum of them all would be."""
        found = np.zeros(len(self.lines), bool)
        for column in self.numbers.measures:
            amounts = self.numbers.amounts(column)
            found |= amounts[self.lines] >= np.nan_to_num(amounts[rows]).max(initial=0)
        return found

    def _covers(self, column: int) -> np.ndarray:
        """Whether each total may sum the column.

        Numbers before a label count the lines, unless the label comes last.
        """
        return (self.labels < column) | (self.labels > self.numbers.measures[-1])

    def _carried(self, column: int) -> np.ndarray:
        """For each line, the column's last value in a record at or before it."""
        codes = self.grid.codes[:, column]
        stated = latest(self.is_record & (codes != 0))
        return np.where(stated >= 0, codes[stated], 0)

    def _add(self, column: int, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The column's sum over each range of records, and the rounding error that it may have."""
        values = np.where(self.is_record, np.nan_to_num(self.numbers.amounts(column), posinf=0, neginf=0), 0)
        # A difference of running sums carries their rounding errors, which grow with their size.
        size = _between(abs(values), np.zeros(1, int), stops)
        noise = 8 * np.finfo(float).eps * size * np.sqrt(abs(stops - starts) + 1)
        return _between(values, starts, stops), noise

    def _scopes(self, roles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The runs of lines that each total might sum, likeliest first: an array of starts and one of stops."""
        lines, height = self.lines, self.grid.height
        section = latest(roles == SUBHEADER)[lines] + 1
        since_peer = _after_rank(lines, -self.labels)
        group_run, outer_run = lines.copy(), lines.copy()
        for label_column in np.unique(self.labels).tolist():
            at = np.flatnonzero(self.labels == label_column)
            groups = self._carried(label_column)
            group_run[at] = _run_starts(groups)[lines[at]]
            self.named[at] = list(map(_names_group, self.label_texts[at], self.grid.texts[groups[lines[at]]]))
            if label_column:
                outer_run[at] = _run_starts(self._carried(label_column - 1))[lines[at]]
        group_run = np.maximum(group_run, since_peer)
        # A total directly beneath another is of a higher order: it goes back to the last one of that order.
        order = np.arange(len(lines)) - latest(np.diff(lines, prepend=-2) > 1)
        wider = [np.maximum(section, since_peer), since_peer, outer_run, _after_rank(lines, order), section, 0 * lines]
        above = [np.where(self.named, group_run, start) for start in wider]
        # Some tables put their totals first.
        leads = _between(self.is_record, section[:1], lines[:1])[0] == 0
        below = [np.append(lines[1:], height), np.full(len(lines), height)] if leads else []
        return np.stack(above + [lines] * len(below)), np.stack([lines] * len(above) + below)


def _between(values: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The sum of the values over each range."""
    running = np.concatenate([[0], np.cumsum(values)])
    return running[stops] - running[starts]


def _run_starts(codes: np.ndarray) -> np.ndarray:
    return latest(np.diff(codes, prepend=-1) != 0)


def _after_rank(lines: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """For each total, the line after the last earlier one whose rank is as high or higher."""
    starts = np.zeros(len(lines), int)
    higher: list[tuple[int, int]] = []
    for index, (line, rank) in enumerate(zip(lines.tolist(), ranks.tolist(), strict=True)):
        while higher and higher[-1][1] < rank:
            higher.pop()
        starts[index] = higher[-1][0] + 1 if higher else 0
        higher.append((line, rank))
    return starts


def _names_group(label: str, group: str) -> bool:
    """Whether a total's label holds the name of the group, as `Ohio total` does."""
    label, group = label.casefold().strip(" :"), group.casefold()
    return bool(group) and (label.startswith(group + " ") or label.endswith(" " + group))
