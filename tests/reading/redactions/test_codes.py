import pytest

from unbinder.reading.redactions.codes import exemption_code


@pytest.mark.parametrize(
    ("read", "code"),
    [
        ("(b) (6)", "(b)(6)"),
        ("(bX6)", "(b)(6)"),
        ("|{b)(7)(©)", "(b)(7)(C)"),
        ("(b)(6), (b)(7)(C)", "(b)(6), (b)(7)(C)"),
        ("b7C", "b7C"),
        ("5.1.2e", "5.1.2.e"),
        ("§12e", "5.1.2.e"),
        ("5.1.2¢", "5.1.2.?"),
        ("10.2.g", "10.2.g"),
        ("s.40(2)", "s.40(2)"),
        ("7(1)(b)", "7(1)(b)"),
        ("[REDACTED]", "REDACTED"),
        ("bulten verzoek", "buiten verzoek"),
    ],
)
def test_a_code_gets_one_spelling(read, code):
    assert exemption_code(read) == code


@pytest.mark.parametrize("text", ["", "Total", "26,874.99", "5.1.26", "10.25", "1(a)", "Section 2", "(b)(6) applies"])
def test_words_amounts_dates_and_item_numbers_are_no_codes(text):
    assert exemption_code(text) == ""


def test_a_long_run_of_near_codes_is_no_code():
    assert exemption_code("s.11(1)(1)" * 2000 + "!") == ""
