"""Things that line up as a table does and are none: forms, lists, prose, charts and scraps of OCR."""

from dataclasses import replace
from itertools import accumulate, pairwise
from random import Random

from unbinder.geometry import Box
from unbinder.records.reading import Checkbox, Word
from unbinder_training.generated.field_labels import LONE_LABELS, WORDS, label, quantity, question, sentence
from unbinder_training.generated.tables import LEFT, RIGHT, SCRAPS, GeneratedPage, name, table


def _answer(random: Random) -> str:
    return random.choice((quantity(random), random.choice(WORDS), name(random)))


def _rows(page: GeneratedPage, count: int, pitch: float) -> list[float]:
    """The edges of the next rows on the page."""
    ys = [page.y + row * pitch * page.size for row in range(count + 1)]
    page.y = ys[-1]
    return ys


def fields(page: GeneratedPage) -> None:
    """Labels beside their answers, told by colons, by shading or by being few and short."""
    random = page.random
    sign = random.choice(("colons", "colons", "colons", "shading", "few", "few"))
    pairs = 1 if sign == "few" else random.randint(1, 3)
    inline = sign == "colons" and page.chance(0.4)
    ys = _rows(page, random.randint(2, 6) if sign == "few" else random.randint(3, 10), random.uniform(1.3, 2.2))
    xs = [LEFT + at * min(16 * page.size, 270 / pairs) for at in range(2 * pairs + 1)]
    answer = quantity if page.chance(0.5) else _answer
    for y in ys[:-1]:
        for x, after in zip(xs[::2], xs[1::2], strict=False):
            text = random.choice(LONE_LABELS) + ":" * (sign == "colons" and page.chance(0.85))
            page.write(x + 3, y + 2, text)
            page.write(x + 6 + page.width(text) if inline else after + 3, y + 2, answer(random) * page.chance(0.85))
            page.shades += [Box(x, y, after, y + ys[1] - ys[0])] * (sign == "shading")
    if sign != "colons" or page.chance(0.5):
        page.grid(random.choice((xs[:: 1 + inline], xs[:: 1 + inline], [xs[0], xs[-1]])), ys)


def boxes(page: GeneratedPage) -> None:
    """A form's boxes, each with a label over its answer."""
    random = page.random
    even = page.chance(0.4)
    scale = random.choice((0.6, 0.65, 0.7, 0.75, 0.8, 1))
    count, scale = random.randint(2, 4), min(scale, 0.8) if even else scale
    for top, bottom in pairwise(_rows(page, random.randint(2, 7), random.uniform(2.7, 3.5))):
        cuts = (
            range(LEFT, RIGHT - 60, (RIGHT - LEFT) // count)
            if even
            else random.sample(range(LEFT + 100, RIGHT - 80, 85), random.randint(0, 3))
        )
        xs = sorted({LEFT, *cuts, RIGHT})
        page.grid(xs, (top, bottom))
        for x in xs[:-1]:
            page.write(x + 3, top + 2, random.choice(LONE_LABELS), scale=scale)
            page.write(x + 6, bottom - 1.3 * page.size, _answer(random) * page.chance(0.85))


def blanks(page: GeneratedPage) -> None:
    """Labels and answers that only roughly stand under one another."""
    random, count = page.random, page.random.randint(2, 5)
    ys = _rows(page, random.randint(2, 8), random.uniform(1.3, 2.4))
    for y in ys[:-1]:
        for at in range(count):
            text = _answer(random) if at % 2 else random.choice(LONE_LABELS)
            page.write(LEFT + at * 500 / count + random.uniform(0, 35) * bool(at), y, text * page.chance(0.8))
    if page.chance(0.3):
        page.grid((LEFT - 5, RIGHT + 20), (ys[0] - 4, ys[-1]))


def checklist(page: GeneratedPage) -> None:
    """Rows of checkboxes, with or without questions."""
    random = page.random
    count = random.randint(2, 4)
    asked = random.choice(("before", "after", ""))
    pitch = random.uniform(4.5, 8) * page.size if asked else 125
    left = LEFT + 200 * (asked == "before")
    for y in _rows(page, random.randint(3, 8), random.uniform(1.4, 2))[:-1]:
        for at in range(min(count, 3) if asked else count):
            page.checkboxes.append(
                Checkbox(Box(x := left + at * pitch, y, x + page.size, y + page.size), page.chance(0.3))
            )
            page.write(x + 1.4 * page.size, y, ("Yes", "No", "N/A")[at] if asked else name(random))
        if asked:
            page.write(LEFT if asked == "before" else left + min(count, 3) * pitch, y, f"{question(random)}?")


def items(page: GeneratedPage) -> None:
    """Bulleted and numbered lists, and numbered lines."""
    random = page.random
    style = random.choice(("•", "-", "{}.", "({})", "{}", "1.{}", "[{}]"))
    lists = random.choice((1, 1, 1, 2))
    long = page.chance(0.5)
    turns = style == "{}" and page.chance(0.5)
    ys = _rows(page, random.randint(3, 12), random.uniform(1.25, 2))
    indent = random.uniform(2.5, 4) * page.size
    for number, y in enumerate(ys[:-1], 1):
        for x in (LEFT, LEFT + 260)[:lists]:
            page.write(x, y, style.format(number))
            page.write(x + indent, y, "QA"[number % 2] * turns)
            page.write(x + indent * (1 + turns), y, sentence(random)[: 70 // lists - 5] if long else label(random))
    for y in (ys[0] - 4, ys[-1]) if page.chance(0.3) else ():
        page.horizontal(y, LEFT, RIGHT)


def prose(page: GeneratedPage) -> None:
    """Prose in one column or several."""
    random, top = page.random, page.y
    count = random.choice((1, 2, 2, 3, 4))
    lines = random.randint(3, 14)
    gutter = random.uniform(1, 3) * page.size
    pitch = random.uniform(0.5 if count == 1 else 0.9, 1) * (RIGHT - LEFT) / count
    justified = page.chance(0.6)
    for at in range(count):
        page.y = page.paragraph(LEFT + at * pitch, top, pitch - gutter, lines, justified)
    if page.chance(0.2):
        page.grid((LEFT - 5, RIGHT + 5), (top - 5, page.y + 3))
    for y in (top - 5, page.y + 3) if page.chance(0.5) else ():
        page.horizontal(y, LEFT, RIGHT)


def typewriting(page: GeneratedPage) -> None:
    """Prose whose wide spaces line up by chance."""
    random, top = page.random, page.y
    for y in _rows(page, random.randint(3, 6), 1.3)[:-1]:
        words = " ".join(sentence(random) for _ in range(3)).split()[random.randrange(4) :]
        for x, word in zip(accumulate((len(word) + 1 for word in words), initial=0), words[:12], strict=False):
            box = Box(0, y, 0.6 * page.size * len(word), y + page.size).shifted(LEFT + 0.6 * page.size * x, 0)
            page.words.append(Word(word, box.padded(-random.uniform(0, 2), 0), 1.0, page.size))
    for y in (top - 4, page.y + 2):
        page.horizontal(y, LEFT, RIGHT)


def prose_beside_notes(page: GeneratedPage) -> None:
    """A column of prose with a few headings or numbers beside it."""
    random, top, lines = page.random, page.y, page.random.randint(9, 16)
    page.y = page.paragraph(LEFT, top, 260, lines)
    for row in range(start := random.randrange(3), start + random.randint(3, 6)):
        page.write(400, top + 1.25 * row * page.size, _answer(random))


def addresses(page: GeneratedPage) -> None:
    """Blocks of names side by side."""
    random, count = page.random, page.random.choice((2, 2, 2, 3))
    for y in _rows(page, random.randint(2, 6) if count == 2 else 2, 1.3)[:-1]:
        for at in range(count):
            page.write(LEFT + at * 500 / count, y, name(random))


def two_lines(page: GeneratedPage) -> None:
    """Two or three labels over their answers, or two sums under one another."""
    random = page.random
    count = random.choice((2, 2, 3))
    over = page.chance(0.6)
    for row, y in enumerate(_rows(page, 2, 1.4)[:-1]):
        for at in range(count if over else 2):
            page.write(LEFT + 130 * at, y, _answer(random) if (row if over else at) else random.choice(LONE_LABELS))


def chart(page: GeneratedPage) -> None:
    """A chart's scales and labels in a grid."""
    random, size, first = page.random, page.size, len(page.words)
    ys = _rows(page, random.randint(4, 8), random.uniform(1.5, 3))
    step = random.choice((2, 5, 10, 20, 50, 1000))
    xs = [LEFT + 60 + at * 45.0 for at in range(random.randint(4, 9))]
    scale_beside = page.chance(0.7)
    second_scale = page.chance(0.3)
    values = random.choice((0, 0.5, 1))
    for at, y in enumerate(reversed(ys)):
        text = str(step * at) if scale_beside else name(random)
        page.write(xs[0] - 5, y - size / 2, text * page.chance(0.95), align=1)
        page.write(xs[-1] + 5, y - size / 2, f"{5 * at}%" * second_scale)
        page.write(
            random.uniform(xs[0], xs[-1]),
            y - size / 2,
            str(random.randrange(99)) * (page.chance(values) > scale_beside),
        )
    turned, bars = scale_beside and page.chance(0.3), page.chance(0.3)
    for at, x in enumerate(xs[:-1]):
        text = random.choice((*WORDS[:5], "2012")) if scale_beside else str(step * at)
        page.write(x + 22, ys[-1] + size, text, align=0.5)
        if turned:
            page.words[-1] = replace(page.words[-1], box=Box(x + 17, ys[-1] + size, x + 17 + size, ys[-1] + 4 * size))
        top = random.choice(ys[:-1])
        page.write(x + 22, top + 2, str(random.randrange(200)) * (page.chance(values) and scale_beside), align=0.5)
        page.curves += [Box(x + 8, top, x + 36, ys[-1])] * bars
    page.grid(
        random.choice((xs, [xs[0], xs[-1]], [xs[0] - 50, xs[-1] + 40])), random.choice((ys, [ys[0] - size, ys[-1]]))
    )
    if page.chance(0.4):
        _picture(page, first, Box(LEFT - 20, ys[0] - 20, xs[-1] + 50, ys[-1] + 40))
    page.y += 4 * size


def _picture(page: GeneratedPage, first: int, box: Box) -> None:
    """Turn what was drawn from the `first` word on into an image, of which OCR reads some words and no curves."""
    random = page.random
    read = (word for word in page.words[first:] if page.chance(0.7))
    page.words[first:] = [replace(word, confidence=random.uniform(0.55, 0.99)) for word in read]
    page.pictures, page.curves = [box], []


def line_chart(page: GeneratedPage) -> None:
    """Several series, with a number at each point."""
    random, series, first = page.random, page.random.randint(3, 6), len(page.words)
    ys = _rows(page, 2 * series, 1.4)
    xs = [LEFT + 40 + 70 * at for at in range(random.randint(3, 6))]
    for at, y in enumerate(reversed(ys[::2])):
        page.write(LEFT + 20, y, str(20 * at), align=1)
    for row in range(0, 2 * series, 2):
        for x in xs:
            page.write(x, ys[row + page.chance(0.3)], f"{random.uniform(1, 99):.1f}" * page.chance(0.8))
        page.curves.append(Box(xs[0], ys[row], xs[-1], ys[row + 1]))
    page.grid((LEFT - 10, xs[-1] + 40), (ys[0] - 5, ys[-1] + 15))
    if page.chance(0.3):
        _picture(page, first, Box(LEFT - 20, ys[0] - 20, xs[-1] + 50, ys[-1] + 20))
    page.y += 20


def pie_chart(page: GeneratedPage) -> None:
    """A framed image of shares around a circle, with a legend."""
    random, first = page.random, len(page.words)
    ys = _rows(page, random.randint(3, 6), random.uniform(1.5, 3))
    for y in ys[:-1]:
        page.write(LEFT + random.choice((20, 90, 160)), y + 3, f"{random.uniform(1, 60):.1f}%")
        page.write(LEFT + 240, y + 3, name(random) * page.chance(0.8))
    page.grid((LEFT, LEFT + 380), (ys[0], ys[-1]))
    _picture(page, first, Box(LEFT, ys[0], LEFT + 380, ys[-1]))


def plan(page: GeneratedPage) -> None:
    """A diagram or a chart without scales: a few labels among curves, in a grid or a frame."""
    random = page.random
    ys = _rows(page, random.randint(4, 9), random.uniform(2, 3))
    xs = list(range(LEFT, RIGHT, random.randint(80, 130)))
    hollow = page.chance(0.4)
    for y in (ys[0], ys[-3], ys[-2]) if hollow else ys[:-1]:
        for x in xs[:-1]:
            page.write(x + 4, y + 3, _answer(random) * page.chance(0.9 if hollow else 0.4))
            page.curves += [Box(x, y, x + 70, y + ys[1] - ys[0])] * page.chance(0.7)
    page.grid(random.choice((xs, [xs[0], xs[-1]])), (ys[0], ys[-1]) if hollow else ys)


def scraps(page: GeneratedPage) -> None:
    """What OCR makes of a picture, of handwriting or of a dirty page."""
    random, first = page.random, len(page.words)
    ys = _rows(page, random.randint(3, 9), random.uniform(1.3, 2.5))
    xs = list(range(LEFT, 450, random.randint(40, 110)))
    junk = random.uniform(0.4, 1)
    for y in ys[:-1]:
        for x in xs[:-1]:
            text = random.choice(SCRAPS) if page.chance(junk) else _answer(random)[:8]
            page.write(x + random.uniform(3, 9), y + 2, text * page.chance(0.6))
    page.words[first:] = [replace(word, confidence=random.uniform(0.1, 0.95)) for word in page.words[first:]]
    page.pictures += [Box(xs[0] - 9, ys[0] - 9, xs[-1] + 9, ys[-1] + 9)] * page.chance(0.5)
    if page.chance(0.4):
        page.grid(xs, ys)


LOOK_ALIKES = (
    *(fields, fields, fields, boxes, blanks, checklist, items),
    *(prose, prose, typewriting, prose_beside_notes, addresses, two_lines),
    *(chart, chart, chart, line_chart, pie_chart, plan, scraps),
)


def generate_page(random: Random) -> GeneratedPage:
    """A page with one table or one look-alike, perhaps between paragraphs."""
    page = GeneratedPage(random, random.uniform(7.5, 11), random.uniform(40, 200))
    if page.chance(0.3):
        page.y = page.paragraph(LEFT, page.y, RIGHT - LEFT, random.randint(1, 4)) + 2.5 * page.size
    (table if page.chance(0.55) else random.choice(LOOK_ALIKES))(page)
    if page.chance(0.3):
        page.paragraph(LEFT, page.y + 2.5 * page.size, RIGHT - LEFT, random.randint(1, 4))
    return page
