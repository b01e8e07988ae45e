"""Time a full worksheet from file to records, as a ratio to the reading library alone.

    python benchmarks/big_sheet.py FOLDER [--rows N]

The workbook is made in FOLDER on the first run. It has a title, a group column left blank for "ditto", a distinct id
on every row, dates, three columns of figures, a subtotal under every fifty records and a grand total.
"""

import argparse
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

FULL_SHEET = 1_048_575
GROUP_RECORDS = 50
MAX_RATIO, MAX_MEGABYTES = 3, 2000
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PARTS = {
    "_rels/.rels": f'<Relationships {LINKS}><Relationship Id="w" Type="{KINDS}/officeDocument" '
    'Target="xl/workbook.xml"/></Relationships>',
    "xl/_rels/workbook.xml.rels": f'<Relationships {LINKS}><Relationship Id="s" Type="{KINDS}/worksheet" '
    'Target="worksheets/sheet1.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{KINDS}"><sheets><sheet name="Claims" sheetId="1" r:id="s"/>'
    "</sheets></workbook>",
    "xl/styles.xml": f'<styleSheet {MAIN}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
}
DATE_COLUMN = "D"
READ_ONLY = """
import sys, python_calamine
python_calamine.CalamineWorkbook.from_path(sys.argv[1]).get_sheet_by_index(0, load_merged_cells=True).to_python()
"""
TIDY = "import typer; from unbinder_serving.cli.tables import tables; typer.run(tables)"


def sheet_rows(count: int) -> Iterator[list[object]]:
    rng = random.Random(0)
    yield ["Claims by office"]
    yield ["Office", "Claim", "Kind", "Filed", "Items", "Days", "Paid"]
    left, grand = count - 3, [0, 0, 0]
    while left > 1:
        office, sums = f"Office {left}", [0, 0, 0]
        records = left - 1 if left < GROUP_RECORDS + 3 else GROUP_RECORDS
        for number in range(records):
            items, days, cents = rng.randrange(100), rng.randrange(3000), rng.randrange(-10_000, 10_000_000)
            sums = [sums[0] + items, sums[1] + days, sums[2] + cents]
            labels = ["" if number else office, f"C-{left - number:07}", rng.choice(["Theft", "Damage", "Delay"])]
            yield [*labels, rng.randrange(40_000, 45_000), items, days, cents / 100]
        yield [f"{office} Total", "", "", "", sums[0], sums[1], sums[2] / 100]
        left, grand = left - records - 1, [a + b for a, b in zip(grand, sums, strict=True)]
    yield ["Grand Total", "", "", "", grand[0], grand[1], grand[2] / 100]


def write_workbook(path: Path, count: int) -> None:
    """With shared strings, as Excel saves it. A writing library would take minutes."""
    strings: dict[str, int] = {}

    def cell(letter: str, number: int, value: object) -> str:
        if isinstance(value, str):
            return f'<c r="{letter}{number}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        style = ' s="1"' if letter == DATE_COLUMN else ""
        return f'<c r="{letter}{number}"{style}><v>{value}</v></c>'

    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in PARTS.items():
            archive.writestr(name, text)
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f"<worksheet {MAIN}><sheetData>".encode())
            for number, row in enumerate(sheet_rows(count), 1):
                cells = "".join(cell(a, number, value) for a, value in zip("ABCDEFG", row, strict=False) if value != "")
                sheet.write(f'<row r="{number}">{cells}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")
        shared = "".join(f"<si><t>{text}</t></si>" for text in strings)
        archive.writestr("xl/sharedStrings.xml", f"<sst {MAIN}>{shared}</sst>")


def measure(program: str, *arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    child = subprocess.Popen([sys.executable, "-c", program, *map(str, arguments)])
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("the measured program failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=FULL_SHEET)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if not (path := options.folder / f"claims-{options.rows}.xlsx").exists():
        write_workbook(path, options.rows)
    peer, peer_memory = measure(READ_ONLY, path)
    own, memory = measure(TIDY, path, "--to", options.folder / "tables")
    print(f"python-calamine alone  {peer:6.1f} CPU-s  {peer_memory:5.0f} MB")
    print(f"unbinder tables        {own:6.1f} CPU-s  {memory:5.0f} MB  ratio {own / peer:.2f}")
    sys.exit(own > MAX_RATIO * peer or memory > MAX_MEGABYTES)


if __name__ == "__main__":
    main()
