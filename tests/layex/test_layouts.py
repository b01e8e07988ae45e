import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

CELLS = {"v": "text", "s": "", "e": "7", "T": "Total"}


@pytest.mark.parametrize(
    ("tokens", "pattern", "roles"),
    [
        (
            "vvv vss eee eee vss vss eee eee vss vss",
            "grouped",
            "header" + " subheader row row subfooter" * 2 + " footer",
        ),
        ("vvv vss eee vss eee", "sectioned", "header subheader row subheader row"),
        ("vss vvv eee ess Tee", "plain", "caption header row row footer"),
    ],
)
def test_default_patterns_give_rows_their_roles(tidy, tokens, pattern, roles):
    [table] = tidy("\n".join("|".join(CELLS[cell] for cell in row) for row in tokens.split()))
    assert (table.report.pattern, table.roles) == (pattern, roles)


PENS = ["Item|Count|Cost|source_row", "Pens|3|4|{}", "Ink|5|9|{}"]


@pytest.mark.parametrize(
    "above",
    [
        "Stock\n\n",
        "|Stock\nIn the store\n",
        "Stock|<|<\n",
        "Exported|2024-01-05\nBy|Records Unit\n\n",
        "Exported:|today\n",
        "Stock||2024-01-05\n\n",
    ],
)
def test_titles_and_details_above_the_header_are_captions(tidy, above):
    [table] = tidy(above + "Item|Count|Cost\nPens|3|4\n\nInk|5|9")
    first = above.count("\n") + 2
    assert table.lines == "\n".join(PENS).format(first, first + 2).splitlines()
    assert table.report.captions


def test_notes_below_are_kept_apart_but_a_bare_name_is_a_record(tidy):
    [table] = tidy("Item|Count|Cost\nPens|3|4\nTape\n\nCounted in May\nSource: the store")
    assert table.lines[1:] == ["Pens|3|4|2", "Tape|||3"]
    assert table.report.notes == {"A5": "Counted in May", "A6": "Source: the store"}


def test_stacked_tables_keep_their_own_titles_and_notes(tidy):
    first, second, third = tidy(
        "Stock\nItem|Count\nPens|3\nInk|2010\n\nNote: estimated\n\nSales\nItem|2023|2024\nPens|1|7\n\n"
        "Who|Where\nAl|Rome"
    )
    assert (first.report.captions, first.report.notes, first.report.records) == (
        {"A1": "Stock"},
        {"A6": "Note: estimated"},
        2,
    )
    assert (second.report.captions, second.lines) == ({"A8": "Sales"}, ["Item|2023|2024|source_row", "Pens|1|7|10"])
    assert third.lines == ["Who|Where|source_row", "Al|Rome|13"]


@pytest.mark.parametrize("row", ["Ink|2010", "Ink|n/a", "Ink|[REDACTED]"])
def test_a_blank_row_does_not_turn_a_record_into_a_header(tidy, row):
    [table] = tidy(f"Item|Count\nPens|3\n\n{row}\nTape|4")
    assert table.report.records == 3


def test_a_header_printed_again_is_no_record(tidy):
    [table] = tidy("Item|Count\nPens|3\nItem|Count\nInk|4")
    assert table.lines[1:] == ["Pens|3|2", "Ink|4|4"]


def test_tables_side_by_side_are_separate_but_a_spacer_column_divides_nothing(tidy):
    left, right = tidy("Item|Count||Town|People\nPens|3||Rome|9\nInk|4||Oslo|7")
    assert (left.lines[1], right.lines[1]) == ("Pens|3|2", "Rome|9|2")
    [table] = tidy("Item|Count||Cost|Tax\nPens|3||1|9\nInk|4||2|7")
    assert table.lines[:2] == ["Item|Count|Cost|Tax|source_row", "Pens|3|1|9|2"]


@pytest.mark.parametrize(
    "header",
    ["Item|2023|<|2024|<\n^|In|Out|In|Out", "Item|2023||2024|\n|In|Out|In|Out", "|2023||2024|\nItem|In|Out|In|Out"],
)
def test_stacked_headers_join_and_pivot_with_a_type(tidy, header):
    sheet = header + "\nPens|1|2|5|"
    assert tidy(sheet)[0].lines[0] == "Item|2023 In|2023 Out|2024 In|2024 Out|source_row"
    assert tidy(sheet, pivot=True)[0].lines == [
        "Item|source_row|type|key|value",
        "Pens|3|In|2023|1",
        "Pens|3|Out|2023|2",
        "Pens|3|In|2024|5",
    ]


def test_a_pivot_can_take_its_keys_from_the_users_entity(tidy):
    [table] = tidy(
        "Item|North|South|Note\nPens|3|4|new", pivot=True, pivot_entity="area", entities={"Area": "north|south"}
    )
    assert table.lines[1:] == ["Pens|new|2|North|3", "Pens|new|2|South|4"]


def test_names_are_made_distinct_and_a_missing_header_costs_no_record(tidy):
    assert tidy("Item|N|n||source_row\nPens|1|5|3|x")[0].lines[0] == "Item|N|n_2|column_4|source_row|source_row_2"
    assert tidy("Pens|3|9\nInk|4|1")[0].lines == ["column_1|column_2|column_3|source_row", "Pens|3|9|1", "Ink|4|1|2"]


def test_subheaders_become_groups_at_every_level(tidy):
    [table] = tidy("Item|Count\n2023\nNorth\nPens|1\nSouth\nPens|2\n2024\nNorth\nInk|3")
    assert table.lines[1:] == ["Pens|1|2023 / North|4", "Pens|2|2023 / South|6", "Ink|3|2024 / North|9"]


def test_a_merged_cell_stands_for_each_of_its_rows(tidy):
    [table] = tidy("Area|Item|Count\nNorth|Pens|1\n^|Ink|\nSouth|Pens|3")
    assert table.lines[1:] == ["North|Pens|1|2|", "North|Ink||3|Area", "South|Pens|3|4|"]


def test_a_banner_is_a_group_only_in_a_table_that_starts_with_one(tidy):
    [table] = tidy("Item|Count\nPens|1\nLost in May|<\nInk|2")
    assert (table.lines[1:], table.report.notes) == (["Pens|1|2", "Ink|2|4"], {"A3": "Lost in May"})


@pytest.mark.parametrize("header", ["|Count", "Item|1890|1900", "Item|10|20|30"])
def test_a_header_may_be_numbers_or_lack_its_corner(tidy, header):
    figures = "|7" * header.count("|")
    assert tidy(f"{header}\nPens{figures}\nInk{figures}")[0].roles == "header row row"


def test_a_missing_value_is_not_filled_in(tidy):
    assert tidy("Paid|Name\n5|Al\n|Bo\n7|Cy")[0].lines[2] == "|Bo|3"
    assert tidy("Name|Town\nAl|A\nAl|B\n|C\nBo|D")[0].lines[3] == "|C|4"
    assert tidy("Name|Town\nAl|A\nBo|B\n|C\nCy|D\nDi|E\nEd|F")[0].lines[3] == "|C|4"


@pytest.mark.parametrize(
    ("direction", "sheet", "source"),
    [
        ("TB-LR", "Item|Count\nPens|3", "2"),
        ("TB-RL", "Count|Item\n3|Pens", "2"),
        ("BT-LR", "Pens|3\nItem|Count", "1"),
        ("BT-RL", "3|Pens\nCount|Item", "1"),
        ("LR-TB", "Item|Pens\nCount|3", "B"),
        ("LR-BT", "Count|3\nItem|Pens", "B"),
        ("RL-TB", "Pens|Item\n3|Count", "A"),
        ("RL-BT", "3|Count\nPens|Item", "A"),
    ],
)
def test_every_direction_reports_original_coordinates(tidy, direction, sheet, source):
    [table] = tidy(sheet, direction=direction)
    assert table.lines[0].startswith("Item|Count|source_")
    assert table.lines[1:] == [f"Pens|3|{source}"]


def own(pattern, **more):
    return {"patterns": [pattern], "default_patterns": False, **more}


def test_a_merge_is_one_token_unless_repeated_and_fills_every_position(tidy):
    sheet = "A|B|C\nx|<|1"
    assert tidy(sheet, **own("(?<header>vvv$)(?<row>ve$)"))[0].lines[1] == "x|x|1|2"
    assert tidy(sheet, **own("(?<header>vvv$)(?<row>vve$)", merged="repeat"))[0].lines[1] == "x|x|1|2"


def test_strict_row_ends_refuse_blanks(tidy):
    pattern = "(?<header>vv$)(?<row>v$)"
    assert tidy("A|B\nx|", **own(pattern))[0].report.records == 1
    assert tidy("A|B\nx|", **own(pattern, trailing="strict"))[0].report.pattern is None


def test_a_pattern_may_start_two_lines_in_and_skips_lines_with_no_role(tidy):
    [table] = tidy("One\nTwo\nA|B\nx|1\n9|9", **own("(?<header>vv$)(?<row>ve$)+ee$"))
    assert table.roles == "preamble preamble header row skipped"
    assert "A5: the pattern gives no role" in table.remarks


def test_a_header_after_rows_opens_a_new_table(tidy):
    tables = tidy("A|B\nx|1\nC|D\ny|2", **own("[(?<header>vv$)(?<row>ve$)+]+"))
    assert [table.lines for table in tables] == [["A|B|source_row", "x|1|2"], ["C|D|source_row", "y|2|4"]]


def test_an_unmatched_table_comes_out_raw_with_the_row_where_matching_stopped(tidy):
    [table] = tidy("A|B\nx|1\n\ny|z", **own("(?<header>vv$)(?<row>ve$)+"))
    assert (table.report.file, table.lines[1:]) == ("sheet-1-unmatched.csv", ["A|B|1", "x|1|2", "y|z|4"])
    assert "stopped at row 4" in table.remarks


@pytest.mark.parametrize(
    ("sheet", "settings", "rows"),
    [
        ("Case|007\nFiled|May", own("[(?<key>v)(?<value>S)$]+"), "12"),
        ("Case|Filed\n007|May", own("(?<key>v)+$(?<value>.)+$"), "22"),
        ("Cover sheet\nCase:|007||Filed:|May", {}, "22"),
    ],
)
def test_key_value_grids(tidy, sheet, settings, rows):
    assert tidy(sheet, **settings)[0].lines == ["source_row|key|value", f"{rows[0]}|Case|007", f"{rows[1]}|Filed|May"]


ANY_CELL = st.sampled_from(["", "", "a", "b:", "1", "2", "3", "2023", "Total", "1,200", "1/2/2024", "-", "Note: x"])


@settings(max_examples=250)
@given(rows=st.lists(st.lists(ANY_CELL, max_size=5), max_size=9), pivot=st.booleans(), merge=st.integers(0, 8))
def test_any_sheet_is_written_with_every_line_given_a_role(tidy, rows, pivot, merge):
    if merge < len(rows) and rows[merge]:
        rows[merge].insert(1, "<")
    for table in tidy("\n".join(map("|".join, rows)), pivot=pivot):
        assert "skipped" not in table.roles
        assert pivot or table.report.pattern in (None, "key-value") or table.report.records == table.roles.count("row")
