"""Generated files of letters, memos, messages, reports, listings and forms, whose boundaries are known."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import pymupdf

KINDS = ("letter", "letter", "memo", "message", "report", "listing", "form", "form", "note")
ATTACHMENT_KINDS = ("report", "listing", "note")
COMMON = (
    "the of and to in that for with was is on as by this be are from at have not which we our will has been would "
    "about after before during under review meeting staff request results further office matter program week budget"
)
SYLLABLES = ("ba", "ren", "to", "li", "mu", "sor", "ka", "vin", "del", "pa", "nor", "ce")
MONTHS = ("January", "March", "April", "June", "September", "November")
NUMBERINGS = ("", "", "", "Page {n} of {total}", "- {n} -", "Page {n}", "{n}")
STAMPINGS = ("", "", "", "in order", "in order", "shuffled", "by document")
HEIGHT, FOOT = 792, 715

Lines = list[tuple[str, float]]
"""Each line's text, and its size as a multiple of the body's."""


@dataclass(frozen=True, slots=True)
class Style:
    """How a document is set: its type, page and numbering."""

    font: str
    size: float
    leading: float
    margin: int
    width: int
    numbering: str

    @classmethod
    def drawn(cls, random: Random) -> "Style":
        return cls(
            font=random.choice(("helv", "tiro", "cour")),
            size=random.choice((10, 11, 12)),
            leading=random.choice((1.2, 1.3, 1.6)),
            margin=random.choice((60, 72, 90)),
            width=random.choice((612, 612, 612, 595, 606)),
            numbering=random.choice(NUMBERINGS),
        )

    @property
    def columns(self) -> int:
        return int((self.width - 2 * self.margin) / self.size / (0.6 if self.font == "cour" else 0.5))

    @property
    def rows(self) -> int:
        return int((FOOT - 80) / self.size / self.leading)


class Writer:
    """Writes one document, with words of its own. Any usual part may be missing, as OCR loses them."""

    def __init__(self, random: Random, style: Style, vocabulary: list[str]) -> None:
        self.random, self.style = random, style
        self.words = COMMON.split() * 4 + random.sample(vocabulary, 60)
        self.sender, self.reader, self.subject = (" ".join(random.sample(vocabulary, 2)).title() for _ in range(3))
        self.date = f"{random.choice(MONTHS)} {random.randint(1, 28)}, {random.randint(1970, 2020)}"

    def some(self, *lines: str, size: float = 1, chance: float = 0.8) -> Lines:
        return [(line, size) for line in lines] if self.random.random() < chance else []

    def prose(self, pages: float) -> Lines:
        lines: Lines = []
        while len(lines) < pages * self.style.rows:
            sentences = (" ".join(self.random.choices(self.words, k=self.random.randint(8, 22))) for _ in range(3))
            text = " ".join(f"{sentence.capitalize()}." for sentence in sentences)
            lines += [(line, 1) for line in (*textwrap.wrap(text, self.style.columns), "")]
        return lines

    def length(self) -> float:
        return self.random.choice((0.2, 0.3, 0.4, 0.4, 0.9, 1.3, 2.4))

    def letter(self) -> Lines:
        address = f"{self.random.randint(2, 900)} Mill Street", f"Eastport, ME {self.random.randint(10000, 99999)}"
        return [
            *self.some(f"{self.sender} Company", size=1.7, chance=0.7),
            *self.some(*address, "", "", chance=0.7),
            *self.some(self.date, "", ""),
            *self.some(self.reader, *address, "", chance=0.7),
            *self.some(f"Dear {self.reader}:", ""),
            *self.prose(self.length()),
            *self.some("Sincerely,", "", "", self.sender),
            *self.some(f"cc: {self.subject}", chance=0.4),
        ]

    def header(self) -> Lines:
        fields = f"From: {self.sender}", f"To: {self.reader}", f"Date: {self.date}", f"Subject: {self.subject}"
        return [*(line for field in fields for line in self.some(field, chance=0.85)), ("", 1)]

    def memo(self) -> Lines:
        return [*self.some("MEMORANDUM", "", size=1.6), *self.header(), *self.prose(self.length())]

    def message(self) -> Lines:
        thread = (self.header() + self.prose(self.length() / 2) for _ in range(self.random.randint(1, 3)))
        return [line for message in thread for line in message]

    def report(self) -> Lines:
        lines = self.some(f"{self.subject} Report", "", size=1.9) + self.some(self.date, "", chance=0.5)
        for _ in range(self.random.randint(1, 6)):
            lines += self.some(self.random.choice(self.words).title(), size=1.3) + self.prose(self.length())
        return lines

    def listing(self) -> Lines:
        count = int(self.style.rows * self.random.uniform(0.4, 4))
        rows = (f"{self.random.choice(self.words):20}{self.random.randint(1, 9999):12}" for _ in range(count))
        return self.some(self.subject, self.date, "", size=1.4) + [(row, 1) for row in rows]

    def note(self) -> Lines:
        """A note, with a few words on each page."""
        pages = (self.prose(0.01)[: self.random.randint(1, 3)] for _ in range(self.random.randint(1, 4)))
        return [line for page in pages for line in (*page, ("\f", 1))][:-1]

    def form(self, printed: list[list[str]]) -> Lines:
        lines = [(printed[0][0].upper(), 1.5)]
        for side in printed:
            lines += [*((f"{label}: {self.random.choice(self.words)}", 1.0) for label in side), ("\f", 1)]
        return lines[:-1]


def generate_file(
    seed: int, documents: int, kinds: Sequence[str] = (), attachments: float = 0
) -> tuple[pymupdf.Document, list[bool]]:
    """A file of documents of these kinds, or of any, and whether each page starts one.

    `attachments` is the share of documents that end with pages of another kind and style.
    """
    random = Random(seed)
    vocabulary = ["".join(random.choices(SYLLABLES, k=4)) for _ in range(1500)]
    any_kinds = KINDS if random.random() < 0.5 else random.sample(KINDS[:-1], random.randint(1, 2))
    house_style = Style.drawn(random) if random.random() < 0.5 else None
    forms = [(Style.drawn(random), _printed_form(random, vocabulary)) for _ in range(random.choice((1, 1, 2, 4)))]
    stamping, counter = random.choice(STAMPINGS), 1000
    pdf, starts = pymupdf.open(), list[bool]()
    for _ in range(documents):
        kind = random.choice(kinds or any_kinds)
        form_style, printed = random.choice(forms)
        style = form_style if kind == "form" else house_style or Style.drawn(random)
        writer = Writer(random, style, vocabulary)
        first = len(pdf)
        _draw_pages(pdf, writer.form(printed) if kind == "form" else getattr(writer, kind)(), style)
        if attachments and random.random() < attachments:
            writer = Writer(random, replace(Style.drawn(random), numbering=""), vocabulary)
            _draw_pages(pdf, getattr(writer, random.choice(ATTACHMENT_KINDS))(), writer.style)
        counter += random.randint(30, 900) if stamping in ("shuffled", "by document") else 0
        for page in pdf.pages(first):
            counter += stamping != "by document"
            if stamping and random.random() < 0.95:
                page.insert_text((470, 775), f"REL{counter:07}", fontsize=9)
            starts.append(page.number == first)
    return pdf, starts


def _printed_form(random: Random, vocabulary: list[str]) -> list[list[str]]:
    sides = range(random.choice((1, 1, 2, 2, 3)))
    return [[" ".join(random.sample(vocabulary, 3)).capitalize() for _ in range(random.randint(8, 25))] for _ in sides]


def _paginated(lines: Lines, rows: int) -> Iterator[Lines]:
    page: Lines = []
    for line in lines:
        if page and (line[0] == "\f" or (line[0] and len(page) >= rows)):
            yield page
            page = []
        if line[0] != "\f" and len(page) < rows:
            page.append(line)
    yield page


def _draw_pages(pdf: pymupdf.Document, lines: Lines, style: Style) -> None:
    pages = list(_paginated(lines, style.rows))
    for number, page_lines in enumerate(pages, 1):
        shape = pdf.new_page(width=style.width, height=HEIGHT).new_shape()
        y = 70.0
        for text, size in page_lines:
            y += style.size * size * style.leading
            shape.insert_text((style.margin, y), text, fontname=style.font, fontsize=style.size * size)
        if style.numbering and (number > 1 or "total" in style.numbering):
            printed = style.numbering.format(n=number, total=len(pages))
            shape.insert_text((280, 45), printed, fontname=style.font, fontsize=10)
        shape.commit()
