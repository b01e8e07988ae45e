import pytest

LEVELS = """
Area|Shop|Item|2023|2024|Sold
North|A|Pens|1|2|3
||Ink|4|5|9
|A Total||5|7|12
|B|Pens|10|20|30
|B Total||10|20|30
North Total|||15|27|42
South|A|Ink|100|200|300
|A Total||100|200|300
South Total|||100|200|300
Grand Total|||115|227|342
"""


def test_totals_at_every_level_stay_out_of_the_records_and_add_up(tidy):
    [table] = tidy(LEVELS)
    assert table.lines == [
        "Area|Shop|Item|2023|2024|source_row|filled",
        "North|A|Pens|1|2|2|",
        "North|A|Ink|4|5|3|Area;Shop",
        "North|B|Pens|10|20|5|Area",
        "South|A|Ink|100|200|8|",
    ]
    assert table.report.totals == {"adds up": 22, "does not add up": 0, "cannot be checked": 0}
    assert table.roles.endswith("row subfooter subfooter footer")
    assert not table.remarks


@pytest.mark.parametrize(
    ("right", "wrong", "remark"),
    [
        ("15|27|42", "15|21|42", "E7: total does not add up: North Total under 2024 is 21, but the sum is 27"),
        ("4|5|9", "4|5|8", "F3: total does not add up: Ink under Sold is 8, but the sum is 9"),
        ("115|227", "1I5|227", "D11: total does not add up: Grand Total under 2023 is 1I5, but the sum is 115"),
        ("Pens|10|20", "Pens|1O|20", "D6: total does not add up: B Total under 2023 is 10, but the sum is 0"),
    ],
)
def test_a_misread_figure_is_reported_with_the_cell_of_its_total(tidy, right, wrong, remark):
    [table] = tidy(LEVELS.replace(right, wrong))
    assert remark in table.report.remarks
    assert table.report.records == 4


@pytest.mark.parametrize(
    "sheet",
    [
        "Item|Cost\nTotal|9\nPens|4\nInk|5",
        "Item|Cost\nPens|4\nInk|5\n|9",
        "Item|Cost\nPens|4\nSubtotal|4\nTax|1\nTotal due|5",
        "Cost|Item\n4|Pens\n5|Ink\n9|Total",
        "No|Item|Cost\n1|Pens|0.1\n2|Ink|0.2\n|Total|0.3",
        "Area|Item|Cost\nN|Pens|4\nN|Total|4\nS|Ink|5\nS|Total|5",
        "Item|Cost\nNorth\nPens|4\nTotal|4\nSouth\nInk|(5)\nTotal|(5)\nTotal|(1)",
    ],
)
def test_totals_are_found_wherever_they_stand(tidy, sheet):
    [table] = tidy(sheet)
    assert table.report.records == 2
    assert table.report.totals["adds up"] and not table.report.totals["does not add up"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Vendor|Town|Paid\nAcme|Rome|4\nTotal Wine|Oslo|7",
        "Vendor|Paid\nTotal Wine|7\nAcme|4",
        "Pollutant|Limit\nTotal Nitrogen|900\nTotal Phosphorus|50",
        "Maker|Butter|Spread\nAcme|Total: 4%|Total: 9%\nBest|Gold|Soft",
        "Car|Damage|Paid\nVan|Partial|4\nBus|Total|4",
        "Term|Meaning\nState|Where\nTotal lost|How much",
    ],
)
def test_a_record_that_only_holds_the_word_is_kept(tidy, sheet):
    assert tidy(sheet)[0].report.records == 2


def test_a_column_is_a_total_only_if_it_is_a_sum(tidy):
    assert tidy("Item|Count|Price|Total\nPens|3|4|12\nInk|5|2|10")[0].lines[1] == "Pens|3|4|12|2"
    assert tidy("Item|Total|Red|Blue\nPens|7|3|4\nInk|7|5|2")[0].lines[1] == "Pens|3|4|2"


def test_a_sum_with_a_withheld_part_is_not_judged_or_shown(tidy, tmp_path):
    [table] = tidy("Item|Cost\nPens|4\nInk|[REDACTED]\nTotal|9")
    assert table.lines[2] == "Ink|[REDACTED]|3"
    assert (tmp_path / "totals/sheet-1.csv").read_text().splitlines()[1] == "B4,Total,Cost,9,,cannot be checked"


def test_a_rate_is_not_expected_to_add_up(tidy):
    [table] = tidy("Land|Cases|Rate\nA|3|1.5\nB|4|2.5\nEU Total|7|2.1\nC|9|1")
    assert (table.report.records, list(table.report.totals.values())) == (3, [1, 0, 1])


def test_a_total_beneath_text_is_kept_as_a_note(tidy):
    [table] = tidy("Field|Sample\nArts|6 (60%)\nLaw|4 (40%)\nTotal|10")
    assert (table.report.records, table.report.notes) == (2, {"A4": "Total 10"})


def test_the_users_word_for_total_counts_too(tidy):
    [table] = tidy("Ware|Preis\nStifte|1.200,5\nTinte|0,5\nSumme|1.202", entities={"total": "summe"})
    assert table.lines[1:] == ["Stifte|1200.5|2", "Tinte|0.5|3"]
    assert "Summe under Preis is 1.202, but the sum is 1201" in table.remarks
