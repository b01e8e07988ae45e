"""Cutting a page into the units that get a tag: lines, segments or words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Literal

from unbinder.geometry import Box, enclose
from unbinder.records.documents import ParsedPage
from unbinder.records.reading import Word

Level = Literal["source-lines", "lines", "segments", "words"]
"""`source-lines` are the PDF's or OCR engine's own, in its order. `lines` are the layout's, in reading order."""

SEGMENT_GAP_IN_TEXT_HEIGHTS = 2.0
BAND_IN_TEXT_HEIGHTS = 0.6
PAGES_PER_CHAIN = 8


@dataclass(frozen=True, slots=True)
class Span:
    """Words that stand side by side."""

    words: tuple[int, ...]
    box: Box
    text: str


@dataclass(frozen=True, slots=True)
class CutPage:
    """A page, cut into the units that get a tag."""

    words: tuple[Word, ...]
    box: Box
    text_height: float
    level: Level
    spans: tuple[Span, ...]
    """The page's lines or segments, in order."""
    units: tuple[Span, ...]
    """The spans themselves, or their words one by one."""
    span_of: tuple[int, ...]
    """The span that each unit is in."""

    def starts_span(self, unit: int) -> bool:
        return unit == 0 or self.span_of[unit] != self.span_of[unit - 1]


def runs_across_pages(level: Level) -> bool:
    return level in ("source-lines", "lines")


def span_of_words(words: Sequence[Word], indexes: Iterable[int]) -> Span:
    indexes = tuple(indexes)
    return Span(indexes, enclose(words[i].box for i in indexes), " ".join(words[i].text for i in indexes))


def _median_height(words: Sequence[Word]) -> float:
    return median([word.box.height for word in words if word.box.height > 0] or [1.0])


def cut_page(page: ParsedPage, level: Level) -> CutPage:
    """The page cut into spans and units at a level."""
    words = page.reading.words
    height = _median_height(words)
    if level == "lines":
        spans = [span_of_words(words, line.words) for line in page.layout.lines if line.words]
    elif level == "source-lines":
        spans = [span_of_words(words, line) for line in _source_lines(page)]
    else:
        segments = (segment for line in _source_lines(page) for segment in _segments(words, line, height))
        spans = _in_bands([span_of_words(words, segment) for segment in segments], height)
    if level == "words":
        units = [span_of_words(words, [index]) for span in spans for index in span.words]
        span_of = [number for number, span in enumerate(spans) for _ in span.words]
    else:
        units, span_of = spans, list(range(len(spans)))
    return CutPage(words, page.reading.frame.upright, height, level, tuple(spans), tuple(units), tuple(span_of))


def _source_lines(page: ParsedPage) -> list[list[int]]:
    """The words of each of the source's lines. One in none, such as a redaction, joins its neighbours in the layout."""
    words = page.reading.words
    adopted: dict[int, tuple[str, int]] = {}
    for number, line in enumerate(page.layout.lines):
        home = next((("source", words[i].line) for i in line.words if words[i].line >= 0), ("layout", number))
        adopted.update(dict.fromkeys(line.words, home))
    lines = defaultdict(list)
    for index, word in enumerate(words):
        lines[("source", word.line) if word.line >= 0 else adopted.get(index, ("alone", index))].append(index)
    return [
        line if all(words[i].line >= 0 for i in line) else sorted(line, key=lambda i: words[i].box.x0)
        for line in lines.values()
    ]


def _segments(words: Sequence[Word], line: Sequence[int], height: float) -> list[list[int]]:
    """A line's words, cut at wide gaps, since OCR engines differ on whether a line crosses one."""
    widest = SEGMENT_GAP_IN_TEXT_HEIGHTS * max(height, median(words[i].box.height for i in line))
    segments = [[line[0]]]
    for before, index in pairwise(line):
        if -words[before].box.x_overlap(words[index].box) > widest:
            segments.append([])
        segments[-1].append(index)
    return segments


def _in_bands(spans: Sequence[Span], height: float) -> list[Span]:
    """The spans row by row, which keeps a key beside its value where reading order would go down a column."""
    bands: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: (span.box.cy, span.box.x0)):
        band = bands[-1] if bands else []
        alongside = band and span.box.cy - median(other.box.cy for other in band) <= BAND_IN_TEXT_HEIGHTS * height
        if alongside and all(span.box.x_overlap(other.box) < height for other in band):
            band.append(span)
        else:
            bands.append([span])
    return [span for band in bands for span in sorted(band, key=lambda span: span.box.x0)]
