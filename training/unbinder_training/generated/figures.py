"""Random charts, photographs, drawings and tables, to train and test the figure classifier."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from unbinder.geometry import Box
from unbinder.layout.figures.classifier import FigureKind
from unbinder.records.reading import PageImage, Word

TEXT_HEIGHT = 16
"""In pixels, which are also the page's units here."""
MARGIN = 60
SMALL_WIDTH = 220
"""Narrower figures are signatures, emblems and portraits, and have no labels."""
FONT = cv2.FONT_HERSHEY_SIMPLEX
LABELS = ("North", "Total", "2019", "Unit", "Intake", "Review", "41.5", "Closed", "Q3", "Other")


@dataclass(frozen=True, slots=True)
class GeneratedFigure:
    image: PageImage
    words: tuple[Word, ...]
    box: Box


class _Panel:
    """A figure being drawn, in coordinates from 0 to 1."""

    def __init__(self, random: Generator, small: bool) -> None:
        self.random = random
        width = int(random.integers(70, SMALL_WIDTH) if small else random.integers(SMALL_WIDTH, 560))
        self.size = np.array((width, int(width * random.uniform(0.5, 1.1))))
        self.pixels = np.full(self.size[::-1] + 2 * MARGIN, 255, np.uint8)
        self.words: list[Word] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def tone(self) -> int:
        return int(self.random.integers(0, 200))

    def _at(self, points: ArrayLike) -> np.ndarray:
        return (np.asarray(points) * self.size + MARGIN).astype(np.int32)

    def path(self, points: ArrayLike, tone: int = 0, width: int = 1, closed: bool = False) -> None:
        cv2.polylines(self.pixels, [self._at(points)], closed, tone, width, cv2.LINE_AA)

    def shape(self, points: ArrayLike, fill: int | None, outlined: bool = True) -> None:
        if fill is not None:
            cv2.fillPoly(self.pixels, [self._at(points)], fill, cv2.LINE_AA)
        if outlined or fill is None:
            self.path(points, closed=True)

    def rectangle(self, x0: float, y0: float, x1: float, y1: float, fill: int | None, outlined: bool = True) -> None:
        self.shape([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], fill, outlined)

    def label(self, x: float, y: float, text: str = "", legible: float = 0.8) -> None:
        """Centred text, which OCR is taken to read with the probability `legible`."""
        text = text or str(self.random.choice(LABELS))
        (width, height), _ = cv2.getTextSize(text, FONT, 0.42, 1)
        left, bottom = (self._at((x, y)) + np.array((-width // 2, height // 2))).tolist()
        cv2.putText(self.pixels, text, (left, bottom), FONT, 0.42, 0, 1, cv2.LINE_AA)
        if self.chance(legible):
            self.words.append(Word(text, Box(left, bottom - height - 1, left + width, bottom + 2)))


def _arc(x: float, y: float, rx: ArrayLike, ry: ArrayLike, start: float = 0, end: float = 1) -> np.ndarray:
    angles = 2 * np.pi * np.linspace(start, end, 48)
    return np.column_stack((x + np.multiply(rx, np.cos(angles)), y + np.multiply(ry, np.sin(angles))))


def _chart(panel: _Panel) -> None:
    (_pie if panel.chance(0.25) else _plot)(panel)
    for row in range(panel.random.integers(2, 5) if panel.chance(0.4) else 0):
        panel.rectangle(0.86, 0.09 + 0.08 * row, 0.88, 0.12 + 0.08 * row, panel.tone())
        panel.label(0.96, 0.1 + 0.08 * row)
    if panel.chance(0.3):
        # Hatched or dithered fills.
        grain = panel.random.integers(0, 90, panel.pixels.shape, np.uint8)
        panel.pixels = np.where((panel.pixels > 30) & (panel.pixels < 200), cv2.add(panel.pixels, grain), panel.pixels)


def _pie(panel: _Panel) -> None:
    cuts = [0, *np.sort(panel.random.random(panel.random.integers(2, 8))), 1]
    rx, ry = (0.4 * panel.size.min() / panel.size * (1, panel.random.choice([1, 0.6]))).tolist()
    for start, end in pairwise(cuts):
        panel.shape(np.vstack(([(0.5, 0.5)], _arc(0.5, 0.5, rx, ry, start, end))), panel.tone())
        panel.label(*_arc(0.5, 0.5, 1.35 * rx, 1.2 * ry, start, end)[24])


def _plot(panel: _Panel) -> None:
    random = panel.random
    style = random.choice(["bars", "stacks", "rows", "lines", "lines", "scatter"])
    count = int(random.integers(3, 14))
    if panel.chance(0.15):
        panel.rectangle(0, 0, 1, 1, int(random.integers(190, 240)))
    ticks = np.linspace(0, 1, int(random.integers(4, 9)))
    gridded = panel.chance(0.5)
    for tick in ticks:
        panel.path([(-0.015, tick), (1 if gridded else 0, tick)], panel.tone())
        panel.label(-0.06, tick, str(round(100 - 100 * tick)))
    edges = np.linspace(0.02, 0.98, count + 1)
    for start, end in list(pairwise(edges))[:: 1 + count // 7]:
        panel.label((start + end) / 2, 1.07)
    tones = [panel.tone() for _ in range(3)]
    outlined = panel.chance(0.5)
    width = random.uniform(0.4, 0.9)
    valued, dotted = panel.chance(0.3), style == "scatter" or panel.chance(0.4)
    if style in ("bars", "stacks", "rows"):
        for start, end in pairwise(edges):
            far = start + (end - start) * width
            for tone, length in zip(
                tones[: 3 if style == "stacks" else 1], np.sort(random.random(3))[::-1], strict=False
            ):
                x0, y0, x1, y1 = (0, start, length, far) if style == "rows" else (start, 1 - length, far, 1)
                panel.rectangle(x0, y0, x1, y1, tone, outlined)
                if valued:
                    panel.label((x0 + x1) / 2, (y0 + y1) / 2, "41.5")
    for tone in tones[: random.integers(1, 4)] if style in ("lines", "scatter") else ():
        _series(panel, tone, style == "lines", dotted)
    panel.path([(0, 0 if panel.chance(0.85) else 1), (0, 1), (1, 1)])
    if panel.chance(0.3):
        panel.rectangle(0, 0, 1, 1, None)


def _series(panel: _Panel, tone: int, joined: bool, dotted: bool) -> None:
    random = panel.random
    x = np.linspace(0, 1, int(random.integers(6, 80)))
    y = np.cumsum(random.normal(size=len(x)))
    points = np.column_stack((x, 0.1 + random.uniform(0.3, 0.8) * (y - y.min()) / np.ptp(y)))
    if joined:
        panel.path(points, tone, int(random.integers(1, 4)))
    for point in points if dotted else ():
        panel.shape(_arc(point[0], point[1], 0.008, 0.012), tone)


def _photo(panel: _Panel) -> None:
    random = panel.random
    width, height = panel.size.tolist()
    # Noise whose strength falls with its frequency has the statistics of a natural scene.
    roughness = random.uniform(0.45, 0.8)
    octaves = (cv2.resize(random.normal(size=(2**n, 2**n)), (width, height)) * roughness**n for n in range(1, 8))
    scene = np.sum(list(octaves), axis=0)
    tones = random.uniform(40, 170) + random.uniform(25, 70) * (scene - scene.mean()) / scene.std()
    if panel.chance(0.35):
        # A specimen or a portrait against a plain ground.
        ground = np.zeros((height, width), np.uint8)
        cv2.ellipse(ground, ((width / 2, height / 2), (width * random.uniform(0.6, 1), height), 0), 1, cv2.FILLED)
        tones[ground == 0] = random.choice([5, 255])
    if panel.chance(0.3):
        tones[:, width // 2 - 4 : width // 2 + 4] = tones[height // 2 - 4 : height // 2 + 4] = 255
    if panel.chance(0.2):
        tones = np.where(tones > random.uniform(0, 255, tones.shape), 255, 0)
    panel.pixels[MARGIN:-MARGIN, MARGIN:-MARGIN] = tones.clip(0, 255)


def _drawing(panel: _Panel) -> None:
    random = panel.random
    styles = ["signature", "emblem", "shapes"] if panel.size[0] < SMALL_WIDTH else ["flow", "map", "shapes"]
    style = random.choice(styles)
    if style == "signature":
        t = np.linspace(0, 1, 300)
        loops = sum(np.sin(t * random.uniform(15, 60) + random.uniform(0, 6)) for _ in range(3)) / 6
        panel.path(np.column_stack((t + 0.06 * np.roll(loops, 7), 0.5 + loops)), 0, int(random.integers(1, 4)))
    elif style == "emblem":
        for radius in np.sort(random.uniform(0.15, 0.5, 3))[::-1]:
            panel.shape(_arc(0.5, 0.5, radius, radius), int(random.choice([255, panel.tone()])))
        panel.shape(random.uniform(0.2, 0.8, (7, 2)), panel.tone())
    elif style == "flow":
        nodes = [(x, y) for x in (0.12, 0.5, 0.88) for y in (0.1, 0.37, 0.63, 0.9) if panel.chance(0.6)]
        fill = int(random.choice([255, 255, 210]))
        panel.path(random.permutation([(0.5, 0.1), (0.12, 0.9), *nodes])[:7])
        for x, y in nodes:
            panel.rectangle(x - 0.12, y - 0.07, x + 0.12, y + 0.07, fill)
            panel.label(x, y)
    else:
        for _ in range(random.integers(3, 12)):
            x, y = random.uniform(0.2, 0.8, 2)
            radius = random.uniform(0.05, 0.2) * (1 + np.cumsum(random.normal(0, 0.06, 48)))
            outline = _arc(x, y, radius, radius) if style == "map" else random.normal((x, y), 0.1, (4, 2))
            panel.shape(outline, panel.tone() if panel.chance(0.5) else None)
            if panel.size[0] >= SMALL_WIDTH and panel.chance(0.5):
                panel.label(x, y)


def _table(panel: _Panel) -> None:
    random = panel.random
    xs = np.linspace(0, 1, max(3, int(panel.size[0] / random.uniform(55, 110))))
    ys = np.linspace(0, 1, max(4, int(panel.size[1] / random.uniform(18, 34))))
    if panel.chance(0.4):
        panel.rectangle(0, 0, 1, ys[1], panel.tone())
    for y in ys if panel.chance(0.7) else ys[[0, 1, -1]]:
        panel.path([(0, y), (1, y)])
    for x in xs if panel.chance(0.7) else ():
        panel.path([(x, 0), (x, 1)])
    filled, legible = random.uniform(0.5, 1), random.uniform(0.6, 1)
    for top, bottom in pairwise(ys):
        for left, right in pairwise(xs):
            if panel.chance(filled):
                panel.label((left + right) / 2, (top + bottom) / 2, legible=legible)


DRAW: dict[FigureKind, Callable[[_Panel], None]] = {
    "chart": _chart,
    "photo": _photo,
    "drawing": _drawing,
    "table": _table,
}


def generate_figure(kind: FigureKind, random: Generator) -> GeneratedFigure:
    """A figure of one or two panels on white paper, perhaps framed, as sharp as print or as blurred as a poor scan."""
    small = kind in ("photo", "drawing") and random.random() < 0.4
    panels = [_Panel(random, small) for _ in range(1 if small or random.random() < 0.7 else 2)]
    tallest = max(len(panel.pixels) for panel in panels)
    pixels = np.empty((tallest, 0), np.uint8)
    words: list[Word] = []
    for panel in panels:
        if kind in ("chart", "drawing") and panel.chance(0.2):
            panel.pixels[10:-10, 10:-10] = random.integers(215, 245)
        DRAW[kind](panel)
        if not small and panel.chance(0.3):
            margin = random.uniform(0.7, 0.95) * MARGIN / panel.size
            panel.rectangle(-margin[0], -margin[1], 1 + margin[0], 1 + margin[1], None)
        words += [replace(word, box=word.box.shifted(pixels.shape[1], 0)) for word in panel.words]
        padded = np.pad(panel.pixels, ((0, tallest - len(panel.pixels)), (0, 0)), constant_values=255)
        pixels = np.hstack((pixels, padded))
    pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.3, 1.0))
    x, y, width, height = cv2.boundingRect((pixels < 240).astype(np.uint8))
    return GeneratedFigure(PageImage(pixels, 1.0), tuple(words), Box(x, y, x + width, y + height))
