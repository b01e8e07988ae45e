"""Whole pages: blocks of one genre, redacted in one manner or not at all, and then scanned."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import cv2
import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.masks import kernel
from unbinder.records.reading import Pixels
from unbinder_training.redactions import artwork, charts, tables, text_blocks, tiles
from unbinder_training.redactions.canvas import CHARACTERS, LABELS, Canvas, PrintedText, Withheld
from unbinder_training.redactions.redactor import MANNERS, Redactor

# fmt: off
TEXT: dict[Callable[[Canvas, Box, float], float], tuple[float, ...]] = {
    #                       letter form report advertisement
    text_blocks.paragraph: (10,    2,   5,     3),
    text_blocks.header:    (5,     1,   1,     0.2),
    text_blocks.address:   (5,     1,   0.5,   1),
    text_blocks.recipients: (0.9, 0,  0.1,   0),
    text_blocks.grid:      (0.1,   1.6, 0.5,   0.2),
    text_blocks.passage:   (1.5,   0.2, 0.5,   0),
    tables.table:          (0.4,   3,   7,     0.3),
    text_blocks.form:      (0.15,  8,   0.3,   0.3),
    text_blocks.checkboxes:   (0.3,   2,   0.7,   0.3),
}
ART: dict[Callable[[Canvas, Box], float], tuple[float, ...]] = {
    artwork.banner:        (0.8,   2.5, 2,     3),
    artwork.panel:         (0.3,   0.7, 1,     2),
    artwork.headline:      (0.8,   1,   1.5,   4),
    artwork.poster:        (0.05,  0.1, 0.2,   1.5),
    artwork.small_print:   (0.5,   0.6, 0.3,   1),
    artwork.rule:          (1.5,   1,   1,     1),
    charts.chart:          (0.1,   0,   3,     0.3),
    charts.diagram:        (0,     0.1, 1.5,   0.7),
    artwork.photograph:    (0.2,   0.1, 1,     5),
    artwork.logo:          (1,     0.5, 0.5,   2),
    artwork.handwriting:   (0.2,   0.5, 0.1,   0.3),
    artwork.stamp:         (0.15,  0.5, 0.1,   0.1),
    artwork.ornament:      (0.8,   0.7, 0.3,   2),
    tiles.caption_band:    (0.05,  0.8, 0.3,   0.1),
    tiles.ledger:          (0.03,  0.5, 0.2,   0),
    tiles.numbered_headings: (0.05, 0.3, 0.2,  0.1),
    tiles.shaded_cells:    (0.05,  0.3, 0.4,   0.1),
}
# fmt: on
GENRE_SHARES, REDACTED_SHARES = (0.44, 0.22, 0.19, 0.15), (0.85, 0.4, 0.55, 0.05)


@dataclass(frozen=True, slots=True)
class GeneratedPage:
    pixels: Pixels
    printed: list[PrintedText]
    """The text that can still be seen."""
    withheld: list[Withheld]


def generate_page(seed: int) -> GeneratedPage:
    """A letter, form, report or advertisement."""
    c = Canvas(np.random.default_rng(seed))
    genre = int(c.random.choice(len(GENRE_SHARES), p=GENRE_SHARES))
    secrecy = c.pick((0.15, 0.4, 0.7, 1)) if c.chance(REDACTED_SHARES[genre]) else 0
    _lay_out(c, genre, secrecy)
    if c.chance(0.12 + 0.12 * genre):
        artwork.scanner_marks(c)
    redactors = [Redactor(c) for _ in range(c.pick((1,) * 9 + (2,)))]
    for box in c.to_withhold:
        c.pick(redactors).withhold(box)
    page = _scanned(c)
    # A picture or a stamp may stand sideways on an upright page.
    return GeneratedPage(cv2.transpose(page.pixels), [], []) if not page.withheld and c.chance(0.1) else page


def generate_note(seed: int) -> GeneratedPage:
    """A short letter with only a box or two, in a manner that is as often rare as common."""
    random, manner = np.random.default_rng([seed, 1]), list(MANNERS)[seed % len(MANNERS)]
    c = Canvas(random, in_colour=manner == "coloured")
    _lay_out(c, 0, 0.35, length=c.between(0.2, 0.5))
    redactor = Redactor(c, manner)
    redactor.code_fills |= c.chance(0.25)
    for at in random.permutation(len(c.to_withhold))[: c.count(1, 4)]:
        redactor.withhold(c.to_withhold[at])
    return _scanned(c)


def generate_look_alike(seed: int) -> GeneratedPage:
    """A short letter with nothing withheld, and one thing on it that a note's redactions resemble."""
    c = Canvas(np.random.default_rng([seed, 2]))
    _lay_out(c, 0, 0, length=(length := c.between(0.15, 0.4)))
    top = max([length * c.box.height, *(each.box.y1 for each in c.printed)]) + c.between(1, 6) * c.size
    space = Box(0.12 * c.box.width, top, 0.88 * c.box.width, c.box.y1)
    if c.chance(0.4):
        c.pick((tiles.numbered_headings, tiles.shaded_cells) * 2 + (tiles.caption_band, tiles.ledger))(c, space)
    elif c.chance(0.25):
        c.pick((text_blocks.form, text_blocks.grid, text_blocks.checkboxes, tables.table))(c, space, 0)
    else:
        c.pick((charts.bare_bars,) * 4 + (charts.chart, artwork.banner, artwork.rule, artwork.ornament))(c, space)
    return _scanned(c)


def generate_charts(seed: int) -> GeneratedPage:
    """A page of a report, usually in colour: a few words, and a chart or two."""
    random = np.random.default_rng([seed, 5])
    c = Canvas(random, in_colour=random.random() < 0.6)
    space = c.box.padded(-0.1 * c.box.width, -c.between(0.04, 0.12) * c.box.height)
    opening = c.pick((text_blocks.paragraph, text_blocks.paragraph, tables.table))
    space = space._replace(y0=opening(c, space, 0) + c.size)
    for draw in (charts.chart, c.pick((charts.chart, artwork.page_tab, artwork.page_tab))):
        if space.height > 4 * c.size:
            space = space._replace(y0=draw(c, space) + c.between(1, 6) * c.size)
    return _scanned(c, clean_share=0.6)


def generate_faint_print(seed: int) -> GeneratedPage:
    """A letter with nothing withheld, over pale lettering: a watermark, or the back of the paper showing through."""
    c = Canvas(np.random.default_rng([seed, 4]))
    tone = c.colour(170, 235)
    for _ in range(c.count(1, 4)):
        size, font = c.size * c.between(1, 4), c.pick((c.font, c.bold))
        text = " ".join(c.pick(LABELS) for _ in range(c.count(1, 4)))
        x, y = c.between(0, 0.4) * c.box.width, c.between(0.3, 0.9) * c.box.height
        c.write(c.pick((text, text.upper())), x, y, size, font, tone)
    if c.chance(0.6):
        c.pixels, c.printed = cv2.flip(c.pixels, 1), []
    _lay_out(c, 0, 0, length=c.between(0.15, 0.7))
    return _scanned(c)


def generate_sparse_form(seed: int) -> GeneratedPage:
    """A few labelled values and a table on an almost bare page, where a column of boxes is much like a bar chart."""
    c = Canvas(np.random.default_rng([seed, 3]))
    space = Box(0.1 * c.box.width, c.between(0.04, 0.3) * c.box.height, 0.9 * c.box.width, c.box.y1)
    secrecy = float(c.chance(0.85))
    if c.chance(0.5):
        space = space._replace(y0=artwork.headline(c, space) + c.size)
    blocks = {_labelled_values: 0.7, text_blocks.checkboxes: 0.4, text_blocks.paragraph: 0.2, tables.table: 0.8}
    for block, share in blocks.items():
        if c.chance(share):
            space = space._replace(y0=block(c, space, secrecy) + c.between(1, 4) * c.size)
    redactor = Redactor(c, c.pick(("black", "black", "")))
    for box in c.to_withhold:
        redactor.withhold(box)
    return _scanned(c)


def _labelled_values(c: Canvas, space: Box, secrecy: float) -> float:
    """Draw labels with short values, widely set in two columns."""
    rows, pitch, font = c.count(2, 5), c.size * c.between(1.5, 2.8), c.pick((c.font, c.bold, c.bold))
    for y, x in product(space.y0 + pitch * np.arange(rows), (space.x0, space.cx)):
        start = c.write(c.pick(LABELS) + ":", x, y, font=font).x1 + c.between(0.4, 1) * c.size
        if c.chance(0.15):
            words = [c.write(c.pick(CHARACTERS), start, y)]
        else:
            words = text_blocks.line_of_words(c, start, y, start + c.between(4, 9) * c.size)
        if words and c.chance(0.22 * secrecy):
            c.to_withhold.append(enclose(words))
    return space.y0 + rows * pitch


def _lay_out(c: Canvas, genre: int, secrecy: float, length: float = 0) -> None:
    """Draw blocks of the genre down the page, or down the share of it that is `length`."""
    page = c.box
    left, right = (page.width * c.pick((0.01, c.between(0.05, 0.16), c.between(0.08, 0.14))) for _ in "lr")
    bottom = page.height * (length or c.pick((0.95, 0.95, 0.95, c.between(0.15, 0.7))))
    space = Box(left, page.height * c.between(0.005, 0.12), page.width - max(right, 0.07 * page.width), bottom)
    weights = np.array([shares[genre] for shares in (*TEXT.values(), *ART.values())])
    while space.height > 2 * c.size:
        columns = [space]
        if c.chance(0.1 + 0.1 * genre):
            columns = [space._replace(x1=space.cx - c.size), space._replace(x0=space.cx + c.size)]
        ends = []
        for column in columns:
            index = int(c.random.choice(len(weights), p=weights / weights.sum()))
            is_text = index < len(TEXT)
            ends.append(list(TEXT)[index](c, column, secrecy) if is_text else list(ART)[index - len(TEXT)](c, column))
        space = space._replace(y0=max(ends) + c.size * c.pick((0.3, 0.8, 1.2, c.between(1, 4))))


def _scanned(c: Canvas, clean_share: float = 0.3) -> GeneratedPage:
    """The page as the detector gets it: upright but for a small error, and enlarged again if the scan was coarse."""
    pixels, shape = c.pixels, c.pixels.shape[1::-1]
    if c.chance(clean_share):
        return GeneratedPage(pixels, c.printed, c.withheld)
    turn = cv2.getRotationMatrix2D((c.box.cx, c.box.cy), c.pick((0, 0, 0, 0.3, 0.3, 1)) * c.between(-1, 1), 1)
    if turn[0, 1]:
        pixels = cv2.warpAffine(pixels, turn, shape, borderMode=cv2.BORDER_REPLICATE)
    if not c.in_colour and c.chance(0.2):
        # A worn ribbon or a copy of a copy breaks rules and letters alike.
        wear = cv2.resize(_noise()[: shape[1] // (patch := c.count(3, 9)), : shape[0] // patch], shape)
        pixels = cv2.copyTo(cv2.dilate(pixels, kernel(3, 3)), (wear > c.count(136, 148)).view(np.uint8), pixels)
    pixels = cv2.GaussianBlur(pixels, (5, 5), c.between(0.3, 1.1))
    noise = _noise()[c.count(0, 99) :, c.count(0, 99) :][: shape[1], : shape[0]]
    if not c.in_colour and c.chance(0.5):
        pixels = cv2.addWeighted(pixels, 1, noise, (grain := c.between(0.1, 1.3)), -128 * grain)
        pixels = cv2.threshold(pixels, c.between(100, 215), 255, cv2.THRESH_BINARY)[1]
        pixels = cv2.GaussianBlur(pixels, (3, 3), c.between(0.3, 0.7))
    elif c.chance(0.7):
        noise, grain = cv2.merge([noise] * 3) if c.in_colour else noise, c.between(0, 0.45)
        black, white = c.between(0, 45), c.between(220, 255)
        pixels = cv2.addWeighted(pixels, (white - black) / 255, noise, grain, black - 128 * grain)
    factor = c.between(0.3, 0.65) if c.chance(0.35) else 1
    pixels = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    if c.chance(0.6 if factor < 1 else 0.2):
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, c.count(35, 90)))[1], -1)
    pixels = cv2.resize(pixels, shape, interpolation=cv2.INTER_CUBIC)

    def moved(box: Box) -> Box:
        x, y = turn @ (box.cx, box.cy, 1)
        return box.shifted(x - box.cx, y - box.cy)

    return GeneratedPage(
        pixels,
        [replace(each, box=moved(each.box)) for each in c.printed],
        [replace(each, box=moved(each.box)) for each in c.withheld],
    )


@cache
def _noise() -> Pixels:
    return np.random.default_rng(0).normal(128, 16, (2400, 2200)).clip(0, 255).astype(np.uint8)


GENERATORS = {
    generate_page: 0.43,
    generate_note: 0.21,
    generate_look_alike: 0.15,
    generate_sparse_form: 0.12,
    generate_charts: 0.05,
    generate_faint_print: 0.04,
}
"""Each one's share of the training pages."""
