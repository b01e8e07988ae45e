"""Generated pages of words and lines, and the tables on them, for the model that tells tables from look-alikes."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from random import Random

from unbinder.geometry import Box, Frame
from unbinder.records.reading import REDACTED, Checkbox, Reading, Word
from unbinder_training.generated.field_labels import ENDINGS, HEADS, THINGS, WORDS, sentence

WIDTH, HEIGHT = 612, 792
LEFT, RIGHT = 50, 562
WIDEST_CELL = 18
"""In text heights."""
NARROW_LETTERS = frozenset("iljtfr.,:;()' I1")
SCRAPS = ("ee", "a", "=", "|", "Ss", "oe", "—", "i", "~", "rT", "4", "wy", "Ae", "<", "nn")

Entries = Callable[[int], str]
"""The text of a column's cell in each row."""


@dataclass(slots=True)
class GeneratedPage:
    """A page that is drawn from the top down. `y` is where the next thing goes."""

    random: Random
    size: float
    y: float
    words: list[Word] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    shades: list[Box] = field(default_factory=list)
    curves: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    checkboxes: list[Checkbox] = field(default_factory=list)
    tables: list[Box] = field(default_factory=list)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def width(self, text: str, scale: float = 1) -> float:
        return scale * self.size * sum(0.3 if letter in NARROW_LETTERS else 0.55 for letter in text)

    def write(
        self, x: float, y: float, text: str, align: float = 0, scale: float = 1, bold: bool = False, space: float = 0.3
    ) -> None:
        """Writes a line. `y` is its top, and `align` the share of it that lies left of `x`."""
        x = x - align * self.width(text, scale)
        size = scale * self.size
        line = len(self.words)
        for word in text.split():
            box = Box(x, y, x + self.width(word, scale), y + size)
            self.words.append(Word(word, box, 1.0, size, bold, line))
            x = box.x1 + space * size

    def wrapped(self, text: str, width: float) -> list[str]:
        return textwrap.wrap(text, max(8, int(width / self.size / 0.49)))

    def horizontal(self, y: float, x0: float, x1: float) -> None:
        """Draws a horizontal line."""
        self.rules.append(Box(x0, y - 0.3, x1, y + 0.3))

    def vertical(self, x: float, y0: float, y1: float) -> None:
        """Draws a vertical line."""
        self.rules.append(Box(x - 0.3, y0, x + 0.3, y1))

    def grid(self, xs: Sequence[float], ys: Sequence[float]) -> None:
        for y in ys:
            self.horizontal(y, xs[0], xs[-1])
        for x in xs:
            self.vertical(x, ys[0], ys[-1])

    def paragraph(self, x: float, y: float, width: float, lines: int, justified: bool = False) -> float:
        """Writes a paragraph, and returns where it ends."""
        for line in self.wrapped(" ".join(sentence(self.random) for _ in range(2 * lines)), width)[:lines]:
            stretch = (width - self.width(line)) / max(1, line.count(" ")) / self.size if justified else 0
            self.write(x, y, line, space=0.3 + max(0, stretch))
            y += 1.25 * self.size
        return y

    def reading(self) -> Reading:
        """The page as a digital file gives it, or as OCR would."""
        scanned = (self.chance(0.4) and not self.curves) or any(word.confidence < 1 for word in self.words)
        damage = self.random.choice((0, 0.02, 0.1))
        words = tuple(self._misread(word, damage) if scanned else word for word in self.words)
        return Reading(
            "ok",
            Frame(WIDTH, HEIGHT),
            words,
            rules=tuple(self.rules),
            shades=tuple(self.shades),
            pictures=tuple(self.pictures),
            curves=tuple(self.curves),
            checkboxes=tuple(self.checkboxes),
            source="ocr" if scanned else "digital",
        )

    def _misread(self, word: Word, damage: float) -> Word:
        random, spoilt = self.random, self.chance(damage)
        box = word.box.shifted(random.gauss(0, 0.4), random.gauss(0, 0.3))
        confidence = min(word.confidence, random.uniform(0.2, 0.8) if spoilt else random.uniform(0.85, 0.99))
        text = random.choice(SCRAPS) if spoilt and self.chance(0.5) else word.text
        return replace(
            word, text=text, box=box, confidence=confidence, size=word.size * random.gauss(1, 0.04), bold=False
        )


def name(random: Random) -> str:
    """A short name of a thing or a place."""
    thing = random.choice(THINGS).title()
    return random.choice(
        (thing, f"{thing} {random.choice(HEADS)}", random.choice(WORDS), f"{thing} and {random.choice(THINGS)}")
    )


def _numbers(random: Random, rows: int) -> Entries:
    n = random.randrange
    step = random.choice((5, 10, 25, 100, 500))
    first = random.randrange(1990, 2020)
    kinds: list[Entries] = [
        lambda _: str(n(10 ** n(1, 4))),
        lambda _: f"{n(10**6):,}",
        lambda _: f"${n(10**4):,}.{n(100):02}",
        lambda _: random.choice((f"({n(9000):,})", f"-{n(99)}.{n(9)}", "-")),
        lambda _: f"{n(100)}.{n(10)}%",
        lambda _: f"{n(1, 13)}/{n(1, 29)}/{first}",
        lambda row: str(first + row),
        lambda row: str(step * (rows - 1 - row)),
    ]
    return random.choice(kinds)


def _words(random: Random) -> Entries:
    kinds: list[Entries] = [
        lambda _: name(random),
        lambda _: random.choice(WORDS),
        lambda _: f"{random.choice(HEADS).title()}: {random.choice(WORDS)}" if random.random() < 0.4 else name(random),
        lambda _: random.choice(("Yes", "No", "X", "M", "n/a")),
        lambda _: f"{random.choice('ABK')}{random.choice('CDX')}-{random.randrange(9999)}",
        lambda _: random.choice((name(random), name(random), REDACTED)),
        lambda _: random.choice((sentence(random), f"{name(random)} {random.choice(ENDINGS)}")),
    ]
    return random.choice(kinds)


def _contents(random: Random, walled: bool) -> list[list[str]]:
    """A header and rows. Without walls, two columns of words would be no more a table than two addresses are."""
    count = random.choice((2, 2, 3, 3, 4, 4, 5, 6, 8))
    rows = random.choice((1, 2, 3, 4, 5, 6, 8, 12, 18))
    worded = random.choice((0, 0, 0, 0.3, 0.6, 1)) * (walled or count > 2)
    rows = max(rows, 1 if walled or (count > 3 and not worded) else 3)
    colon = ":" * (count > 3 and not worded and random.random() < 0.1)
    stubs: list[Entries] = [lambda _: name(random) + colon] * 4 + [_numbers(random, rows)]
    stubs += [lambda row: str(row + 1)] * (walled or not worded)
    columns = [
        random.choice(stubs),
        *(_words(random) if random.random() < worded else _numbers(random, rows) for _ in range(count - 1)),
    ]
    blank = random.choice((0, 0, 0, 0.1, 0.3, 0.45, 0.7 * walled)) * (count > 2 and rows > 2)
    body = [
        [entry(row) * (not at or random.random() >= blank) for at, entry in enumerate(columns)] for row in range(rows)
    ]
    if rows > 2 and random.random() < 0.04:
        body[-1][1:] = [str(50 * at) for at in range(count - 1)]
    for _ in range(rows // random.choice((3, 6)) if random.random() < 0.25 else 0):
        body.insert(random.randrange(len(body)), [name(random), *[""] * (count - 1)])
    for _ in range(random.choice((0, 0, 0, 0, 1, 2)) * (rows > 2 and count > 2)):
        random.choice(body)[random.randrange(count)] = f"{name(random)}: {random.choice(WORDS)}"
    return [[random.choice(HEADS).title() for _ in columns], *body]


def table(page: GeneratedPage) -> None:
    """Draws a table in one of several styles, and notes where it is."""
    random, size = page.random, page.size
    style = random.choice(("grid", "grid", "grid", "rows", "ends", "frame", "shaded", "bare", "bare"))
    rows = _contents(random, style == "grid")
    widest = (min(max(map(page.width, texts)), WIDEST_CELL * size) for texts in zip(*rows, strict=True))
    xs = list(accumulate((width + random.uniform(1.5, 4) * size for width in widest), initial=float(LEFT)))
    ys = _fill(page, rows, xs, style == "grid")
    _rule(page, style, rows, xs, ys)
    # What a scan or a neighbour adds: a stray word in the margin, a stamp across the columns.
    for _ in range(random.choice((0, 0, 0, 1, 2, 4)) * (len(rows) > 3)):
        page.write(random.uniform(xs[0], xs[-1] + 3 * size), random.choice(ys[:-1]) + size / 3, random.choice(WORDS))
    page.tables.append(box := Box(xs[0], ys[0], xs[-1] + 8 * size, ys[-1]))
    page.pictures += [box.padded(size)] * page.chance(0.05)
    # Ticks, rounded cells, or a watermark in outlines.
    left = random.choice((xs[-1] - size, xs[-2], xs[0]))
    every = random.choice((1, 2, len(ys)))
    page.curves += [Box(left, top, xs[-1], bottom) for top, bottom in list(pairwise(ys))[::every]] * page.chance(0.08)
    page.y = ys[-1]


def _fill(page: GeneratedPage, rows: Sequence[Sequence[str]], xs: Sequence[float], walled: bool) -> list[float]:
    """Write the rows, and return the edges between them."""
    random, size, ys = page.random, page.size, [page.y]
    bold = page.chance(0.6) or (walled and len(xs) == 3)
    pad = random.uniform(0.3, 1)
    aligns = [0, *random.choices((0, 0.5, 1), k=len(xs) - 2)]
    astray = random.choice((0, 0, 0, 0.1, 0.2))
    for number, row in enumerate(rows):
        cells = [page.wrapped(text, WIDEST_CELL * size) for text in row]
        for (left, right), align, lines in zip(pairwise(xs), aligns, cells, strict=True):
            x = left + size / 2 + align * (right - left - size) + page.chance(astray) * (1 - 2 * align) * size
            for at, line in enumerate(lines):
                page.write(x, ys[-1] + (pad / 2 + 1.15 * at) * size, line, align, bold=bold and not number)
        ys.append(ys[-1] + (pad + 1.15 * max(map(len, cells)) + 7 * (walled and page.chance(0.02))) * size)
    return ys


def _rule(
    page: GeneratedPage, style: str, rows: Sequence[Sequence[str]], xs: Sequence[float], ys: Sequence[float]
) -> None:
    horizontal = {"grid": ys, "rows": ys, "ends": [*ys[:2], ys[-1]], "frame": [*ys[:2], ys[-1]]}.get(style, [])
    for y in horizontal:
        page.horizontal(y, xs[0], xs[-1])
    for row, (top, bottom) in zip(rows, pairwise(ys), strict=True):
        # A section's heading spans its row.
        for x in xs if style == "grid" and any(row[1:]) else (xs[0], xs[-1]) * (style in ("grid", "frame")):
            page.vertical(x, top, bottom)
    shaded = range(0, len(rows), 2) if style == "shaded" else range(page.chance(0.3) and bool(horizontal))
    page.shades += (Box(xs[0], ys[row], xs[-1], ys[row + 1]) for row in shaded)
