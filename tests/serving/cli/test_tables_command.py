import json

import openpyxl
import pymupdf
import pytest
import typer
import xlwt
from drawing import saved, scanned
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


def test_a_scanned_table_gives_records_with_its_redaction(tmp_path):
    page = (pdf := pymupdf.open()).new_page(width=420, height=240)
    rows = [["Item", "Count", "Cost"], ["Pens", "31", "105"], ["Paper", "", "220"], ["Total", "77", "325"]]
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            page.draw_rect((50 + 100 * c, 55 + 30 * r, 150 + 100 * c, 85 + 30 * r))
            page.insert_text((60 + 100 * c, 75 + 30 * r), text)
    page.draw_rect((158, 123, 215, 138), fill=0)
    result = run(saved(scanned(pdf), tmp_path / "stock.pdf"), "--workers", 1, "--to", tmp_path)
    assert (tmp_path / "stock-p1-1.csv").read_text().splitlines()[1:] == ["Pens,31,105,1,2", "Paper,[REDACTED],220,1,3"]
    assert "adds up: 1, cannot be checked: 1" in result.output


def test_an_xls_file_is_read_as_it_shows(tmp_path):
    sheet = (book := xlwt.Workbook()).add_sheet("Stops")
    black = "pattern: pattern solid, fore_colour black"
    sheet.write_merge(0, 0, 0, 2, "Stops by officer")
    for column, name in enumerate(["Officer", "Badge", "Stops", "Home"]):
        sheet.write(1, column, name, xlwt.easyxf(f"{black}; font: colour white"))
    for row, (name, style) in enumerate([("Open", ""), ("Secret", black), ("Folded", ""), ("", black)], 2):
        sheet.write(row, 0, name, xlwt.easyxf(style))
        sheet.write(row, 1, row, xlwt.easyxf(num_format_str="000"))
        sheet.write(row, 2, 10 * row, xlwt.easyxf(num_format_str=";;;" if row == 5 else "General"))
        sheet.write(row, 3, "Secret Street")
    sheet.row(4).hidden = sheet.col(3).hidden = True
    book.save(tmp_path / "a.xls")
    result = run(tmp_path / "a.xls", "--to", tmp_path)
    assert (tmp_path / "a-Stops-1.csv").read_text().splitlines() == [
        "Officer,Badge,Stops,source_row",
        "Open,002,20,3",
        "[REDACTED],003,30,4",
        "[REDACTED],005,[REDACTED],6",
    ]
    assert "Written as [REDACTED]: A4, C6" in result.output
    assert "rows 5; columns D." in result.output


def test_hidden_parts_are_named_and_come_only_when_asked_for_and_covered_text_never(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in [["Unit", "Home", "Stops"], ["North", "Aside", 1], ["Folded", "Aside", 2], ["Secret", "Aside", 4]]:
        sheet.append(row)
    sheet.append(["Total", None, 7])
    sheet["A4"].fill = openpyxl.styles.PatternFill("solid", "000000")
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    (extra := book.copy_worksheet(sheet)).sheet_state, extra.title = "hidden", "Extra"
    book.save(path := tmp_path / "a.xlsx")

    def everything(folder, *options):
        said = run(path, "--explain", "--to", folder, *options).output
        return said + "".join(file.read_text() for file in folder.rglob("*.*"))

    plain, full = everything(tmp_path / "plain"), everything(tmp_path / "full", "--hidden")
    assert not any(word in plain for word in ("Folded", "Aside", "Secret"))
    assert "North,1,2\n[REDACTED],4,4\n" in plain
    assert "the sheet Extra is hidden" in plain
    assert "C5: total does not add up" in plain
    assert json.loads((tmp_path / "plain/a-tables.json").read_text())["tables"][0]["remarks"][:2] == [
        "the file holds covered text, so do not publish it. Written as [REDACTED]: A4",
        "hidden and left out, so totals may not add up: rows 3; columns B. --hidden includes them",
    ]
    assert full.count("Folded,Aside,2,3\n[REDACTED],Aside,4,4\n") == 2
    assert "Secret" not in full
    assert "left out" not in full
