import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbinder.layex.automaton import Automaton, compile_pattern
from unbinder.layex.matching import Matcher, Mismatch
from unbinder.layex.syntax import CellTest, PatternError, Repeat, RowEnd, parse_pattern
from unbinder.layex.tokens import BLANK, BUILT_IN, NUMBER, TEXT, TOTAL

TOKENS = {"s": BLANK, "v": TEXT, "n": TEXT | NUMBER, "t": TEXT | TOTAL}
ADMITS = {"s": "s", "v": "v", "e": "nt", "S": "vnt", "V": "snt", "E": "sv", ".": "svnt", "/TOTAL": "t", "^TOTAL": "n"}


def match(pattern, rows, strict=False, roles=None):
    automaton = compile_pattern(parse_pattern(pattern, BUILT_IN, roles), BUILT_IN, strict)
    distinct = {row: index for index, row in enumerate(dict.fromkeys(rows))}
    matcher = Matcher(automaton, [[TOKENS[cell] for cell in row] for row in distinct])
    ends = matcher.match([distinct[row] for row in rows])
    return ends if isinstance(ends, Mismatch) else [automaton.states[end].label for end in ends]


def backtrack(pattern, rows, strict):
    text = "".join(row + "$" for row in rows)

    def ways(node, at, role, done=0):
        if isinstance(node, CellTest):
            if at < len(text) and text[at] in ADMITS[node.letter + node.entity]:
                yield at + 1, []
        elif isinstance(node, RowEnd):
            rest = text[at:] if strict else text[at:].lstrip("s")
            if rest.startswith("$"):
                yield len(text) - len(rest) + 1, [role]
        elif isinstance(node, Repeat):
            if node.lazy and done >= node.least:
                yield at, []
            if node.most is None or done < node.most:
                for middle, first in ways(node.body, at, role):
                    yield from ((end, first + more) for end, more in ways(node, middle, role, done + 1))
            if not node.lazy and done >= node.least:
                yield at, []
        else:
            for branch in node.branches:
                yield from in_turn(branch, at, node.role or role)

    def in_turn(nodes, at, role):
        if not nodes:
            yield at, []
            return
        for middle, first in ways(nodes[0], at, role):
            yield from ((end, first + more) for end, more in in_turn(nodes[1:], middle, role))

    return next((roles for end, roles in ways(parse_pattern(pattern, BUILT_IN), 0, "") if end == len(text)), None)


def random_pattern(rng, depth=2):
    def repeated(text):
        counts = ["", "", "?", "*", "+", "{2}", "{1,}", "{,2}", "{1,2}"]
        return text + (count := rng.choice(counts)) + rng.choice(["", "?"]) * bool(count)

    def row():
        cells = [repeated(rng.choice([*"sevSEV....", "/TOTAL/", "/^TOTAL/"])) for _ in range(rng.randint(1, 2))]
        return "".join(cells) + rng.choice(["$", "$", ".*$", ""])

    def group():
        opening, closing = rng.choice([("[", "]"), ("(?<row>", ")"), ("(?<header>", ")"), ("(?<footer>", ")")])
        return repeated(opening + (random_pattern(rng, depth - 1) if depth else row()) + closing)

    return "|".join("".join(group() for _ in range(rng.randint(1, 2))) for _ in range(rng.choice([1, 1, 2])))


def test_the_matcher_agrees_with_a_backtracker():
    rng, compared, matched = random.Random(4), 0, 0
    while compared < 3000:
        pattern, strict = random_pattern(rng, rng.randint(0, 1)), rng.random() < 0.3
        with suppress(PatternError):
            for _ in range(4):
                rows = ["".join(rng.choices("svnt", k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3))]
                found, expected = match(pattern, rows, strict), backtrack(pattern, rows, strict)
                assert (None if isinstance(found, Mismatch) else found) == expected, (pattern, rows, strict)
                compared, matched = compared + 1, matched + (expected is not None)
    assert matched > 400


def test_work_does_not_grow_with_the_ways_to_fail(monkeypatch):
    steps, after = [], Automaton.after
    monkeypatch.setattr(Automaton, "after", lambda *args: steps.append(1) or after(*args))
    pattern = "[[[v|v]+]+$|[.+$]+]+ e$"
    assert match(pattern, ["v" * 40] * 10) == Mismatch(10)
    few = len(steps)
    assert match(pattern, ["v" * 40] * 10_000) == Mismatch(10_000)
    assert len(steps) == 2 * few


def test_a_failed_match_names_the_first_row_that_nothing_takes():
    assert match("(?<header>vv$)(?<row>ve$)+", ["vv", "vn", "vv", "vn"]) == Mismatch(2)


def test_parentheses_are_numbered_when_none_is_named():
    pattern = "((v$)(vv$))((v$)(ve$)+(t$)?)+(e$)".replace("t$", "/total/$")
    rows = ["v", "vv", "v", "vn", "t", "n"]
    assert match(pattern, rows) == ["caption", "header", "subheader", "row", "subfooter", "footer"]
    assert match("(.+$)((.+$)*)", ["v", "n", "n"], roles={0: "header", 2: "row"}) == ["header", "row", "row"]


@pytest.mark.parametrize(
    ("pattern", "offset", "cause"),
    [
        ("v x$", 2, "unknown symbol"),
        ("v /SUM/$", 2, "unknown entity SUM"),
        ("(?<rows>v$)", 2, "unknown role rows"),
        ("v [e$", 2, "never closed"),
        ("(v$]", 3, r"expected \)"),
        ("v$)", 2, "closes nothing"),
        ("HEAD [v?]* $", 9, "can match nothing"),
        ("()+", 2, "can match nothing"),
        ("v{3,2}", 1, "at least 3"),
        ("v**", 2, "nothing here to repeat"),
        ("[[[]{99}]{99}]{99}", 14, "10,000 states"),
        ("[" * 500, 100, "nested"),
        (" ", 0, "empty"),
    ],
)
def test_a_bad_pattern_gets_a_caret_under_its_fault(pattern, offset, cause):
    with pytest.raises(PatternError, match=cause) as raised:
        parse_pattern(pattern, BUILT_IN)
    *_, shown, caret = str(raised.value).splitlines()
    assert caret.index("^") - 2 == offset
    assert shown == "  " + pattern


PIECES = [*"sevSEV.$[]()|?*+{},/^<> 0123", "(?<row>", "(?<key>", "/TOTAL/", "{2,3}", "{9999}", "HEAD", "²", "\n"]


@settings(max_examples=300)
@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.text(max_size=8)))
def test_any_text_compiles_or_is_refused_at_one_of_its_characters(pattern):
    try:
        assert len(compile_pattern(parse_pattern(pattern, BUILT_IN), BUILT_IN, False).states) <= 10_002
    except PatternError as error:
        assert 0 <= error.offset <= len(pattern)
