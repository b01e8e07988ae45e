"""Drawing made-up police records of three types. Nobody in them has a name."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import pymupdf

LEFT, RIGHT = 60, 552
WITHHELD = "\0"
"""Drawn as a redaction."""

PLACES = ("garage", "kitchen", "rear bedroom", "stairway", "basement", "garden", "hallway")
DISTRICTS = ("Harbour", "Northgate", "Riverside", "Old Town", "Eastfield")
ACTORS = ("The sergeant", "The second unit", "A detective", "The watch commander", "The entry team")
DEEDS = ("searched", "secured", "photographed", "inspected", "entered")
TIMES = ("at sunrise", "before noon", "after dark", "that evening", "on arrival")
GOODS = ("Radio batteries", "Evidence bags", "Door repair", "Vehicle service", "Training range hire", "Printer paper")
TOPICS = ("overtime", "body cameras", "fleet maintenance", "evidence storage", "shift changes")
POLICIES = (
    "Supervisors will review the policy on {} with their staff before the end of the month.",
    "Questions about {} should be sent to the office of the deputy chief in writing.",
    "The budget committee has asked for a summary of spending on {} for each quarter.",
    "This directive replaces all earlier guidance on {} and takes effect immediately.",
    "An audit of {} found that records were not always kept as the manual requires.",
)


@dataclass(frozen=True, slots=True)
class Drawn:
    type: str
    pages: int
    child_present: bool | None = None
    """What an incident report shows; None when a redacted age leaves it open, and for other types."""


class Paper:
    """A new page of a PDF, to write fields, checkboxes, tables and prose on."""

    def __init__(self, pdf: pymupdf.Document) -> None:
        self.page = pdf.new_page(width=612, height=792)

    def write(self, x: float, y: float, text: str, size: float = 11, font: str = "helv") -> None:
        if text == WITHHELD:
            self.page.draw_rect((x, y - 11, x + 62, y + 4), color=None, fill=(0, 0, 0))
        else:
            self.page.insert_text((x, y), text, fontsize=size, fontname=font)

    def field(self, x: float, y: float, name: str, value: str) -> None:
        self.write(x, y, f"{name}:", font="hebo")
        self.write(x + pymupdf.get_text_length(f"{name}:", "hebo", 11) + 8, y, value)

    def checkbox(self, x: float, y: float, name: str, checked: bool) -> None:
        self.page.draw_rect((x, y - 10, x + 11, y + 1), width=0.9)
        if checked:
            self.page.draw_line((x + 2, y - 8), (x + 9, y - 1), width=1.2)
            self.page.draw_line((x + 2, y - 1), (x + 9, y - 8), width=1.2)
        self.write(x + 18, y, name)

    def table(self, top: float, edges: Sequence[float], rows: Sequence[Sequence[str]]) -> None:
        for number, row in enumerate(rows):
            for x, text in zip(edges, row, strict=False):
                self.write(x + 6, top + 24 * number + 16, text, font="helv" if number else "hebo")
        for number in range(len(rows) + 1):
            self.page.draw_line((edges[0], top + 24 * number), (edges[-1], top + 24 * number), width=0.8)
        for x in edges:
            self.page.draw_line((x, top), (x, top + 24 * len(rows)), width=0.8)

    def prose(self, top: float, paragraphs: Sequence[Sequence[str]], font: str = "helv") -> None:
        text = "\n\n".join(" ".join(sentences) for sentences in paragraphs)
        self.page.insert_textbox((LEFT, top, RIGHT, 730), text, fontsize=11, fontname=font, lineheight=1.4)


def _date(random: Random) -> str:
    return f"{random.randint(2015, 2021)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"


def draw_incident_report(pdf: pymupdf.Document, random: Random) -> Drawn:
    evidence = random.choice(("age", "box", "narrative", "withheld", "denied", "none"))
    number = f"{random.randint(15, 21)}-{random.randint(100000, 999999)}"
    paper = Paper(pdf)
    paper.write(LEFT, 70, "INCIDENT REPORT", 20, "hebo")
    paper.write(LEFT, 90, "City Police Department, Special Operations Division", 10)
    paper.field(LEFT, 130, "Report number", number)
    paper.field(330, 130, "Date", _date(random))
    paper.field(LEFT, 156, "Subject name", WITHHELD)
    paper.field(330, 156, "District", random.choice(DISTRICTS))
    paper.field(LEFT, 182, "Damage", f"{random.uniform(100, 30000):,.2f}")
    paper.write(LEFT, 226, "Present at the scene", 13, "hebo")
    for place, name in enumerate(("Firearms", "Children", "Dogs", "Barricade")):
        paper.checkbox(
            LEFT + 125 * place, 252, name, evidence == "box" if name == "Children" else random.random() < 0.4
        )
    paper.write(LEFT, 300, "People", 13, "hebo")
    ages = [str(random.randint(19, 80)) for _ in range(random.randint(2, 4))]
    ages[-1] = {"age": str(random.randint(2, 16)), "withheld": WITHHELD}.get(evidence, ages[-1])
    people = [(WITHHELD, random.choice("MF"), age, random.choice(("Resident", "Visitor", "Target"))) for age in ages]
    paper.table(314, (LEFT, 240, 320, 420, RIGHT), [("Name", "Sex", "Age", "Role"), *people])

    paper = Paper(pdf)
    paper.write(LEFT, 50, f"Report {number}", 9)
    paper.write(LEFT, 90, "Narrative", 13, "hebo")
    sentences = ["{} {} the {} {}.".format(*map(random.choice, (ACTORS, DEEDS, PLACES, TIMES))) for _ in range(9)]
    mention = {
        "narrative": f"A child was asleep in the {random.choice(PLACES)}.",
        "denied": "No children were present.",
    }
    sentences[4] = mention.get(evidence, sentences[4])
    paper.prose(104, [sentences[:5], sentences[5:]])
    shown = {"age": True, "box": True, "narrative": True, "withheld": None}.get(evidence, False)
    return Drawn("incident_report", 2, shown)


def draw_invoice(pdf: pymupdf.Document, random: Random) -> Drawn:
    pages, number = random.choice((1, 1, 2)), str(random.randint(100000, 999999))
    for page in range(1, pages + 1):
        paper = Paper(pdf)
        paper.write(430, 74, "INVOICE", 24, "tibo")
        paper.write(LEFT, 66, "Municipal Supply Cooperative", 13, "tibo")
        paper.write(LEFT, 84, "Remit payment within thirty days to accounts receivable", 9)
        paper.field(LEFT, 130, "Invoice number", number)
        paper.field(330, 130, "Issued", _date(random))
        paper.field(LEFT, 156, "Bill to", f"{random.choice(DISTRICTS)} station")
        items = [
            (random.choice(GOODS), random.randint(1, 40), random.randint(900, 90000) / 100)
            for _ in range(random.randint(3, 9))
        ]
        rows = [(item, str(count), f"{price:,.2f}", f"{count * price:,.2f}") for item, count, price in items]
        total = ("Total", "", "", f"{sum(count * price for _, count, price in items):,.2f}")
        paper.table(190, (LEFT, 280, 360, 450, RIGHT), [("Item", "Quantity", "Price", "Amount"), *rows, total])
        paper.write(275, 755, f"Page {page} of {pages}", 9)
    return Drawn("invoice", pages)


def draw_memo(pdf: pymupdf.Document, random: Random) -> Drawn:
    topic, pages = random.choice(TOPICS), random.choice((1, 1, 2))

    def paragraphs(count: int) -> list[list[str]]:
        return [[sentence.format(topic) for sentence in random.sample(POLICIES, 3)] for _ in range(count)]

    paper = Paper(pdf)
    paper.write(225, 80, "MEMORANDUM", 18, "tibo")
    heading = (("To", "All commanders"), ("From", "Office of the Chief"), ("Date", _date(random)), ("Subject", topic))
    for line, (name, value) in enumerate(heading):
        paper.field(LEFT, 125 + 22 * line, name, value)
    paper.page.draw_line((LEFT, 210), (RIGHT, 210))
    paper.prose(226, paragraphs(7 if pages > 1 else random.randint(2, 4)), "tiro")
    if pages > 1:
        paper = Paper(pdf)
        paper.prose(70, paragraphs(2), "tiro")
        paper.write(298, 755, "- 2 -", 10, "tiro")
    return Drawn("memo", pages)
