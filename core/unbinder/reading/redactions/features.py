"""What the classifier sees of each candidate: its inside, its surroundings, and the boxes that are like it.

Lengths are in letter heights. No feature says what makes a redaction; that is learned.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, log1p, sqrt
from typing import Literal, get_args

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.candidates import CONTAINED, Candidate, edges_of, shares_inside
from unbinder.reading.redactions.masks import crop
from unbinder.reading.redactions.measured_page import Floats, MeasuredPage
from unbinder.reading.redactions.shapes import Origin
from unbinder.reading.redactions.surroundings import (
    SummedArea,
    letter_counts,
    nearby_letters,
    nearby_lines,
    nearby_paint,
)
from unbinder.records.reading import Pixels

Flags = NDArray[np.bool_]
TextKind = Literal["not read", "code", "possible code", "key", "scrap", "text"]
"""What OCR made of the print in a box."""

MARK_CONTRAST = 30
SAME_TONE = 14
MOST_SAMPLES = 40_000
UNMARKED = 0.1
"""A box is empty if its first feature, the root of the share of it that is marked, is less."""
INSET, ALIGNED, TOUCHING, CLOSE = 0.18, 0.2, 0.6, 5
WORD_BEFORE, WORD_AFTER, PHRASE_AFTER = 2.2, 1.8, 7
CELL_ROOM = 1.1, 2.5
"""How many times as tall as a box its cell is."""

_TWO_ROWS = np.ones((2, 1), np.uint8)


@dataclass(frozen=True, slots=True)
class CandidateFeatures:
    rows: Floats
    """One for each candidate."""
    alike: Flags
    """Which other candidates, by column, have the same paint."""
    paints: list[Pixels]
    flat: Flags
    """Which are areas of one tone."""

    def with_text_kinds(self, kinds: Sequence[TextKind]) -> Floats:
        """The features, then what was read in each box and in those like it."""
        read = (np.array(kinds)[:, None] == get_args(TextKind)[1:]).astype(np.float32)
        return np.hstack([self.rows, read, np.log1p(self.alike @ read)])

    def unread(self) -> Floats:
        """The features before any box is read."""
        return self.with_text_kinds(["not read"] * len(self.rows))


def describe_candidates(page: MeasuredPage, candidates: Sequence[Candidate]) -> CandidateFeatures:
    """The features of one candidate or more."""
    edges = edges_of(candidates)
    paints = [page.paint(candidate.box) for candidate in candidates]
    inside = np.array([_inside(page, each.box, paint) for each, paint in zip(candidates, paints, strict=True)])
    origins = np.array([candidate.shape.origin for candidate in candidates])
    outlined = np.array([candidate.shape.is_outline for candidate in candidates])
    tones = np.array([int(paint.min()) for paint in paints])
    alike = (abs(tones - tones[:, None]) <= SAME_TONE) & (outlined == outlined[:, None])
    np.fill_diagonal(alike, False)
    paint, lines = nearby_paint(page, edges), nearby_lines(page, edges)
    letters = letter_counts(page)
    columns = [
        inside,
        origins[:, None] == get_args(Origin),
        np.array([_shape(candidate) for candidate in candidates]),
        *_size_and_place(page, edges),
        *paint,
        *lines,
        *nearby_letters(page, edges, letters),
        *_relations(edges, page.letter, alike),
        *_contents_of_alike(edges, page.letter, alike, letters, empty=inside[:, 0] < UNMARKED),
    ]
    return CandidateFeatures(np.column_stack(columns).astype(np.float32), alike, paints, flat=origins == "fill")


def _shape(candidate: Candidate) -> list[float]:
    """How the candidate stands to the area that it is a part of."""
    shape, whole = candidate.shape, enclose(candidate.shape.boxes)
    share = min(1.0, sum(box.area for box in shape.boxes) / whole.area)
    return [shape.solidity, shape.solidity**8, log(len(shape.boxes)), share, candidate.box.height / whole.height]


def _inside(page: MeasuredPage, box: Box, paint: Pixels) -> list[float]:
    """The paint, and the marks on it. The first is how much is marked."""
    channels = paint.tolist()
    tone, paper = min(channels), max(page.paper, 1)
    inset = min(max(2, INSET * page.letter), min(box.width, box.height) / 2 - 1.5)
    step = int((box.area / MOST_SAMPLES) ** 0.5) + 1
    part = np.ascontiguousarray(crop(page.tones, box.padded(-inset))[::step, ::step])
    lighter, darker = part > min(tone + MARK_CONTRAST, 255), part < max(tone - MARK_CONTRAST, 0)
    marks = lighter | darker
    counts = [np.count_nonzero(each) for each in (marks, lighter, darker, part > page.paper - MARK_CONTRAST)]
    changes = [cv2.norm(part[:, 1:], part[:, :-1], cv2.NORM_L1), cv2.norm(part[1:], part[:-1], cv2.NORM_L1)]
    mean, deviation = (value.item() for value in cv2.meanStdDev(part))
    # Lines of print leave bare rows between them, and letters leave bare columns, as no pattern does.
    rows, columns = cv2.reduce(part, 1, cv2.REDUCE_AVG), cv2.reduce(part, 0, cv2.REDUCE_AVG)
    coarse = cv2.resize(part, (8, 3), interpolation=cv2.INTER_AREA)
    spreads = [deviation, *(cv2.meanStdDev(each)[1].item() for each in (coarse, rows, columns))]
    return [
        *(sqrt(count / part.size) for count in counts),
        *(sqrt(change / 255 / part.size) for change in changes),
        tone / paper,
        mean / paper,
        (max(channels) - tone) / 255,
        *(sqrt(spread / 255) for spread in spreads),
        *_extent_of_marks(marks, page.letter / step),
    ]


def _extent_of_marks(marks: Flags, letter: float) -> list[float]:
    """How large the marks in a box are together, where they lie, and how many rows, columns and corners they touch."""
    height, width = marks.shape
    x, y, across, down = cv2.boundingRect(cv2.erode(marks.view(np.uint8), _TWO_ROWS))
    corners = marks[:: max(1, height - 1), :: max(1, width - 1)]
    return [
        *(log1p(across / letter), log1p(down / letter)),
        *(across / width, down / height),
        *((x + across / 2) / width, (y + down / 2) / height, log1p(x / letter)),
        *(np.count_nonzero(each) / each.size for each in (marks.any(axis=0), marks.any(axis=1), corners)),
    ]


def _size_and_place(page: MeasuredPage, edges: Floats) -> list[Floats]:
    x0, y0, x1, y1 = edges.T
    width, height, letter = x1 - x0, y1 - y0, page.letter
    to_page_edges = np.minimum(x0, page.box.x1 - x1), np.minimum(y0, page.box.y1 - y1)
    return [
        *(np.log(width / letter), np.log(height / letter), np.log(width / height)),
        *(np.minimum(height / letter, 4), width / page.box.width, height / page.box.height),
        *(np.minimum(gap / letter, 6) for gap in to_page_edges),
    ]


def _relations(edges: Floats, letter: float, alike: Flags) -> list[Floats]:
    """How many other candidates, and how many with the same paint, stand in each relation to this one."""
    x0, y0, x1, y1 = edges.T
    left, top, right, bottom, wide, high = (_equal(each, letter) for each in (x0, y0, x1, y1, x1 - x0, y1 - y0))
    across = np.maximum(x0, x0[:, None]) - np.minimum(x1, x1[:, None])
    down = np.maximum(y0, y0[:, None]) - np.minimum(y1, y1[:, None])
    gaps = np.maximum(across, down)
    touching, close = gaps < TOUCHING * letter, gaps < CLOSE * letter
    column, row = left & right, top & bottom
    inside = shares_inside(edges, edges) > CONTAINED
    others = ~np.eye(len(edges), dtype=bool)
    with_any = [others, touching, close, touching & column, touching & row, column, row, inside, inside.T]
    with_alike = [column, row, wide & high, left & high & ~wide, bottom & wide & ~high, high & ~wide, touching & column]
    room = (y1 - y0) / (y1 - y0)[:, None]
    in_cell = inside & (room > CELL_ROOM[0]) & (room < CELL_ROOM[1])
    with_any.append(in_cell)
    with_alike += [left & high & in_cell.any(axis=1), row & ~wide]
    return [_counted(each & others) for each in with_any] + [_counted(each & alike) for each in with_alike]


def _contents_of_alike(edges: Floats, letter: float, alike: Flags, letters: SummedArea, empty: Flags) -> list[Floats]:
    """How many candidates with the same paint are empty, are marked, and stand empty in a sentence."""
    x0, y0, x1, y1 = edges.T
    left, top, right, bottom = (_equal(edge, letter) for edge in edges.T)
    windows = [(x1, y0, x1 + reach * letter, y1) for reach in (WORD_AFTER, PHRASE_AFTER)]
    before, just_after, after = letters.sums([(x0 - WORD_BEFORE * letter, y0, x0, y1), *windows])
    followed = empty & (just_after > 0) & (after > 2)
    in_line = (left & right) | (top & bottom)
    return [_counted(each & alike) for each in (empty, ~empty, followed, followed & (before > 0), ~empty & in_line)]


def _equal(lengths: Floats, letter: float) -> Flags:
    return abs(lengths - lengths[:, None]) <= max(2, ALIGNED * letter)


def _counted(pairs: Flags) -> Floats:
    return np.log1p(pairs.sum(axis=1), dtype=np.float32)
