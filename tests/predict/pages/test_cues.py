import pytest

from unbinder.predict.pages.cues import printed_number

BODY = [["Some ordinary words in the body"]] * 20


def number(lines):
    return printed_number(lines, [at in (0, len(lines) - 1) for at in range(len(lines))])[:2]


@pytest.mark.parametrize(
    ("foot", "expected"),
    [
        (["Page 2 of 5"], (2, 5)),
        (["Printed 3/4/20", "PAGE", "l of 3"], (1, 3)),
        (["Pagina 3 van 4"], (3, 4)),
        (["Page: 7"], (7, 0)),
        (["(PAGE 2)"], (2, 0)),
        (["- 12 -"], (12, 0)),
        (["2/3"], (2, 3)),
        (["see page 2 for the terms"], (0, 0)),
        (["Page 9 of 2"], (0, 0)),
        (["Totals", "3", "14", "15"], (0, 0)),
        (["12/31/2019"], (0, 0)),
    ],
)
def test_printed_page_numbers(foot, expected):
    assert number([*BODY, foot]) == expected


@pytest.mark.parametrize(
    ("head", "expected"),
    [(["Page Two"], 2), (["Mr. Tarn", "-3-", "July 25, 1990"], 3), (["July 25, 1990 Page 4"], 4), (["on Page 4"], 0)],
)
def test_a_letters_later_pages_are_numbered_under_the_addressee(head, expected):
    assert number([["Mr. Tarn"], head, *BODY]) == (expected, 0)


def test_a_lone_number_in_the_body_is_not_a_page_number():
    assert number([*BODY, ["4"], *BODY]) == (0, 0)


@pytest.mark.parametrize(("foot", "bare"), [("1", True), ("- 1 -", False), ("Page 1", False), ("1/2", False)])
def test_a_figure_alone_is_marked_as_bare(foot, bare):
    assert printed_number([[foot]], [True])[::2] == (1, bare)
