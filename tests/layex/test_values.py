import pytest


def column(tidy, values, **settings):
    [table] = tidy("Item|Value\n" + "\n".join(f"item {n}|{value}" for n, value in enumerate(values)), **settings)
    return [line.split("|")[1] for line in table.lines[1:]], table.remarks


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["00501", "7.00", "12345678901234567890"], ["00501", "7.00", "12345678901234567890"]),
        (["1.234,5", "2.000", "7,25"], ["1234.5", "2000", "7.25"]),
        (["1,234.5", "2,000", "1\u00a0000"], ["1234.5", "2000", "1000"]),
        (["(1,234.50)", "20-", "−3", "１２"], ["-1234.50", "-20", "-3", "12"]),
        (["($1,000.5)", "$ 4", "5 €", "12.5%"], ["-$1000.5", "$4", "5€", "12.5%"]),
        (["$1,200", "800"], ["$1200", "800"]),
        (["１２３４．５"], ["1234.5"]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
        (["[REDACTED]", "n/a", "(4.5)"], ["[REDACTED]", "n/a", "-4.5"]),
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"]),
        (
            ["1/31/2024", "1/2/2024", "5 May 2024", "Sept. 3, 2024"],
            ["2024-01-31", "2024-01-02", "2024-05-05", "2024-09-03"],
        ),
        (["1/31/24", "2024-02-30"], ["1/31/24", "2024-02-30"]),
        (["=HYPERLINK(A1)", "-5"], ["'=HYPERLINK(A1)", "-5"]),
    ],
)
def test_values_keep_their_meaning(tidy, written, meant):
    assert column(tidy, written) == (meant, "")


@pytest.mark.parametrize(
    ("written", "setting", "meant"),
    [("1.234", {"decimal": "comma"}, "1234"), ("01/02/2024", {"dates": "month-first"}, "2024-01-02")],
)
def test_a_value_that_reads_two_ways_is_left_alone_until_the_user_says(tidy, written, setting, meant):
    values, remarks = column(tidy, [written])
    assert values == [written] and f"B2: {written} may be" in remarks
    assert column(tidy, [written], **setting) == ([meant], "")


def test_a_total_settles_the_decimal_mark(tidy):
    [table] = tidy("Item|Cost\nPens|1,200\nInk|800\nTotal|2,000")
    assert (table.lines[1], table.remarks) == ("Pens|1200|2", "")
