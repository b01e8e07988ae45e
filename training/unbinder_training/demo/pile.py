"""Running made-up records together into one PDF, partly scanned, with a sheet that labels the first few."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pymupdf
from PIL import Image

from unbinder.labelling.label_sheets import PAGE_COLUMNS
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder_training.demo.records import Drawn, draw_incident_report, draw_invoice, draw_memo

SCAN_DPI = 200
DRAWINGS = (draw_incident_report, draw_invoice, draw_memo)


@dataclass(frozen=True, slots=True)
class DemoPile:
    pdf: Path
    labels: Path
    documents: Sequence[Drawn]
    """The truth, in order."""


def generate_pile(
    folder: Path, documents: int = 30, labelled: int = 12, scanned: float = 0.3, seed: int = 0
) -> DemoPile:
    """The same arguments give the same bytes. The first `labelled` documents hold each type in turn."""
    random, drawn = Random(seed), []
    folder.mkdir(parents=True, exist_ok=True)
    with pymupdf.open() as pile:
        for number in range(documents):
            draw = DRAWINGS[number % len(DRAWINGS)] if number < labelled else random.choices(DRAWINGS, (3, 2, 1))[0]
            with pymupdf.open() as record:
                drawn.append(draw(record, random))
                degrees = random.uniform(-1.5, 1.5)
                if random.random() < scanned:
                    _scan_into(pile, record, degrees)
                else:
                    pile.insert_pdf(record)
        pile.save(pdf := folder / "pile.pdf", garbage=3, deflate=True, no_new_id=True)
    pages = [(document.type, page == 0) for document in drawn[:labelled] for page in range(document.pages)]
    write_csv(labels := folder / "labels.csv", PAGE_COLUMNS, ((pdf.name, n, *page) for n, page in enumerate(pages, 1)))
    return DemoPile(pdf, labels, drawn)


def _scan_into(pile: pymupdf.Document, record: pymupdf.Document, degrees: float) -> None:
    for page in record:
        pixmap = page.get_pixmap(dpi=SCAN_DPI, colorspace=pymupdf.csGRAY)
        image = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)
        skewed = image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)
        skewed.convert("1", dither=Image.Dither.NONE).save(png := io.BytesIO(), "PNG")
        pile.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, stream=png.getvalue())
