"""What the classifier sees of each candidate: its inside, its surroundings, and the boxes that are like it.

Lengths are in letter heights. No feature says what makes a redaction; that is learned.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, get_args

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.candidates import Candidate, edges_of, shares_inside
from unbinder.reading.redactions.shapes import Origin
from unbinder.reading.redactions.survey import Survey, crop
from unbinder.records.reading import Pixels

Table = NDArray[np.float32]
Legend = Literal["not read", "code", "possible code", "key", "scrap", "text"]
"""What OCR made of the print in a box."""

SIDEWAYS, UPWARD = (0.2, 0.7, 1.6, 5, 16), (0.2, 0.7, 2.2, 6)
"""The distances that bound the strips around a box."""
MARGIN_SHARE = 0.11
MARK_CONTRAST = 30
SAME_TONE = 14
MOST_SAMPLES = 40_000


@dataclass(frozen=True, slots=True)
class Appearance:
    features: Table
    """One row for each candidate."""
    alike: NDArray[np.bool_]
    """Which other candidates, by column, have the same paint."""
    paints: list[Pixels]
    flat: NDArray[np.bool_]
    """Which are areas of one tone."""

    def with_legends(self, legends: Sequence[Legend]) -> Table:
        """The features, then what was read in each box and in those like it."""
        own = (np.array(legends)[:, None] == get_args(Legend)[1:]).astype(np.float32)
        return np.hstack([self.features, own, np.log1p(self.alike @ own)])


def measure(survey: Survey, candidates: Sequence[Candidate]) -> Appearance:
    edges, paints = edges_of(candidates), [survey.paint(candidate.box) for candidate in candidates]
    inside = np.array([_inside(survey, c.box, paint) for c, paint in zip(candidates, paints, strict=True)], np.float32)
    origins = np.array([candidate.shape.origin for candidate in candidates])[:, None] == get_args(Origin)
    shapes = np.array(list(map(_shape, candidates)))
    tones, outlined = np.array([int(paint.min()) for paint in paints]), origins[:, 2:].any(axis=1)
    alike = (abs(tones - tones[:, None]) <= SAME_TONE) & (outlined == outlined[:, None])
    np.fill_diagonal(alike, False)
    sums = _Sums(survey)
    columns = [
        *_size_and_place(survey, edges),
        *_surroundings(sums, edges, survey.letter),
        *_lines(sums, edges, survey.letter),
        *_company(sums, edges, survey.letter, alike, empty=inside[:, 0] < 0.1),
    ]
    return Appearance(
        np.column_stack([inside, origins, shapes, *columns]).astype(np.float32), alike, paints, origins[:, 0]
    )


def _shape(candidate: Candidate) -> list[float]:
    """How the candidate stands to the area that it is a part of."""
    shape, whole = candidate.shape, enclose(candidate.shape.boxes)
    share = min(1.0, sum(box.area for box in shape.boxes) / whole.area)
    return [shape.solidity, shape.solidity**8, np.log(len(shape.boxes)), share, candidate.box.height / whole.height]


def _inside(survey: Survey, box: Box, paint: Pixels) -> list[float]:
    """The paint, and the marks on it. The first is how much is marked."""
    letter, tone = survey.letter, int(paint.min())
    inset = min(max(2, 0.18 * letter), min(box.width, box.height) / 2 - 1.5)
    step = int((box.area / MOST_SAMPLES) ** 0.5) + 1
    part = np.ascontiguousarray(crop(survey.tones, box.padded(-inset))[::step, ::step])
    height, width = part.shape
    lighter, darker = part > min(tone + MARK_CONTRAST, 255), part < max(tone - MARK_CONTRAST, 0)
    marks = (lighter | darker).view(np.uint8)
    x, y, across, down = cv2.boundingRect(cv2.erode(marks, np.ones((2, 1), np.uint8)))
    coarse = cv2.resize(part, (8, 3), interpolation=cv2.INTER_AREA)
    corners = abs(part[:: max(1, height - 1), :: max(1, width - 1)].astype(int) - tone) > MARK_CONTRAST
    # Lines of print leave bare rows between them, and letters leave bare columns, as no pattern does.
    rows, columns = (cv2.reduce(part, axis, cv2.REDUCE_AVG) for axis in (1, 0))
    changes = [(part[:, 1:], part[:, :-1]), (part[1:], part[:-1])]
    shares = [
        cv2.countNonZero(marks),
        np.count_nonzero(lighter),
        np.count_nonzero(darker),
        np.count_nonzero(part > survey.paper - MARK_CONTRAST),
        *(cv2.norm(one, other, cv2.NORM_L1) / 255 for one, other in changes),
    ]
    mean, deviation = (value.item() for value in cv2.meanStdDev(part))
    return [
        *((share / part.size) ** 0.5 for share in shares),
        *(tone / max(survey.paper, 1), mean / max(survey.paper, 1), (int(paint.max()) - tone) / 255),
        *(
            (spread / 255) ** 0.5
            for spread in (deviation, *(cv2.meanStdDev(each)[1].item() for each in (coarse, rows, columns)))
        ),
        *(np.log1p(length * step / letter) for length in (across, down)),
        *(
            across / width,
            down / height,
            (x + across / 2) / width,
            (y + down / 2) / height,
            np.log1p(x * step / letter),
        ),
        np.count_nonzero(marks.max(axis=0)) / width,
        np.count_nonzero(marks.max(axis=1)) / height,
        np.count_nonzero(corners) / corners.size,
    ]


class _Sums:
    """Summed-area tables of the survey's maps, which give the contents of any box in constant time."""

    def __init__(self, survey: Survey) -> None:
        maps, self.page = survey.halved, survey.box
        letters = np.zeros_like(maps.tones)
        letters[survey.letters[:, 1] // 2, survey.letters[:, 0] // 2] = 1
        dark = cv2.subtract(np.full_like(maps.tones, survey.paper), maps.tones)
        self.dark, self.letters, self.horizontal, self.vertical, self.solid = (
            cv2.integral(each) for each in (dark, letters, maps.horizontal, maps.vertical, maps.solid)
        )

    def within(self, table: NDArray[np.int32], *edges: Table) -> tuple[Table, Table]:
        """The sum in each box, and its area, as far as it lies on the page."""
        limits = (table.shape[1] - 1, table.shape[0] - 1) * 2
        x0, y0, x1, y1 = (
            np.minimum(np.maximum(edge / 2 + 0.5, 0), limit).astype(np.intp)
            for edge, limit in zip(edges, limits, strict=True)
        )
        return table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0], np.maximum((x1 - x0) * (y1 - y0), 1)

    def mean(self, table: NDArray[np.int32], *edges: Table) -> Table:
        total, area = self.within(table, *edges)
        return (total / area).clip(0)

    def count(self, *edges: Table) -> Table:
        """How many letters there are."""
        return self.within(self.letters, *edges)[0].clip(0)


def _size_and_place(survey: Survey, edges: Table) -> list[Table]:
    (x0, y0, x1, y1), page, letter = edges.T, survey.box, survey.letter
    width, height = x1 - x0, y1 - y0
    return [
        *(np.log(width / letter), np.log(height / letter), np.log(width / height)),
        *(np.minimum(height / letter, 4), width / page.width, height / page.height),
        *(np.minimum(gap / letter, 6) for gap in (np.minimum(x0, page.x1 - x1), np.minimum(y0, page.y1 - y1))),
    ]


def _surroundings(sums: _Sums, edges: Table, letter: float) -> list[Table]:
    (x0, y0, x1, y1), page = edges.T, sums.page
    top, bottom = y0 + 0.2 * letter, y1 - 0.2 * letter
    strips = []
    for near, far in pairwise(np.array(SIDEWAYS) * letter):
        strips += [(x0 - far, top, x0 - near, bottom), (x1 + near, top, x1 + far, bottom)]
    for near, far in pairwise(np.array(UPWARD) * letter):
        strips += [(x0, y0 - far, x1, y0 - near), (x0, y1 + near, x1, y1 + far)]
    sides = np.array(strips).transpose(1, 0, 2)
    letters, area = sums.within(sums.letters, *sides)
    reach, margin, zero = 12 * letter, MARGIN_SHARE * page.width, np.zeros_like(x0)
    wider = (x0 - reach, y0 - reach, x1 + reach, y1 + reach)
    whole = (zero, zero, zero + page.x1, zero + page.y1)
    level = (y0 - letter, y1 + letter)
    margins = [(zero, zero + margin), (zero + page.x1 - margin, zero + page.x1)]
    counted = [(x0, y0, x1, y1), (zero, y0, x0, y1), (x1, y0, zero + page.x1, y1), wider, whole]
    counted += [(left, level[0], right, level[1]) for left, right in margins]
    counted += [(left - margin, level[0], left, level[1]) for left, _ in margins[1:]]
    return [
        *np.sqrt(sums.mean(sums.dark, *sides) / 255),
        *np.sqrt((letters.clip(0) / area * letter**2 / 4).clip(0, 1)),
        *sums.mean(sums.solid, *sides[:, [0, 1, 4, 5, 8, 9, 10, 11]]),
        *np.log1p(sums.count(*np.array(counted).transpose(1, 0, 2))),
        *(np.sqrt(sums.mean(table, *box)) for table in (sums.horizontal, sums.solid) for box in (wider, whole)),
    ]


def _lines(sums: _Sums, edges: Table, letter: float) -> list[Table]:
    """How heavy each edge is, and how far lines run on from the corners, as a table's do."""
    x0, y0, x1, y1 = edges.T
    slack, near, far = max(3, 0.3 * letter), 0.5 * letter, 2.5 * letter
    rows, columns = [(y - slack, y + slack) for y in (y0, y1)], [(x - slack, x + slack) for x in (x0, x1)]
    level = [(a, top, b, bottom) for top, bottom in rows for a, b in ((x0 - far, x0 - near), (x1 + near, x1 + far))]
    upright = [
        (left, a, right, b) for left, right in columns for a, b in ((y0 - far, y0 - near), (y1 + near, y1 + far))
    ]
    borders = [(x0, top, x1, bottom) for top, bottom in rows] + [(left, y0, right, y1) for left, right in columns]
    return [
        *np.sqrt(sums.mean(sums.horizontal, *np.array(level + borders[:2]).transpose(1, 0, 2))),
        *np.sqrt(sums.mean(sums.vertical, *np.array(upright + borders[2:]).transpose(1, 0, 2))),
        *np.sqrt(sums.mean(sums.dark, *np.array(borders).transpose(1, 0, 2)) / 255),
    ]


def _company(
    sums: _Sums, edges: Table, letter: float, alike: NDArray[np.bool_], empty: NDArray[np.bool_]
) -> list[Table]:
    """How many other candidates stand in each relation to this one."""
    (x0, y0, x1, y1), slack = edges.T, max(2, 0.2 * letter)
    left, top, right, bottom, wide, high = (abs(v - v[:, None]) <= slack for v in (x0, y0, x1, y1, x1 - x0, y1 - y0))
    across = np.maximum(x0, x0[:, None]) - np.minimum(x1, x1[:, None])
    down = np.maximum(y0, y0[:, None]) - np.minimum(y1, y1[:, None])
    touching, close = (np.maximum(across, down) < reach * letter for reach in (0.6, 5))
    column, row, inside = left & right, top & bottom, shares_inside(edges, edges) > 0.8
    before = sums.count(x0 - 2.2 * letter, y0, x0, y1) > 0
    after = (sums.count(x1, y0, x1 + 1.8 * letter, y1) > 0) & (sums.count(x1, y0, x1 + 7 * letter, y1) > 2)
    with_any = [touching, close, touching & column, touching & row, column, row, inside, inside.T]
    with_alike = [column, row, wide & high, left & high & ~wide, bottom & wide & ~high, high & ~wide, touching & column]
    with_alike += [empty, ~empty, empty & after, empty & before & after, ~empty & (row | column)]
    others = ~np.eye(len(edges), dtype=bool)
    pairs = [*(each & others for each in with_any), *(each & alike for each in with_alike), others]
    return [np.log1p(np.count_nonzero(each, axis=1)) for each in pairs]
