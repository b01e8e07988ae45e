"""The language of calculated fields. A rule is parsed into a tree; nothing in it is ever run as code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NoReturn, get_args

from unbinder.errors import UnbinderError

LONGEST_RULE = 20_000
DEEPEST_NESTING = 40
COMPARISONS = ("<=", ">=", "==", "!=", "<", ">")
SearchKind = Literal["checked", "mentions", "contains"]
SEARCHES: tuple[SearchKind, ...] = get_args(SearchKind)
KEYWORDS = frozenset(("any", "all", "not", "and", "or", "matches", "of", "field", "column", *SEARCHES))

_TOKEN = re.compile(
    r"""\s*(?:(?P<text>"[^"]*"|'[^']*'|“[^”]*”)|(?P<date>\d{4}-\d\d-\d\d)|(?P<number>-?\d{1,30}(?:\.\d{1,30})?)"""
    r"|(?P<word>[^\W\d]\w*)|(?P<sign>[<>=!]=|[<>=(),])|(?P<end>\Z)|(?P<other>\S))"
)


@dataclass(frozen=True, slots=True)
class Subject:
    """What a comparison looks at: a field, a table's column or a column of the dataset."""

    kind: Literal["field", "column", "dataset"]
    names: tuple[str, ...]
    table: str = ""
    """The heading or label of the only tables to look in."""


@dataclass(frozen=True, slots=True)
class Comparison:
    text: str
    subject: Subject
    operator: str
    kind: Literal["text", "number", "date"]
    operand: str


@dataclass(frozen=True, slots=True)
class Search:
    """A test for words or ticked boxes, such as `mentions("taser")`."""

    text: str
    kind: SearchKind
    terms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reference:
    """Another calculated field."""

    name: str


@dataclass(frozen=True, slots=True)
class Logic:
    kind: Literal["any", "all", "not"]
    parts: tuple["Rule", ...]


Rule = Comparison | Search | Reference | Logic


class RuleError(UnbinderError, ValueError):
    """A fault in a rule. It is a ValueError too, so that pydantic reports it with the setting's name."""


def parse_rule(source: str) -> Rule:
    if len(source) > LONGEST_RULE:
        raise RuleError(f"the rule is longer than {LONGEST_RULE:,} characters; split it into several calculated fields")
    parser = _Parser(source)
    rule = parser.disjunction(0)
    parser.expect("end", "the end of the rule, `and` or `or`")
    return rule


def leaves(rule: Rule) -> Iterator[Comparison | Search | Reference]:
    """The tests and references in a rule, from left to right."""
    if isinstance(rule, Logic):
        for part in rule.parts:
            yield from leaves(part)
    else:
        yield rule


class _Parser:
    """A recursive descent parser, in which `or` binds loosest, then `and`, then `not`."""

    def __init__(self, source: str) -> None:
        self.source = source.strip()
        self.tokens = _TOKEN.finditer(self.source)
        self.next = next(self.tokens)
        self.end = 0

    def take(self, *wanted: str) -> str | None:
        """The next token, if it is one of these words or signs, or else of one of these kinds."""
        kind = str(self.next.lastgroup)
        token = self.next[kind]
        spelling = token.lower() if kind == "sign" or token.lower() in KEYWORDS else kind
        if spelling not in wanted:
            return None
        self.end = self.next.end()
        self.next = next(self.tokens, self.next)
        if kind == "text":
            return token[1:-1]
        return token if spelling == kind else spelling

    def expect(self, wanted: str, described: str) -> str:
        token = self.take(wanted)
        return self.fail(described) if token is None else token

    def fail(self, expected: str) -> NoReturn:
        rest = self.source[self.next.start() :].strip()
        raise RuleError(f"expected {expected}, but " + (f"found {rest[:30]!r}" if rest else "the rule ends"))

    def disjunction(self, depth: int) -> Rule:
        parts = [self.conjunction(depth)]
        while self.take("or"):
            parts.append(self.conjunction(depth))
        return Logic("any", tuple(parts)) if parts[1:] else parts[0]

    def conjunction(self, depth: int) -> Rule:
        parts = [self.term(depth)]
        while self.take("and"):
            parts.append(self.term(depth))
        return Logic("all", tuple(parts)) if parts[1:] else parts[0]

    def term(self, depth: int) -> Rule:
        if depth > DEEPEST_NESTING:
            raise RuleError(f"the rule is nested more than {DEEPEST_NESTING} deep")
        if self.take("not"):
            return Logic("not", (self.term(depth + 1),))
        if self.take("("):
            rule = self.disjunction(depth + 1)
            self.expect(")", "a closing bracket")
            return rule
        if kind := self.take("any", "all"):
            self.expect("(", f"a bracket after {kind}")
            parts = [self.disjunction(depth + 1)]
            while self.take(",") and self.next["sign"] != ")":
                parts.append(self.disjunction(depth + 1))
            self.expect(")", "a comma or a closing bracket")
            return Logic("any" if kind == "any" else "all", tuple(parts))
        return self.test()

    def test(self) -> Rule:
        start = self.end
        if kind := next(filter(self.take, SEARCHES), None):
            terms = self.texts(kind)
            return Search(self.source_since(start), kind, terms)
        if self.take("field"):
            subject = Subject("field", self.texts("field"))
        elif self.take("column"):
            names = self.texts("column")
            subject = Subject(
                "column", names, self.expect("text", "a table's name in quotes") if self.take("of") else ""
            )
        else:
            subject = Subject(
                "dataset", (self.expect("word", "field, column, checked, mentions, contains, any, all or a name"),)
            )
        operator = self.take(*COMPARISONS, "=", "matches")
        if not operator:
            return Reference(subject.names[0]) if subject.kind == "dataset" else self.fail("a comparison such as < 18")
        operator = "==" if operator == "=" else operator
        if operator in ("==", "!=", "matches") and (text := self.take("text")) is not None:
            return Comparison(self.source_since(start), subject, operator, "text", text)
        if operator == "matches":
            self.fail("a pattern in quotes")
        if date := self.take("date"):
            return Comparison(self.source_since(start), subject, operator, "date", date)
        or_text = ", or text in quotes" if operator in ("==", "!=") else ""
        number = self.expect("number", f"a number, or a date as 2020-12-31{or_text}")
        return Comparison(self.source_since(start), subject, operator, "number", number)

    def texts(self, function: str) -> tuple[str, ...]:
        self.expect("(", f"a bracket after {function}")
        texts = [self.expect("text", "text in quotes")]
        while self.take(","):
            texts.append(self.expect("text", "text in quotes"))
        self.expect(")", "a comma or a closing bracket")
        if not all(map(str.strip, texts)):
            raise RuleError(f"{function} is given empty text")
        return tuple(texts)

    def source_since(self, start: int) -> str:
        return " ".join(self.source[start : self.end].split())
