"""Database printouts in many layouts, each with the records that it lists. All the names are made up."""

import pickle
import random
from dataclasses import dataclass, field, replace
from functools import cache

import pymupdf

from unbinder.config import Settings
from unbinder.extract.printouts.reading import read_run
from unbinder.extract.printouts.runs import find_runs, printout_cues
from unbinder.geometry import Box, Frame
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.records.reading import Reading, Word

FACES = {"helv": "hebo", "tiro": "tibo", "cour": "cobo"}
FONTS = {name: pymupdf.Font(name) for pair in FACES.items() for name in pair}
WIDTH, HEIGHT, LEFT = 792, 612, 40
SYLLABLES = ["bar", "ken", "lo", "mi", "ros", "tan", "vel", "dor", "sha", "wick", "ham", "ley"]
PHRASES = ["failed to", "report the", "loss of", "a radio", "while on", "night patrol", "near the", "river depot"]


@cache
def _length(text, face):
    return FONTS[face].text_length(text, 1)


def _word(rng):
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))).title()


DATA = {
    "person": lambda rng: f"{_word(rng)}, {_word(rng)[:5]}",
    "date": lambda rng: f"{rng.randint(1, 12)}/{rng.randint(1, 28)}/{rng.randint(1995, 2020)}",
    "id": lambda rng: f"{rng.randint(10, 24)}-{rng.randint(1000, 9999)}",
    "money": lambda rng: f"{rng.uniform(5, 3000):,.2f}",
    "outcome": lambda rng: rng.choice(["Sustained", "Sustained", "Unfounded", "Not Sustained"]),
    "rank": lambda rng: rng.choice(["Officer", "Officer", "Officer", "Sergeant", "Deputy Chief"]),
    "place": lambda rng: f"{rng.randint(1, 900)} {_word(rng)} St",
    "sparse": lambda rng: rng.choice(["", "", "Yes"]),
    "prose": lambda rng: " ".join(rng.choices(PHRASES, k=rng.randint(1, 6))).capitalize(),
}
LETTERS = {
    "person": 20,
    "date": 11,
    "id": 9,
    "money": 9,
    "outcome": 13,
    "rank": 12,
    "place": 19,
    "sparse": 6,
    "prose": 24,
}
JOBS = {"Employee": "person", "Badge No": "id", "Date Hired": "date", "Rank": "rank", "On Leave": "sparse"}
CLAIMS = {"Claim": "id", "Filed": "date", "Summary": "prose", "Outcome": "outcome", "Amount Paid": "money"}
CHARGES = {"Allegation": "prose", "Finding": "outcome", "Decided": "date"}
CASE = [{"Case Number": "id", "Received": "date", "Status": "outcome"}, {"Reported By": "person", "Location": "place"}]


@dataclass
class Report:
    """Prints lines down the pages, and keeps each record as (its parent's first value, its values)."""

    seed: int = 0
    title: str = "Records Listing"
    pages: list = field(default_factory=list)
    records: list = field(default_factory=list)
    rules: dict = field(default_factory=dict)
    page_header: object = None

    def __post_init__(self):
        rng = self.rng = random.Random(self.seed)
        self.face, self.size = rng.choice(list(FACES)), rng.choice([7.5, 8, 9])
        self.pitch, self.bold_names = self.size * rng.choice([1.25, 1.5, 1.8]), rng.random() < 0.6
        self.centred_names, self.y = rng.random() < 0.3, HEIGHT

    def put(self, x, text, bold=False, align=0.0, y=None):
        face = FACES[self.face] if bold else self.face
        self.pages[-1].append((x - align * self.width(text, face), y or self.y, text, face, self.size))

    def width(self, text, face=None):
        return self.size * sum(_length(letter, face or self.face) for letter in text)

    def down(self, lines=1.0, keep=0):
        """Start a line, on a new page unless `keep` more fit under it."""
        self.y += lines * self.pitch
        if self.y + keep * self.pitch > HEIGHT - 60:
            self.pages.append([])
            self.put(LEFT, "Run 3/14/2021 10:42", y=30)
            self.put(WIDTH / 2, "Harbour County Sheriff", True, 0.5, y=30)
            self.put(WIDTH / 2, self.title, True, 0.5, y=44)
            self.put(WIDTH - LEFT, f"Page {len(self.pages)}", align=1, y=HEIGHT - 25)
            self.y = 70
            if self.page_header:
                self.page_header()
                self.y += self.pitch

    def columns(self, names, left=LEFT):
        for name, kind in names.items():
            width = max(LETTERS[kind], len(name) + 1) * self.size * (0.6 if self.face == "cour" else 0.55)
            yield name, kind, left, width
            left += width + 1.5 * self.size

    def header(self, names, left=LEFT, wrapped=False):
        for line in range(1 + wrapped):
            self.y += line * 1.15 * self.size
            for name, kind, x, width in self.columns(names, left):
                align = 1.0 if kind == "money" else 0.5 * self.centred_names
                first, _, last = name.rpartition(" ")
                self.put(x + align * width, (first, last)[line] if wrapped else name, self.bold_names, align)

    def ruled_row(self, names, valign):
        """As a spreadsheet prints it. `valign` is the share of a cell's spare height that is above its text."""
        values = {name: DATA[kind](self.rng) for name, kind in names.items()}
        cells = [(self.wrap(values[name], w), kind, x, w) for name, kind, x, w in self.columns(names)]
        height, leading = max(len(cell[0]) for cell in cells), 1.2 * self.size
        self.down(1.5 * self.size / self.pitch, keep=height)
        self.rules.setdefault(len(self.pages), []).append(self.y - 1.1 * self.size)
        for lines, kind, x, width in cells:
            for at, line in enumerate(lines):
                y = self.y + (at + valign * (height - len(lines))) * leading
                self.put(x + width * (kind == "money"), line, align=float(kind == "money"), y=y)
        self.y += (height - 1) * leading
        self.records.append(("", values))

    def row(self, names, parent="", left=LEFT, keep=True):
        values = {name: DATA[kind](self.rng) for name, kind in names.items()}
        cells = [(self.wrap(values[name], w), kind, x, w) for name, kind, x, w in self.columns(names, left)]
        for line in range(max(len(cell[0]) for cell in cells)):
            self.down(1.15 * self.size / self.pitch if line else 1)
            for lines, kind, x, width in cells:
                if lines[line:]:
                    self.put(x + width * (kind == "money"), lines[line], align=float(kind == "money"))
        self.records += [(parent, values)] if keep else []
        return values

    def wrap(self, text, width):
        lines = []
        for word in text.split():
            fits = lines and self.width(f"{lines[-1]} {word}") <= width + 0.1
            lines[-1:] = [f"{lines[-1]} {word}"] if fits else [*lines[-1:], word]
        return lines

    def pairs(self, lines, colon=":", gap=2.0):
        values, tabbed = {}, not colon or self.seed % 2
        for at, names in enumerate(lines):
            self.down(1 if at else gap)
            for column, (name, kind) in enumerate(names.items()):
                x, values[name] = LEFT + 230 * column, DATA[kind](self.rng)
                self.put(x, name + colon, self.bold_names)
                self.put(x + (85 if tabbed else self.width(f"{name}: ", FACES[self.face])), values[name])
        return values

    def pdf(self):
        pdf = pymupdf.open()
        for texts in self.pages:
            page = pdf.new_page(width=WIDTH, height=HEIGHT)
            writer = pymupdf.TextWriter(page.rect)
            for x, y, text, face, size in texts:
                writer.append((x, y), text, FONTS[face], size)
            writer.write_text(page)
        return pdf

    def readings(self, rough=False):
        """The pages as they would be read. `rough` shifts each page and jitters each word, as a scan does."""
        rng = random.Random(self.seed)
        for number, texts in enumerate(self.pages, 1):
            words, shift = [], rough * rng.uniform(-8, 8)
            for x, y, text, face, size in texts:
                for part in text.split():
                    width = self.width(part, face)
                    word = Word(part, Box(x, y - 0.8 * size, x + width, y + 0.2 * size), 1.0, size, face not in FACES)
                    if rough:
                        box = word.box.padded(-0.04 * size, -0.1 * size).shifted(shift, rng.uniform(-0.7, 0.7))
                        word = replace(word, box=box, confidence=0.95, size=size * rng.uniform(0.95, 1.05))
                    words.append(word)
                    x += width + self.width(" ", face)
            rules = tuple(Box(LEFT, y, WIDTH - LEFT, y + 0.5) for y in self.rules.get(number, ()))
            yield Reading("ok", Frame(WIDTH, HEIGHT), tuple(words), rules=rules, source="ocr" if rough else "digital")


def listing(seed, rows=90, names=CLAIMS, every_page=True, wrapped=False):
    report = Report(seed)
    report.page_header = lambda: (every_page or len(report.pages) == 1) and report.header(names, wrapped=wrapped)
    for _ in range(rows):
        report.row(names)
    return report


def spreadsheet(seed, valign):
    report, names = Report(seed), CHARGES | {"Officer": "person", "Remarks": "prose"}
    report.page_header = lambda: len(report.pages) == 1 and report.header(names)
    for _ in range(50):
        report.ruled_row(names, valign)
    return report


def grouped(seed, groups=16, names=JOBS, header_in_group=False, totals=False):
    report = Report(seed, "Staff by Station")
    report.page_header = None if header_in_group else lambda: report.header(names, LEFT + indent)
    bold, indent = seed % 2, 15 * (seed % 3 == 0)
    for _ in range(groups):
        report.down(1 if bold else 1.8, keep=3)
        report.put(LEFT, heading := f"{_word(report.rng)} Station", bold)
        report.records.append(("", {"Heading": heading}))
        group = report.records[-1][1]
        if header_in_group:
            report.down()
            report.header(names, LEFT + indent)
        rows = [report.row(names, heading, LEFT + indent) for _ in range(report.rng.randint(1, 7))]
        if totals:
            report.down()
            *_, (name, _, x, width) = report.columns(names, LEFT + indent)
            group[f"Total {name}"] = f"{sum(float(row[name].replace(',', '')) for row in rows):,.2f}"
            report.put(LEFT + 100, "Station total")
            report.put(x + width, group[f"Total {name}"], align=1)
    return report


def first_column_once(seed, groups=18):
    """The first column is printed only in the first row of each group."""
    report, names = Report(seed, "Staff by Post"), {"Post": "place"} | JOBS
    report.page_header = lambda: report.header(names)
    *_, (_, _, left, _) = report.columns({"Post": "place", "Employee": "person"})
    for _ in range(groups):
        report.records.append(("", {"Post": (post := DATA["place"](report.rng))}))
        for at in range(report.rng.randint(1, 7)):
            report.row(JOBS, post, left)
            report.put(LEFT, "" if at else post)
    return report


def cases(seed, count=14, colon=":", tables=(CHARGES, JOBS), narrative=False):
    report = Report(seed, "Case Detail")
    for _ in range(count):
        report.records.append(("", values := report.pairs(CASE, colon)))
        if narrative:
            values["Narrative"] = " ".join(DATA["prose"](report.rng) for _ in range(report.rng.randint(1, 9)))
            for at, line in enumerate(report.wrap(values["Narrative"], 480)):
                report.down()
                report.put(LEFT, "" if at else f"Narrative{colon}", report.bold_names)
                report.put(LEFT + 85, line)
        for names in tables:
            report.down(1.3, keep=1)
            report.header(names, LEFT + 30)
            for _ in range(report.rng.randint(1, 3)):
                report.row(names, values["Case Number"], LEFT + 30)
    return report


def master_detail(seed, count=24):
    """The header of the outer rows is at the top of the page alone."""
    report = Report(seed, "Charges by Employee")
    report.page_header = lambda: report.header(JOBS)
    for _ in range(count):
        report.down(0.5, keep=4)
        employee = report.row(JOBS)["Employee"]
        report.down()
        report.header(CHARGES, LEFT + 45)
        for _ in range(report.rng.randint(1, 3)):
            report.row(CHARGES, employee, LEFT + 45)
    return report


def two_line(seed, count=45):
    """Each record takes two lines, under a header of two."""
    report, second = Report(seed, "Calls"), {"Called": "date", "Address": "place", "Result": "outcome"}
    first = {"Call No": "id", "Caller": "person", "Taken By": "rank", "Closed": "date"}

    def header():
        report.header(first)
        report.y += report.pitch
        report.header(second)

    report.page_header = header
    for _ in range(count):
        report.down(0.5, keep=2)
        report.records.append(("", report.row(first, keep=False) | report.row(second, keep=False)))
    return report


LAYOUTS = {
    "listing": listing,
    "listing with one header": lambda seed: listing(seed, names=JOBS, every_page=False),
    "listing with wrapped names": lambda seed: listing(seed, wrapped=True),
    "listing whose first column wraps": lambda seed: listing(seed, names=CHARGES),
    "spreadsheet set at the foot": lambda seed: spreadsheet(seed, 1.0),
    "spreadsheet set in the middle": lambda seed: spreadsheet(seed, 0.5),
    "groups": grouped,
    "groups with their own headers": lambda seed: grouped(seed, header_in_group=True),
    "groups with totals": lambda seed: grouped(seed, names=CLAIMS, totals=True),
    "first column printed once": first_column_once,
    "cases with tables": cases,
    "cases without colons": lambda seed: cases(seed, colon=""),
    "cases with narratives": lambda seed: cases(seed, 20, tables=(), narrative=True),
    "cases with narratives and no colons": lambda seed: cases(seed, 20, "", (), narrative=True),
    "master and detail": master_detail,
    "two lines to a record": two_line,
}


def read(readings, settings=None, cues=lambda page: PageCues()):
    """The printout's pages, by number."""
    by_page = {PageId("file", number): reading for number, reading in enumerate(readings, 1)}
    found, earlier = {}, []
    for run in find_runs((page, printout_cues(page, reading)) for page, reading in by_page.items()):
        for page, printout, template in read_run(run, by_page.__getitem__, cues, settings or Settings(), earlier):
            found[page.number], earlier = printout, [pickle.loads(pickle.dumps(template))]
    return found


def as_listed(pages):
    """The records in the form of `Report.records`."""
    records = {}
    for part in (part for page in pages.values() for part in page.records):
        records.setdefault(part.id, (part.parent, {}))[1].update({value.name: value.value for value in part.values})
    return [(parent and next(iter(records[parent][1].values())), values) for parent, values in records.values()]
