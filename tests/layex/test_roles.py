from unbinder.config.layex import LayexSettings
from unbinder.geometry import Box
from unbinder.layex.roles import table_records, table_roles
from unbinder.records.layout import Cell, Table

ROWS = [["Area", "Item", "Count"], ["North", "Blue\npens", "3"], ["", "", ""], ["", "Ink", "4"], ["Total", "", "7"]]
TABLE = Table(
    Box(0, 0, 3, 5),
    tuple(
        Cell(r, c, 1, 1, Box(c, r, c + 1, r + 1), (), text, "present" if text else "blank")
        for r, row in enumerate(ROWS)
        for c, text in enumerate(row)
    ),
    ruled=True,
)


def test_each_row_of_a_pages_table_gets_its_role():
    assert table_roles(TABLE, LayexSettings()) == ["header", "row", "", "row", "footer"]
    assert table_roles(TABLE, LayexSettings(patterns=["e$"], default_patterns=False)) == [""] * 5


def test_each_value_points_to_the_cell_that_states_it():
    first, second = table_records(TABLE, LayexSettings(fill_down=["Area"]))
    assert first["Item"].text == "Blue pens"
    assert {name: (value.text, value.cell.row) for name, value in second.items()} == {
        "Area": ("North", 1),
        "Item": ("Ink", 3),
        "Count": ("4", 3),
    }
