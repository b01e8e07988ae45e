"""Pages with tables on them, drawn as PDFs and read as the product reads them."""

import tempfile
from pathlib import Path

import pymupdf
from drawing import saved

from unbinder.config.layout import LayoutSettings
from unbinder.config.reading import ReadingSettings
from unbinder.layout.page import find_layout
from unbinder.reading.page import PageReader
from unbinder.reading.source import open_source
from unbinder.records.documents import PageId, ParsedPage

READER = PageReader(ReadingSettings(engine="tesseract"), "cpu")
XS = (72, 230, 320, 410, 500)
PITCH = 18
SEIZURES = [
    ["District", "Stops", "Searches", "Value"],
    ["Harbour", "1,204", "310", "26,874.99"],
    ["Old Town", "877", "95", "1,050.00"],
    ["North Fields", "64", "12", "310.25"],
    ["Riverside", "2,310", "408", "99,120.10"],
]


def new_page(pdf=None):
    return (pymupdf.open() if pdf is None else pdf).new_page(width=612, height=792)


def write(page, x, y, text, size=10, align=0.0, bold=False):
    """`align` is the share of the text that lies left of `x`."""
    font = "hebo" if bold else "helv"
    page.insert_text((x - align * pymupdf.get_text_length(text, font, size), y), text, fontsize=size, fontname=font)


def write_rows(page, rows, top=100, xs=XS, pitch=PITCH):
    """Each row in a strip of height `pitch`; a cell may have several lines."""
    for number, row in enumerate(rows):
        for x, text in zip(xs, row, strict=False):
            for line, part in enumerate(text.split("\n")):
                write(page, x + 4, top + number * pitch + 13 + line * 11.5, part)


def across(page, ys, x0=XS[0], x1=XS[-1]):
    for y in ys:
        page.draw_line((x0, y), (x1, y), width=0.7)


def down(page, xs, y0, y1):
    for x in xs:
        page.draw_line((x, y0), (x, y1), width=0.7)


def draw_grid(page, rows, top=100, xs=XS, pitch=PITCH):
    write_rows(page, rows, top, xs, pitch)
    across(page, [top + number * pitch for number in range(len(rows) + 1)], xs[0], xs[-1])
    down(page, xs, top, top + len(rows) * pitch)


def parsed(pdf):
    with tempfile.TemporaryDirectory() as folder:
        source = open_source(saved(pdf, Path(folder) / "tables.pdf"))
        pages = []
        for number in range(1, source.pages + 1):
            reading, image = READER.read(source, number)
            pages.append(ParsedPage(PageId("file", number), reading, find_layout(reading, image, LayoutSettings())))
        source.close()
    return pages


def tables_on(page):
    return parsed(page.parent)[0].layout.tables


def texts(table):
    """The text of the cells that start in each row."""
    rows = {}
    for cell in table.cells:
        rows.setdefault(cell.row, []).append(cell.text)
    return list(rows.values())


def spans(table):
    return {cell.text: (cell.row_span, cell.col_span) for cell in table.cells if cell.row_span * cell.col_span > 1}
