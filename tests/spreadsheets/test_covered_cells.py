import re
import struct
from zipfile import ZipFile

import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule, ColorScaleRule, DataBarRule, FormulaRule, Rule
from openpyxl.styles import Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from workbooks import ROWS, R, people, redacted, seen, solid, store, store_ods

from unbinder.errors import UnbinderError
from unbinder.spreadsheets.workbook_styles import xlsx_rows

BLACK, PINK, WHITE_TEXT = PatternFill(bgColor="FF000000"), PatternFill(bgColor="FFC7CE"), Font(color="FFFFFF")
ALL_AGES = ["B2", "B3", "B4"]


def blacked(formula):
    return FormulaRule([formula], fill=BLACK)


@pytest.mark.parametrize(
    ("cells", "rule", "hidden"),
    [
        ("B2:B4", CellIsRule("lessThan", ["40"], fill=BLACK), ["B2"]),
        ("B1:B1048576", CellIsRule("between", ["50", "$B$2"], font=WHITE_TEXT), ["B2", "B3"]),
        ("A2:B4", blacked('$A2="SECOND"'), ["A3", "B3"]),
        ("A2:A4", blacked('NOT(ISERROR(SEARCH("ir",A2)))'), ["A2", "A4"]),
        ("A2:A4", blacked('AND(LEFT(A2,1)<>"F",B2-B1>10,MOD(ROW(),2)=0)'), ["A4"]),
        ("B2:B4", blacked("AND(C2,B2>50)"), ["B4"]),
        ("B2:B4", blacked("B2/C2>1"), []),
        ("B2:B4", blacked("LEN(TRIM(B2))=0"), []),
        ("B2:B4", DataBarRule("min", end_type="max", color="638EC6", showValue=False), ALL_AGES),
        ("B2:B4", DataBarRule("min", end_type="max", color="638EC6"), []),
        ("B2:B4", ColorScaleRule("min", None, "F8696B", end_type="max", end_color="63BE7B"), []),
        ("A2:B4", FormulaRule(["COUNTIF(Z:Z,A2)"], fill=PINK, font=Font(color="9C0006")), []),
        ("A2:B4", FormulaRule(["TRUE"], fill=BLACK, font=WHITE_TEXT), []),
    ],
)
def test_a_rule_withholds_exactly_the_cells_that_it_hides(tmp_path, cells, rule, hidden):
    (sheet := people()).conditional_formatting.add(cells, rule)
    assert redacted(path := store(sheet, tmp_path)) == hidden
    assert "cannot be worked out" not in seen(path)[1]


@pytest.mark.parametrize(
    "rule",
    [
        blacked("COUNTIF(Z:Z,B2)"),
        blacked("Other!A1=1"),
        blacked('__import__("os")'),
        blacked("(" * 500),
        Rule("top10", rank=1, dxf=DifferentialStyle(font=WHITE_TEXT)),
        ColorScaleRule("min", None, "FFFFFF", end_type="max", end_color="000000"),
    ],
)
def test_a_hiding_rule_that_cannot_be_worked_out_withholds_all_that_it_reaches(tmp_path, rule):
    (sheet := people()).conditional_formatting.add("B2:B4", rule)
    assert redacted(path := store(sheet, tmp_path)) == ALL_AGES
    assert "cannot be worked out" in seen(path)[1]


def test_a_rule_is_judged_with_the_cells_own_colours_and_with_other_rules(tmp_path):
    sheet = people()
    sheet["A1"].fill, sheet["A1"].font, sheet["A2"].font = solid("203864"), WHITE_TEXT, Font(color="FFC7CE")
    sheet.conditional_formatting.add("A1:A4", FormulaRule(["TRUE"], fill=PINK))
    sheet.conditional_formatting.add("A4:B4", FormulaRule(["TRUE"], font=Font(color="FFC7CE")))
    assert redacted(store(sheet, tmp_path)) == ["A2", "A4"]


def test_a_rule_in_the_extension_of_newer_versions_counts_too(tmp_path):
    rule = '<n:cfRule type="expression"><m:f>B2&gt;50</m:f><n:dxf><font><color theme="0"/></font></n:dxf></n:cfRule>'
    group = f'<n:conditionalFormatting xmlns:n="n" xmlns:m="m">{rule}<m:sqref>A2:A4</m:sqref></n:conditionalFormatting>'
    extended = f"<extLst><ext>{group}</ext></extLst></worksheet>"
    assert redacted(store(people(), tmp_path, lambda xml: xml.replace("</worksheet>", extended))) == ["A4"]


def corner(name, column, row, across=0, down=0):
    offsets = f"<colOff>{across * 12700}</colOff><row>{row}</row><rowOff>{down * 12700}</rowOff>"
    return f"<{name}><col>{column}</col>{offsets}</{name}>"


def drawn(sheet, folder, place, shape):
    with ZipFile(path := store(sheet, folder), "a") as archive:
        link = '<Relationship Id="d" Type="relationships/drawing" Target="../drawings/drawing1.xml"/>'
        archive.writestr("xl/worksheets/_rels/sheet1.xml.rels", f"<Relationships>{link}</Relationships>")
        archive.writestr("xl/drawings/drawing1.xml", f"<wsDr><anyAnchor>{place}{shape}</anyAnchor></wsDr>")
    return path


ROUGHLY_A3 = corner("from", 0, 1, 2, 13) + corner("to", 1, 3, 2, 2)
BOX = '<sp><spPr><solidFill><srgbClr val="000000"/></solidFill></spPr></sp>'


@pytest.mark.parametrize(
    ("place", "shape", "hidden"),
    [
        (ROUGHLY_A3, BOX, ["A3"]),
        (ROUGHLY_A3, '<sp><spPr/><style><fillRef idx="1"/></style></sp>', ["A3"]),
        (ROUGHLY_A3, "<grpSp><pic/></grpSp>", ["A3"]),
        (ROUGHLY_A3, '<sp><spPr><noFill/></spPr><style><fillRef idx="1"/></style></sp>', []),
        (ROUGHLY_A3, BOX.replace("/>", '><alpha val="30000"/></srgbClr>'), []),
        (ROUGHLY_A3, '<cxnSp><spPr><ln w="9525"/></spPr></cxnSp>', []),
        (corner("from", 0, 2, 0, 7) + corner("to", 1, 2, 0, 7), '<cxnSp><spPr><ln w="99000"/></spPr></cxnSp>', ["A3"]),
        (corner("from", 1, 2) + '<ext cx="500000" cy="381000"/>', BOX, ["B3", "B4"]),
        ('<pos x="0" y="571500"/><ext cx="500000" cy="190500"/>', BOX, ["A4"]),
        (corner("from", 3, 0) + corner("to", 9, 20), "<graphicFrame/>", []),
    ],
)
def test_a_shape_withholds_the_cells_under_it_unless_they_show_through(tmp_path, place, shape, hidden):
    assert redacted(drawn(people(), tmp_path, place, shape)) == hidden


def test_a_shape_withholds_text_that_runs_on_under_it_and_a_black_one_marks_an_empty_cell(tmp_path):
    sheet = people()
    sheet["A3"], sheet["B3"], sheet["B4"] = "A long remark that names a person", None, None
    assert redacted(drawn(sheet, tmp_path, corner("from", 1, 2) + corner("to", 2, 4), BOX)) == ["A3", "B3", "B4"]


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(
    ("part", "colour", "fill", "hidden"),
    [
        ("Secret", "FFFFFF", None, 1),
        ("Secret", "FF0000", "FF0000", 1),
        ("Red", "FF0000", None, 0),
        (" ", "FFFFFF", None, 0),
    ],
)
def test_a_cell_is_withheld_when_part_of_its_text_cannot_be_seen(tmp_path, shared, part, colour, fill, hidden):
    sheet = people()
    sheet["A3"] = CellRichText("Met ", TextBlock(InlineFont(color=colour), part))
    sheet["A3"].fill = solid(fill) if fill else PatternFill()
    path = store(sheet, tmp_path)
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    if shared:
        cell = re.search(r't="inlineStr"><is>(<r>.*?)</is>', xml := parts["xl/worksheets/sheet1.xml"])
        strings = parts.get("xl/sharedStrings.xml", "<sst></sst>")
        parts["xl/worksheets/sheet1.xml"] = xml.replace(cell[0], f't="s"><v>{strings.count("<si>")}</v>')
        parts["xl/sharedStrings.xml"] = re.sub(r" ?/>$", "></sst>", strings).replace(
            "</sst>", f"<si>{cell[1]}</si></sst>"
        )
    with ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    assert redacted(path) == ["A3"] * hidden


def test_a_formula_with_no_saved_result_is_unreadable_and_not_empty(tmp_path):
    sheet = people()
    sheet["C2"], sheet["B5"] = "=B2*2", "=SUM(B2:B4)"
    sheet.conditional_formatting.add("A2:A3", blacked("C2>1"))
    rows, remarks = seen(store(sheet, tmp_path))
    assert rows[1:] == [[R, "31", "[UNREADABLE]"], ["Second", "42", ""], ["Third", "53", ""], ["", "[UNREADABLE]", ""]]
    assert remarks.endswith("Written as [UNREADABLE]: C2, B5")


@pytest.mark.parametrize(
    "edit", [str, lambda xml: re.sub(r' r="\w+"', "", xml), lambda xml: re.sub(r'<row r="\d+"', "<row", xml)]
)
def test_nothing_is_missed_in_a_sheet_that_is_parsed_only_in_parts(tmp_path, monkeypatch, edit):
    monkeypatch.setattr(xlsx_rows, "CHUNK_BYTES", 700)
    sheet = people()
    for number in range(5, 201):
        sheet.append([f"Person {number}", number])
    sheet["A60"].fill, sheet["B120"], sheet.row_dimensions[199].hidden = solid("000000"), "=1+1", True
    sheet["A150"] = CellRichText("Met ", TextBlock(InlineFont(color="FFFFFF"), "Secret"))
    sheet.conditional_formatting.add("B2:B100", CellIsRule("equal", ["90"], fill=BLACK))
    rows, remarks = seen(path := store(sheet, tmp_path, edit))
    assert redacted(path) == ["A60", "B90", "A150"]
    assert (rows[119][1], "rows 199." in remarks) == ("[UNREADABLE]", True)


def ods_rows(first_column="", age_style=""):
    def cell(value):
        if isinstance(value, int):
            return f'<table:table-cell {age_style} office:value-type="float" office:value="{value}"/>'
        more = first_column * (value == "Second")
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p>{more}</table:table-cell>'

    return "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)


def ods_style(name, family, content):
    return f'<style:style style:name="{name}" style:family="{family}">{content}</style:style>'


WHITE_ODS = '<style:text-properties fo:color="#ffffff"/>'


@pytest.mark.parametrize(
    ("condition", "hidden"),
    [
        ("&lt;40", ["B2"]),
        ("between(40,60)", ["B3", "B4"]),
        ("formula-is(OR([.$A2]=&quot;a;b&quot;;[.$A2]=&quot;Third&quot;))", ["B4"]),
        ("duplicate", ALL_AGES),
    ],
)
def test_libreoffices_rules_are_worked_out(tmp_path, condition, hidden):
    rule = f'<calc:condition calc:apply-style-name="w" calc:value="{condition}" calc:base-cell-address="One.B2"/>'
    group = f'<calc:conditional-format calc:target-range-address="One.B2:One.B4">{rule}</calc:conditional-format>'
    table = f"{ods_rows()}<calc:conditional-formats>{group}</calc:conditional-formats>"
    assert redacted(store_ods(tmp_path, table, "", ods_style("w", "table-cell", WHITE_ODS))) == hidden


def test_opendocuments_own_rules_shapes_and_coloured_parts_hide_too(tmp_path):
    styles = (
        ods_style("w", "table-cell", WHITE_ODS)
        + ods_style(
            "age", "table-cell", '<style:map style:condition="cell-content()&gt;50" style:apply-style-name="w"/>'
        )
        + ods_style("part", "text", WHITE_ODS)
        + ods_style("ring", "graphic", '<style:graphic-properties draw:fill="none"/>')
    )
    box = '<draw:rect draw:style-name="{}" svg:x="0pt" svg:y="0pt" svg:width="1.5cm" svg:height="14pt"/>'
    for table, hidden in [
        (ods_rows(age_style='table:style-name="age"'), ["B4"]),
        (ods_rows('<text:p><text:span text:style-name="part">Secret</text:span></text:p>'), ["A3"]),
        (ods_rows(box.format("filled")), ["A3"]),
        (ods_rows(box.format("ring")), []),
        (f"<table:shapes>{box.format('filled')}</table:shapes>{ods_rows()}", ["A1"]),
    ]:
        assert redacted(store_ods(tmp_path, table, styles)) == hidden


def record(kind, data):
    return struct.pack("<2H", kind, len(data)) + data


def xls_rule(fill):
    """For B2:B4, with the fill of this number in the palette."""
    ranges = struct.pack("<2H4HH4H", 1, 0, 1, 3, 1, 1, 1, 1, 3, 1, 1)
    style = struct.pack("<IH2H", 1 << 29 | 0x3FFFFF & ~(1 << 18), 0, 0, fill << 7)
    return record(0x1B0, ranges) + record(0x1B1, struct.pack("<2B2H", 1, 6, 3, 0) + style + b"\x1e\x28\x00")


def xls_box(filled):
    """Over A3."""
    properties = struct.pack("<2HIHI", 0x13, 0xF00B, 6, 0x1BF, 1 << 20 | filled << 4)
    anchor = struct.pack("<2HI9H", 0, 0xF010, 18, 0, 0, 0, 2, 0, 1, 0, 3, 0)
    return record(0xEC, properties + anchor) + record(0x5D, struct.pack("<4H18x", 0x15, 18, 2, 1))


def store_xls(folder, records=b"", part_colour="red"):
    sheet = (book := xlwt.Workbook()).add_sheet("One", cell_overwrite_ok=True)
    for y, row in enumerate(ROWS):
        for x, value in enumerate(row):
            sheet.write(y, x, value)
    sheet.write_rich_text(3, 0, ["Met ", ("Someone", xlwt.easyfont(f"colour {part_colour}"))])
    whole = sheet.get_biff_data
    sheet.get_biff_data = lambda: (data := whole())[:-4] + records + data[-4:]
    book.save(folder / "book.xls")
    return folder / "book.xls"


@pytest.mark.parametrize(
    ("records", "part_colour", "hidden"),
    [
        (xls_rule(fill=8), "red", ALL_AGES),
        (xls_rule(fill=13), "red", []),
        (xls_box(filled=True), "red", ["A3"]),
        (xls_box(filled=False), "white", ["A4"]),
    ],
    ids=["black rule", "yellow rule", "box", "ring and white part"],
)
def test_an_xls_files_rules_shapes_and_coloured_parts_hide_too(tmp_path, records, part_colour, hidden):
    assert redacted(store_xls(tmp_path, records, part_colour)) == hidden


def test_a_sheet_whose_rules_cannot_be_read_is_refused(tmp_path):
    with pytest.raises(UnbinderError, match=r"book\.xls: text may be hidden .* Save it as xlsx"):
        seen(store_xls(tmp_path, record(0x87A, bytes(40))))
