"""Working out, as Excel does, for which cells the formula of a conditional format is true."""

import ast
import datetime
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from unbinder.spreadsheets.workbook_styles.appearance import THIS
from unbinder.spreadsheets.workbook_styles.worksheet import Place, place_of

NO, PERHAPS, YES = range(3)
ERROR, UNKNOWN = object(), object()
"""Values, beside numbers, texts, truths and None for an empty cell."""
DAY_ZERO = datetime.datetime(1899, 12, 30)
MAX_TOKENS = 200

_Values = Sequence[object]
_TOKEN = re.compile(
    r'\s*(?:"(?P<text>(?:[^"]|"")*)"|(?P<cell>\$?[A-Z]{1,3}\$?\d+\b(?!\()|ROW\(\))|(?P<name>[A-Z]+)'
    r"|(?P<number>\d*\.?\d+(?:E[-+]?\d+)?)|(?P<sign><>|[<>]=|.))",
    re.IGNORECASE | re.DOTALL,
)


class _ErrorValue(Exception):
    """The formula's value is an error, which applies no format."""


class _Unknown(Exception):
    """The formula's value cannot be told."""


def _number(value: Any) -> float:
    if isinstance(value, str):
        raise _Unknown  # whether text is a number depends on the reader's language
    return float(value or 0)


def _text(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)


def _search(wanted: object, text: object) -> float:
    if re.search(r"[*?~]", _text(wanted)):
        raise _Unknown
    if (at := _text(text).lower().find(_text(wanted).lower())) < 0:
        raise _ErrorValue
    return at + 1.0


def _compare(test: Callable[[Any, Any], bool], one: Any, other: Any) -> bool:
    """The comparison as Excel makes it.

    An empty cell is the nothing of the other's kind. Numbers sort before texts, and those before truths.
    """
    one = type(other)() if one is None else one
    other = type(one)() if other is None else other
    if one is None or type(one) is not type(other):
        kinds = (float, str, bool, type(None))
        return test(kinds.index(type(one)), kinds.index(type(other)))
    if not isinstance(one, str):
        return test(one, other)
    if test not in (operator.eq, operator.ne) and one and other:
        raise _Unknown  # the order of texts depends on the reader's language
    return test(one.lower(), other.lower())


_FUNCTIONS: dict[str, Callable[..., object]] = {
    "OR": lambda *values: any(map(_number, values)),
    "NOT": lambda value: not _number(value),
    "MOD": lambda value, divisor: _number(value) % _number(divisor),
    "LEN": lambda value: float(len(_text(value))),
    "TRIM": lambda value: re.sub(" +", " ", _text(value).strip(" ")),
    "LEFT": lambda value, count=1: _text(value)[: int(_number(count))],
    "RIGHT": lambda value, count=1: _text(value)[::-1][: int(_number(count))][::-1],
    "SEARCH": _search,
}
_QUESTIONS: dict[str, Callable[[object], bool]] = {
    "ISERROR": lambda value: value is ERROR,
    "ISBLANK": lambda value: value is None,
    "ISNUMBER": lambda value: isinstance(value, float),
    "ISTEXT": lambda value: isinstance(value, str),
}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True, slots=True)
class _Reference:
    """A cell that a formula reads. A row or column that moves is counted from the cell being judged."""

    row: int
    column: int | None
    """None stands for the row's number."""
    row_moves: bool = True
    column_moves: bool = True

    def column_for(self, column: int) -> int | None:
        return None if self.column is None else self.column + column * self.column_moves

    def values(self, rows: np.ndarray, column: int, columns: Mapping[int, _Values]) -> Iterator[object]:
        if (read := self.column_for(column)) is None:
            return iter((rows + 1.0).tolist())
        held = columns[read]
        # A reference that leaves the worksheet at its top comes in again at the bottom, where nothing is.
        return (held[row] if 0 <= row < len(held) else None for row in (self.row + rows * self.row_moves).tolist())


class Condition:
    """The formula of a conditional format. Any formula that is not understood is perhaps true of every cell."""

    def __init__(self, formula: str | None, origin: Place | None) -> None:
        self._references: list[_Reference] = []
        try:
            tokens = list(_TOKEN.finditer((formula or "").strip()))
            python = " ".join(self._translated(token, origin) for token in tokens) if len(tokens) < MAX_TOKENS else ""
            self._tree: ast.expr | None = ast.parse(python, mode="eval").body
        except (_Unknown, SyntaxError):
            self._tree, self._references = None, []
        self._verdict = lru_cache(maxsize=1 << 12, typed=True)(self._evaluate)

    def columns_read(self, column: int) -> set[int]:
        return {read for each in self._references if (read := each.column_for(column)) is not None}

    def verdicts(self, rows: np.ndarray, column: int, columns: Mapping[int, _Values]) -> np.ndarray:
        """NO, PERHAPS or YES for these rows of a column, given the values in the columns that it reads."""
        inputs = [reference.values(rows, column, columns) for reference in self._references] or [repeat(None)]
        return np.fromiter(map(self._verdict, *inputs), np.uint8, len(rows))

    def _translated(self, token: re.Match[str], origin: Place | None) -> str:
        """A token of the formula, spelt in Python.

        Python's grammar is close enough to lend its parser. Nothing is ever run as Python.
        """
        word = token[0].strip().upper()
        if token["text"] is not None:
            return repr(token["text"].replace('""', '"'))
        if token["cell"] or word == THIS:
            self._references.append(_reference(word, origin))
            return f"_[{len(self._references) - 1}]"
        if token["sign"] and word not in (*"+-*/(),=<>", "<>", "<=", ">="):
            raise _Unknown
        if token["number"]:
            return repr(float(word))
        return {"=": "==", "<>": "!=", "TRUE": "True", "FALSE": "False"}.get(word, word)

    def _evaluate(self, *values: object) -> int:
        try:
            return YES if _number(_evaluated(self._tree, values)) else NO
        except (_ErrorValue, ZeroDivisionError):
            return NO
        except (_Unknown, TypeError, ValueError, OverflowError):
            return PERHAPS


def formula_value(value: object) -> object:
    """A cell's value as a formula has it, in which a date is a number of days."""
    if value is None or isinstance(value, str | bool | float):
        return value
    if isinstance(value, datetime.datetime):
        return (value - DAY_ZERO) / datetime.timedelta(1)
    if isinstance(value, datetime.date):
        return float((value - DAY_ZERO.date()).days)
    if isinstance(value, datetime.time | datetime.timedelta):
        return UNKNOWN
    return float(value) if isinstance(value, int) else ERROR


def _reference(word: str, origin: Place | None) -> _Reference:
    if word in (THIS, "ROW()"):
        return _Reference(0, 0 if word == THIS else None)
    row, column = place_of(word.replace("$", ""))
    row_moves, column_moves = "$" not in word[1:], word[0] != "$"
    if origin is None and (row_moves or column_moves):
        raise _Unknown
    top, left = origin or (0, 0)
    return _Reference(row - top * row_moves, column - left * column_moves, row_moves, column_moves)


def _value_or_error(node: ast.expr, values: _Values) -> object:
    try:
        return _evaluated(node, values)
    except (_ErrorValue, ZeroDivisionError):
        return ERROR


def _evaluated(node: ast.expr | None, values: _Values) -> object:
    """The value of a part of a formula, given the values of its references."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Subscript(ast.Name("_"), ast.Constant(int(index))) if values[index] is not UNKNOWN:
            if values[index] is ERROR:
                raise _ErrorValue
            return values[index]
        case ast.Compare(left, [test], [right]):
            return _compare(_OPERATORS[type(test)], _evaluated(left, values), _evaluated(right, values))
        case ast.UnaryOp(ast.USub(), operand):
            return -_number(_evaluated(operand, values))
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_number(_evaluated(left, values)), _number(_evaluated(right, values)))
        case ast.Call(ast.Name("AND"), arguments):
            # Unlike a zero, an empty cell is passed over.
            return all((each := _evaluated(argument, values)) is None or _number(each) for argument in arguments)
        case ast.Call(ast.Name(name), arguments) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*(_evaluated(argument, values) for argument in arguments))
        case ast.Call(ast.Name(name), [argument]) if name in _QUESTIONS:
            return _QUESTIONS[name](_value_or_error(argument, values))
    raise _Unknown
