"""Small workbooks, and what `unbinder tables` sees in them."""

from zipfile import ZipFile

import openpyxl
from openpyxl.styles import PatternFill

from unbinder.layex.sources import sheet_sources

R = "[REDACTED]"
ROWS = [["Name", "Age"], ["First", 31], ["Second", 42], ["Third", 53]]
ODS_SPACES = {name: name for name in ("office", "table", "text", "style")} | {
    "fo": "xsl-fo-compatible",
    "number": "datastyle",
    "draw": "drawing",
    "svg": "svg-compatible",
}


def solid(colour):
    return PatternFill("solid", colour)


def people():
    sheet = openpyxl.Workbook().active
    for row in ROWS:
        sheet.append(row)
    return sheet


def store(sheet, folder, edit=lambda xml: xml):
    sheet.parent.save(folder / "first.xlsx")
    with ZipFile(folder / "first.xlsx") as old, ZipFile(folder / "book.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name).decode()) if "sheet1.xml" in name else old.read(name))
    return folder / "book.xlsx"


def store_ods(folder, table, own_styles="", shared_styles=""):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{full}:1.0"' for n, full in ODS_SPACES.items())
    spaces += ' xmlns:calc="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    with ZipFile(path := folder / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        shared = f"<office:styles>{shared_styles}</office:styles>"
        archive.writestr("styles.xml", f"<office:document-styles {spaces}>{shared}</office:document-styles>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{own_styles}</office:automatic-styles>"
            f'<office:body><office:spreadsheet><table:table table:name="One">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def seen(path):
    (source,) = sheet_sources(path)
    return source.grid.texts[source.grid.codes].tolist(), "\n".join(source.remarks)


def redacted(path):
    """The names of the cells that are withheld."""
    rows, _ = seen(path)
    return [f"{'ABCDEF'[x]}{y}" for y, row in enumerate(rows, 1) for x, text in enumerate(row) if text == R]
