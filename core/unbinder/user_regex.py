"""Regular expressions that users type. None of them can hang the program."""

from collections.abc import Callable
from typing import Any

import regex

from unbinder.errors import LimitExceeded, UnbinderError

LONGEST_PATTERN = 5000
LARGEST_EXPANSION = 100_000
SECONDS_PER_TEXT = 1.0
_PIECE = regex.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|.", regex.DOTALL)

Span = tuple[int, int]


class UserRegex:
    """A pattern with limits on its size and time. By default case is ignored, and `^` and `$` match at each line."""

    def __init__(self, pattern: str, ignore_case: bool = True, by_line: bool = True) -> None:
        self.pattern = pattern
        if len(pattern) > LONGEST_PATTERN or _expansion(pattern) > LARGEST_EXPANSION:
            raise LimitExceeded(f"the pattern {pattern[:60]!r} is too large; shorten it or lower its repeat counts")
        try:
            self._compiled = regex.compile(pattern, regex.IGNORECASE * ignore_case | regex.MULTILINE * by_line)
        except (regex.error, RecursionError, ValueError) as error:
            raise UnbinderError(f"{pattern!r} is not a regular expression: {error}") from error

    def spans(self, text: str, grouped: bool = False) -> list[Span]:
        """Where each match lies. With `grouped`, where its first group that takes part lies, if any does."""
        groups = range(1, self._compiled.groups + 1) if grouped else ()
        matches = self._timed(lambda text, timeout: list(self._compiled.finditer(text, timeout=timeout)), text)
        return [match.span(next((at for at in groups if match[at] is not None), 0)) for match in matches]

    def is_in(self, text: str) -> bool:
        return bool(self._timed(self._compiled.search, text))

    def is_all_of(self, text: str) -> bool:
        return bool(self._timed(self._compiled.fullmatch, text))

    def _timed(self, match: Callable[..., Any], text: str) -> Any:
        try:
            return match(text, timeout=SECONDS_PER_TEXT)
        except (TimeoutError, MemoryError):  # the library stops a pattern that calls itself without end
            raise LimitExceeded(
                f"the pattern {self.pattern!r} takes too long on one page. Avoid a repeat inside a repeat, as in (a+)+"
            ) from None


def _expansion(pattern: str) -> int:
    """Roughly the pattern's length once counted repeats are written out, as the compiler does with no time limit."""
    groups, last = [0], 0
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            groups.append(0)
        elif piece[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif piece[1]:
            groups[-1] += max(last, 1) * int(piece[1][:20])
        elif not piece[0].isspace():  # a verbose pattern may have space before a repeat
            groups[-1] += (last := 1)
    return sum(groups)
