"""Made-up bills in several layouts, with their true values."""

import csv
import random

import pymupdf
from drawing import saved
from in_process import offline, run

from unbinder.records.documents import PageId
from unbinder.records.values import Anchor
from unbinder_serving import api

PLACES = ["Harbour", "Quarry", "Willow", "Beacon", "Orchard", "Foundry", "Meadow", "Lantern", "Juniper", "Granite"]
TRADES = ["Haulage", "Bakery", "Timber Yard", "Print Works", "Dairy", "Glass and Tile"]
LABELS = [
    ("Invoice no", "Customer", "Period", "Total due"),
    ("Invoice number", "Customer name", "Billing period", "Total"),
    ("Invoice #", "Billed customer", "Service period", "Total payable"),
]


def bill(seed, layout=None, withhold=False):
    """A one-page PDF and its values. Layouts 0 and 1 put a label to the left of its value, and 2 puts it above."""
    pick, layout = random.Random(seed), seed % 3 if layout is None else layout
    month, amounts = pick.randint(1, 12), [pick.randint(1000, 90000) / 100 for _ in range(pick.randint(2, 5))]
    street = [
        f"{pick.randint(2, 99)} {pick.choice(PLACES)} Road",
        f"{pick.choice(PLACES)}ton {pick.randint(10000, 99999)}",
    ]
    values = {
        "number": f"B{pick.randint(10000, 99999)}",
        "customer": f"{pick.choice(PLACES)} {pick.choice(TRADES)}",
        "until": f"{month:02}/{pick.randint(20, 28)}/2021",
        "total": f"${sum(amounts):,.2f}",
        "address": " ".join(street),
    }
    pdf = pymupdf.open()
    page = pdf.new_page()
    x, y = 60 + pick.randint(0, 30), 70 + pick.randint(0, 30)
    page.insert_text(
        (x, y), "\n".join(["County Water Board", *street, f"Tel {pick.randint(100, 999)} 4000"]), lineheight=1.3
    )
    period = f"{month:02}/{pick.randint(1, 9):02}/2021-{values['until']}"
    pairs = [*zip(LABELS[layout], (values["number"], values["customer"], period), strict=False)]
    pairs += [("Account", f"B{pick.randint(10000, 99999)}"), ("Printed", f"12/{pick.randint(13, 28)}/2022")]
    pick.shuffle(pairs)
    for at, (label, value) in enumerate(pairs):
        top = y + 100 + 42 * at
        page.insert_text((x, top), f"{label}:")
        page.insert_text((x, top + 14) if layout == 2 else (x + 110, top), value)
    lines = [*((f"Meter {at}", f"${amount:,.2f}") for at, amount in enumerate(amounts, 1))]
    lines += [(f"{LABELS[layout][3]}:", values["total"]), ("Credit limit:", f"${pick.randint(1, 9)},000.00")]
    for at, (label, value) in enumerate(lines):
        page.insert_text((x, y + 340 + 20 * at), label)
        page.insert_text((x + 250, y + 340 + 20 * at), value)
    if withhold:
        page.add_redact_annot(page.search_for(values["customer"])[0], fill=(0, 0, 0))
        page.apply_redactions()
    return pdf, values


def update(ws, *paths):
    return run(ws, *paths, encoders=offline)


def add_bills(ws, folder, seeds, **options):
    """Returns each file's true values, by its name."""
    truth = {}
    for seed in seeds:
        pdf, truth[f"bill-{seed}.pdf"] = bill(seed, **options)
        saved(pdf, folder / f"bill-{seed}.pdf")
    update(ws, *(folder / name for name in truth))
    return truth


def sheet(path, rows, header=("file", "page", "column", "value")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def values_sheet(path, truth):
    return sheet(path, [(name, 1, *pair) for name, values in truth.items() for pair in values.items()])


def first_page(ws, name):
    return PageId(ws.files.named(name).fileid, 1)


def anchor_of(ws, name, column):
    return Anchor("documents", first_page(ws, name), column)


def columns_of(ws, name):
    (row,) = api.value_rows(ws, docids=[first_page(ws, name).docid])
    return {value.anchor.column: value for value in row.values}


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
