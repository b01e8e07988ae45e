"""Readings for layout tests, set word by word in a fixed-pitch font with no PDF behind them."""

from dataclasses import replace
from itertools import cycle, islice

from unbinder.config.layout import LayoutSettings
from unbinder.geometry import Box, Frame
from unbinder.layout.page import find_layout
from unbinder.records.reading import REDACTED, Reading, Word

SIZE = 10
PITCH = 12
SENTENCE = "the clerk read out every entry in a register while we took notes on it"


def line(text, x, y, size=SIZE, bold=False):
    words = []
    for word in text.split():
        words.append(Word(word, Box(x, y, x + len(word) * size / 2, y + size), size=size, bold=bold))
        x += (len(word) + 0.6) * size / 2
    return words


def lines(texts, x, y, pitch=PITCH, **font):
    return [word for row, text in enumerate(texts) for word in line(text, x, y + row * pitch, **font)]


def prose(tag, x, y, width, count, pitch=PITCH):
    """Ragged lines that each open with the tag and the line's number, so that their order can be read back."""
    words = []
    for row in range(count):
        text = " ".join([f"{tag}{row}", *islice(cycle(SENTENCE.split()), 5 * row, 5 * row + 40)])
        words += [word for word in line(text, x, y + row * pitch) if word.box.x1 <= x + width]
    return words


def tags(tag, count):
    return [f"{tag}{row}" for row in range(count)]


def redaction(x0, y0, x1, y1):
    return Word(REDACTED, Box(x0, y0, x1, y1))


def page(words, **more):
    return Reading("ok", Frame(612, 792), tuple(words), source="hocr", **more)


def moved(reading, factor, dx, dy):
    words = (replace(w, box=w.box.scaled(factor).shifted(dx, dy), size=w.size * factor) for w in reading.words)
    return replace(reading, words=tuple(words))


def laid_out(words, **more):
    return find_layout(page(words, **more), lambda: None, LayoutSettings())


def openings(layout):
    return [line.text.split()[0] for line in layout.lines]
