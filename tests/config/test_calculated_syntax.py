from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbinder.config.calculated_syntax import Comparison, Logic, Reference, RuleError, Search, Subject, parse_rule

PIECES = [
    *[
        "any",
        "ALL",
        "not",
        "and",
        "or",
        "of",
        "matches",
        "field",
        "column",
        "checked",
        "mentions",
        "name",
        "text",
        "end",
    ],
    *["(", ")", ",", "<", "=", "!=", ">=", '"Age"', "'", '""', "18", "-0.5", "2020-01-02", "\\", "é", "\n", "²"],
]


@settings(max_examples=500)
@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join), st.text(max_size=30)))
def test_any_text_is_a_rule_or_a_clear_error(source):
    with suppress(RuleError):
        assert isinstance(parse_rule(source), Comparison | Search | Reference | Logic)


tests = st.sampled_from(
    [
        Reference("armed"),
        Search('checked("A", "B, or (C)")', "checked", ("A", "B, or (C)")),
        Search(r"mentions('\bkid\b')", "mentions", (r"\bkid\b",)),
        Comparison('column("Age") of "People" < 18', Subject("column", ("Age",), "People"), "<", "number", "18"),
        Comparison("day >= 2020-01-02", Subject("dataset", ("day",)), ">=", "date", "2020-01-02"),
        Comparison('field("X") = "any"', Subject("field", ("X",)), "==", "text", "any"),
    ]
)
rules = st.recursive(
    tests,
    lambda inner: (
        st.builds(Logic, st.sampled_from(["any", "all"]), st.lists(inner, min_size=2, max_size=3).map(tuple))
        | st.builds(Logic, st.just("not"), st.tuples(inner))
    ),
    max_leaves=8,
)


def written(rule, infix):
    if not isinstance(rule, Logic):
        return rule.name if isinstance(rule, Reference) else rule.text
    parts = [written(part, infix) for part in rule.parts]
    if infix and rule.kind != "not":
        return f"({(' or ' if rule.kind == 'any' else ' AND ').join(parts)})"
    return f"{rule.kind}({', '.join(parts)})"


@given(rules, st.booleans())
def test_a_rule_written_out_is_read_back_the_same(rule, infix):
    assert parse_rule(written(rule, infix)) == rule


def test_and_binds_tighter_than_or():
    assert parse_rule("a or not b and c") == parse_rule("any(a, all(not b, c))")


@pytest.mark.parametrize("source", ["(" * 5000, "not " * 4000 + "a", "a or " * 9000 + "a", "__import__('os')", ""])
def test_endless_nesting_and_code_are_refused(source):
    with pytest.raises(RuleError):
        parse_rule(source)
