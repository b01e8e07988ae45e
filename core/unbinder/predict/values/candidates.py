"""The runs of tokens that could be a column's value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from unbinder.predict.values.manifest import Profile
from unbinder.predict.values.matching import readings, with_digits_restored
from unbinder.predict.values.tokens import MARKS, DocumentText
from unbinder.records.values import ValueType

FREE_TOKENS = 8
"""A longer run must start and end at punctuation or at the end of a line, or there would be too many."""
WIDEST_GAP = 6
"""Between two lines of one row that a value may cross, in text heights."""
TALLEST_GAP = 2.5
"""Between two rows that a value may cross, in text heights."""

_MOST_TOKENS = {"date": 5, "money": 2, "number": 2}
_DATE = re.compile(r"\d{1,4} ?([/.-]) ?\d\d? ?[/.-] ?\d{2,4}|(?=.*[^\W\d_]{3})(?=.*\d).*\d")
_DATE_PARTS = re.compile(r"\d+|[^\W\d_]{3,}")
_SPLIT_NUMBER = re.compile(r"\d[\d.,]*(?: [.,] ?|[.,] )\d{2,3}(?:\.\d\d)?")
_SIGN = re.compile(r"(?:(?:^|(?<=\s))[-−])?(?:[$€£¥] ?[-−]?)?(?:(?<![^\s$€£¥])\.)?$")


@dataclass(frozen=True, slots=True)
class Candidate:
    tokens: tuple[int, ...]
    key: str | float
    """Equal for candidates that are the same value. That of a redaction or of unread ink is its mark."""

    @property
    def mark(self) -> bool:
        """Whether it is a redaction or unread ink."""
        return self.key in MARKS


def propose(text: DocumentText, profile: Profile) -> list[Candidate]:
    """Every run of tokens that could be a value with this profile."""
    found: dict[tuple[int, ...], str | float | None] = {}
    for sequence in (*_stacked(text), *_in_rows(text)):
        for start in range(len(sequence)):
            for run, letters in _runs(text, sequence, start, profile):
                if run not in found:
                    found[run] = _key(text, run, letters, profile)
    return [Candidate(run, key) for run, key in found.items() if key is not None]


def written(text: DocumentText, tokens: Sequence[int], kind: ValueType) -> str:
    """A candidate as the page has it, with the signs and brackets that belong to it."""
    quote = text.quote(tokens)
    before, after = text.tokens[tokens[0]].before, text.tokens[tokens[-1]].after
    if kind == "date":
        return quote
    if kind != "text":
        sign = _SIGN.search(before if tokens[0] == text.lines[text.tokens[tokens[0]].line].tokens[0] else f"x{before}")
        quote = (sign[0] if sign else "") + quote + ("%" if after.startswith("%") else "")
        return f"({quote})" if "(" in before and after.startswith(")") else quote
    if len(tokens) > 1 and after.startswith("."):
        quote, after = f"{quote}.", after[1:]
    unclosed = quote.count("(") - quote.count(")")
    return "(" * (unclosed < 0 and before.endswith("(")) + quote + ")" * (unclosed > 0 and after.startswith(")"))


def _stacked(text: DocumentText) -> Iterator[list[int]]:
    """The tokens of lines that follow one another down a column."""
    for stack in text.stacks():
        yield from _unbroken(text, stack)


def _in_rows(text: DocumentText) -> Iterator[list[int]]:
    """The tokens of each page row by row, which holds a value together where layout has cut its lines."""
    for _, lines in groupby((at for row in text.rows for at in row), lambda at: text.lines[at].page):
        yield from _unbroken(text, list(lines))


def _unbroken(text: DocumentText, lines: Sequence[int]) -> Iterator[list[int]]:
    tokens: list[int] = []
    previous = None
    for line in (text.lines[at] for at in lines):
        if previous:
            height = max(previous.box.height, line.box.height)
            gap = -previous.box.x_overlap(line.box) / WIDEST_GAP if previous.row == line.row else 0
            if max(gap, -previous.box.y_overlap(line.box) / TALLEST_GAP) > height:
                yield tokens
                tokens = []
        tokens += line.tokens
        previous = line
    yield tokens


def _runs(
    text: DocumentText, sequence: Sequence[int], start: int, profile: Profile
) -> Iterator[tuple[tuple[int, ...], str]]:
    """The runs that start at one token, each with its letters and digits."""
    first = text.tokens[sequence[start]]
    if first.text in MARKS:
        yield (sequence[start],), ""
        return
    most = _MOST_TOKENS.get(profile.type) or (FREE_TOKENS if first.before == " " else profile.longest)
    needs_digit = profile.has_digit or profile.type != "text"
    letters, rows, row = "", 0, None
    for end in range(start, min(len(sequence), start + most)):
        token = text.tokens[sequence[end]]
        rows += text.lines[token.line].row != row
        row = text.lines[token.line].row
        letters += token.plain
        if end > start and (rows > profile.rows or len(letters) > profile.longest):
            return
        if (
            token.plain
            and (end - start < FREE_TOKENS or token.after != " ")
            and not (needs_digit and letters.isalpha())
        ):
            yield tuple(sequence[start : end + 1]), letters


def _key(text: DocumentText, run: Sequence[int], letters: str, profile: Profile) -> str | float | None:
    """The key of the value that the tokens spell; None if they are no value of this type."""
    if not letters or profile.type == "text":
        return letters or text.tokens[run[0]].text
    found = _dates(text, run, profile.dates) if profile.type == "date" else _numbers(text, run)
    return found[-1] if found else None


def _dates(text: DocumentText, run: Sequence[int], order: str) -> Sequence[str | float]:
    first, last = text.tokens[run[0]].plain, text.tokens[run[-1]].plain
    if last.isalpha() or (first.isalpha() and len(first) < 3):  # a date's reader would skip stray letters
        return ()
    quote = with_digits_restored(text.quote(run))
    fits = len(_DATE_PARTS.findall(quote)) == 3 and _DATE.fullmatch(quote)
    return readings(quote, "date", order) if fits else ()


def _numbers(text: DocumentText, run: Sequence[int]) -> Sequence[str | float]:
    fits = len(run) == 1 or _SPLIT_NUMBER.fullmatch(text.quote(run))
    return readings(with_digits_restored(written(text, run, "number")), "number") if fits else ()
