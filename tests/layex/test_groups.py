import pytest

COMPLAINTS = "Officer|Complaint|Days\nAbel|Force|3\n|Search|9\nBoone|Delay|14\n|Threat|6\nCruz|Force|7"
SALES = [("North", [("Pens", 120, 14), ("Ink", 35, 21)]), ("South", [("Pens", 40, 17), ("Tape", 77, 3), ("Ink", 5, 8)])]


def test_a_complaint_with_no_officer_is_not_given_to_the_officer_above(tidy):
    [table] = tidy(COMPLAINTS)
    assert [line.split("|")[0] for line in table.lines] == ["Officer", "Abel", "", "Boone", "", "Cruz"]
    assert "--fill-down" in table.remarks


def test_a_column_that_the_user_names_is_filled_and_marked(tidy):
    [table] = tidy(COMPLAINTS, fill_down=["officer"])
    assert table.lines[:3] == ["Officer|Complaint|Days|source_row|filled", "Abel|Force|3|2|", "Abel|Search|9|3|Officer"]


def test_only_the_records_that_a_subtotal_sums_are_filled(tidy):
    [table] = tidy(
        "Officer|Complaint|Days\nAbel|Force|3\n|Search|9\nAbel Total||12\n|Threat|6\n"
        "Boone|Delay|14\n|Force|1\nBoone Total||15"
    )
    assert [line.split("|")[0] for line in table.lines[1:]] == ["Abel", "Abel", "", "Boone", "Boone"]


def test_totals_of_sections_with_several_officers_vouch_for_none(tidy):
    [table] = tidy(COMPLAINTS + "\n|Delay|1\nTotal 2020||40\nDunn|Force|2\nEames|Force|5\n|Search|4\nTotal 2021||11")
    assert [line.split("|")[0] for line in table.lines].count("") == 4


def sheet(header, subtotal, record, first, end=""):
    lines = [header]
    for area, items in SALES:
        total = [subtotal.format(area, *(sum(item[at] for item in items) for at in (1, 2)))]
        records = [record.format(area, *item) for item in items]
        lines += total + records if first else records + total
    return "\n".join(lines) + end


@pytest.mark.parametrize("end", ["", "\nTotal||277|63"])
@pytest.mark.parametrize(
    ("subtotal", "record", "first"),
    [
        ("{}||{}|{}", "|{1}|{2}|{3}", True),
        ("{}||{}|{}", "{}|{}|{}|{}", True),
        ("{}||{}|{}", "{}|{}|{}|{}", False),
        ("||{1}|{2}", "{}|{}|{}|{}", False),
    ],
)
def test_a_subtotal_with_no_word_for_it_is_no_record(tidy, subtotal, record, first, end):
    [table] = tidy(sheet("Area|Item|Sold|Lost", subtotal, record, first, end))
    expected = [[area, *map(str, item)] for area, items in SALES for item in items]
    assert [line.split("|")[:4] for line in table.lines[1:]] == expected
    assert (table.report.totals["adds up"], table.report.totals["does not add up"]) == (4 + 2 * bool(end), 0)


@pytest.mark.parametrize("first", [True, False])
def test_subtotals_in_the_column_of_their_records_name_the_groups(tidy, first):
    [table] = tidy(sheet("Item|Sold|Lost", "{}|{}|{}", "{1}|{2}|{3}", first))
    expected = [[*map(str, item), area] for area, items in SALES for item in items]
    assert [line.split("|")[:4] for line in table.lines[1:]] == expected


def test_a_small_sum_may_be_chance_so_its_line_stays_with_a_remark(tidy):
    [table] = tidy("Case|Officer|Days\nA|Abel|1\nB|Boone|2\nC||3\nD|Cruz|9\nE|Dunn|4")
    assert len(table.lines) == 6
    assert "may be a subtotal" in table.remarks


def test_records_that_happen_to_add_up_stay_records(tidy):
    [table] = tidy("Officer|Complaints\nAbel|2\nBoone|1\nCruz|1\nDunn|3\nEames|2\nFox|1")
    assert len(table.lines) == 7


REGIONS = {
    "North": {"Mill": [("Pens", 112), ("Ink", 237), ("Tape", 41)], "Quay": [("Pens", 305), ("Ink", 418), ("Tape", 9)]},
    "South": {"Park": [("Pens", 523), ("Ink", 164), ("Tape", 77)], "Dock": [("Pens", 271), ("Ink", 659), ("Tape", 8)]},
}


def nested(header, outer, inner, record, first):
    def group(total, lines):
        return [total, *lines] if first else [*lines, total]

    sheet = [header]
    for area, shops in REGIONS.items():
        lines = []
        for shop, items in shops.items():
            records = [record.format(area, shop, *item) for item in items]
            lines += group(inner.format(area, shop, sum(sold for _, sold in items)), records)
        sheet += group(outer.format(area, sum(sold for items in shops.values() for _, sold in items)), lines)
    return "\n".join(sheet)


@pytest.mark.parametrize(
    ("inner", "record", "first"),
    [("{}|{}||{}", "{}|{}|{}|{}", True), ("{}|{}||{}", "{}|{}|{}|{}", False), ("|{1}||{2}", "||{2}|{3}", True)],
)
def test_subtotals_of_subtotals_are_no_records(tidy, inner, record, first):
    [table] = tidy(nested("Area|Shop|Item|Sold", "{}|||{}", inner, record, first))
    shops = [(area, shop, items) for area, own in REGIONS.items() for shop, items in own.items()]
    expected = [[area, shop, *map(str, item)] for area, shop, items in shops for item in items]
    assert [line.split("|")[:4] for line in table.lines[1:]] == expected
    assert (table.report.totals["adds up"], table.report.totals["does not add up"]) == (6, 0)


@pytest.mark.parametrize("first", [True, False])
def test_nested_subtotals_that_nothing_sets_apart_are_each_named(tidy, first):
    [table] = tidy(nested("Item|Sold", "{}|{}", "{1}|{2}", "{2}|{3}", first))
    assert table.remarks.count("may be a subtotal") == 6
