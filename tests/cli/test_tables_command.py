import json

import pymupdf
import pytest
import typer
from drawing import saved
from typer.testing import CliRunner

from unbinder.layex.syntax import PatternError
from unbinder_serving.cli.tables import tables


def run(*arguments):
    app = typer.Typer()
    app.command()(tables)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "stock.csv").write_text("Lager\nWare;2023;2024\nStifte;3;4\nTinte;1;2\nSumme;4;7\n")
    return path


def test_a_sheet_is_pivoted_with_the_users_word_for_total(sheet, tmp_path):
    (config := tmp_path / "settings.yaml").write_text("layex: {entities: {total: summe}}")
    result = run(sheet, "--pivot", "--config", config, "--explain", "--to", tmp_path)
    assert result.exit_code == 0
    assert (tmp_path / "stock-1.csv").read_text().splitlines()[:2] == ["Ware,source_row,key,value", "Stifte,3,2023,3"]
    assert "C5: total does not add up: Summe under 2024 is 7, but the sum is 6" in result.output
    assert " ".join(result.output.split()).endswith("row 5 footer Summe | 4 | 7 /TOTAL/ /NUMBER/ /NUMBER/ $")
    assert json.loads((tmp_path / "stock-tables.json").read_text())["tables"][0]["captions"] == {"A1": "Lager"}


def test_a_second_run_leaves_no_older_outcome_behind(sheet, tmp_path):
    run(sheet, "--entity", "total=summe", "--to", out := tmp_path / "out")
    assert "UNMATCHED" in run(sheet, "--layex", "(?<row>e$)", "--to", out).output
    assert [path.name for path in out.rglob("*.csv")] == ["stock-1-unmatched.csv"]


def test_numbered_groups_take_roles_from_the_command_line(sheet, tmp_path):
    run(sheet, "--layex", "(vee$)((vee$)*)", "--role", "0=header", "--role", "2=row", "--to", tmp_path)
    assert (tmp_path / "stock-1.csv").read_text().splitlines()[:2] == ["Ware,2023,2024,source_row", "Stifte,3,4,3"]


def test_bad_options_stop_the_command_before_it_writes(sheet, tmp_path):
    with pytest.raises(PatternError):
        run(sheet, "--layex", "v[", "--to", out := tmp_path / "out")
    for option in (["--entity", "total=("], ["--direction", "up"], ["--entity", "total"]):
        assert run(sheet, *option, "--to", out).exit_code == 2
    assert not out.exists()


def test_a_table_across_pages_is_one_file_whose_records_name_their_pages(tmp_path):
    pdf = pymupdf.open()
    for body in ([["Pens", "3", "10"], ["Ink", "4", "20"]], [["Tape", "5", "30"], ["Total", "13", "60"]]):
        page = pdf.new_page(width=400, height=200)
        for r, row in enumerate([["Item", "Count", "Cost"], *body]):
            for c, text in enumerate(row):
                page.draw_rect((50 + 100 * c, 55 + 30 * r, 150 + 100 * c, 85 + 30 * r))
                page.insert_text((60 + 100 * c, 75 + 30 * r), text)
    result = run(saved(pdf, tmp_path / "stock.pdf"), "--workers", 1, "--to", tmp_path)
    assert (tmp_path / "stock-p1-1.csv").read_text().splitlines() == [
        "Item,Count,Cost,source_page,source_row",
        "Pens,3,10,1,2",
        "Ink,4,20,1,3",
        "Tape,5,30,2,2",
    ]
    assert "page 2, row 3, column 2: total does not add up" in result.output
