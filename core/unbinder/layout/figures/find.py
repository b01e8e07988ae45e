"""Figures: graphic components merged with their neighbours and labels."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Fragment
from unbinder.layout.boxgraph import group_boxes, nearness
from unbinder.layout.figures.classifier import classify, measure
from unbinder.layout.figures.ink import Ink, is_legible
from unbinder.layout.lines import PageText, join_lines
from unbinder.records.layout import RegionKind
from unbinder.records.reading import PageImage, Reading

GRAPHIC_SIZE = 0.04
"""Of the page's width and of its height."""
EDGE_STRIP = 0.12
"""Ink that touches the page's edge and is thinner than this share of it is a scanner's shadow or a thumb tab."""
WORDY_SHARE = 0.15
"""A box with more of its area under words holds text, whatever is drawn around it."""
BODY_WORDS = 6
BODY_FILL = 0.7
BODY_LINES = 3
MARKED_SHARE = 0.3
"""Of the ink in a graphic's box, the least that is not rules; or, if it is mostly rules, the next two apply."""
MARKS_TO_TEXT = 1.5
MARKED_AREA = 0.01
CAPTIONED_MARKS = 0.1
LABELLED_AREA = 0.02
"""Of the page. Anything smaller is a logo or a signature, and the text around it is not its labels."""
GROWTH_ROUNDS = 4
DIVIDER_LENGTH = 0.6
"""Of the page. A rule this long parts a figure from the running head or the next column."""
MOST_PANELS = 60
# In text heights.
MERGE_GAP = 1.5
PANEL_GAP = 6
CAPTION_GAP = 4
SMALLEST_PANEL = 3.5

FIGURE_CAPTION = re.compile(r"(fig(ure)?|chart|graph|diagram|map|photo)\b\.? ?[a-z]{0,3}\d", re.IGNORECASE)
OTHER_CAPTION = re.compile(r"(table|exhibit|source|notes?)\b", re.IGNORECASE)

Boxes = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Figure:
    kind: RegionKind
    box: Box


@dataclass(frozen=True, slots=True)
class _Surroundings:
    """The text near figures, by the part it plays."""

    words: Boxes
    body: Boxes
    """Running text and captions, at which a figure stops."""
    labels: Boxes
    """Short pieces that a figure may take in."""
    captions: Boxes
    h: float

    def captioned(self, box: Box) -> bool:
        return bool(_meeting(self.captions, box.padded(0, CAPTION_GAP * self.h)).any())


def find_figures(
    reading: Reading,
    image: Callable[[], PageImage | None],
    text: PageText,
    fragments: Sequence[Fragment],
    taken: Sequence[Box],
) -> list[Figure]:
    """The figures outside the `taken` boxes. The page is drawn only if it can hold one."""
    page, h = reading.frame.upright, text.h
    drawn = [box for box in (*reading.pictures, *reading.curves) if not any(t.holds_centre(box) for t in taken)]
    digital = reading.source == "digital"
    if (digital and not (drawn and _large(enclose(drawn), page))) or (picture := image()) is None:
        return []
    hidden = [*(redaction.box for redaction in reading.redactions), *reading.covered]
    ink = Ink.of(picture, reading.words, h, [*taken, *hidden, *(box.box for box in reading.checkboxes)])
    if not (candidates := _candidates(ink, reading, _array(drawn) if digital else None, h)):
        return []
    around = _surroundings(join_lines(text, fragments), text)
    if not (graphics := [box for box in candidates if _is_graphic(box, ink, around)]):
        return []

    barriers = np.concatenate((around.body, _array(taken)))
    long = [
        r for r in reading.rules if r.width > DIVIDER_LENGTH * page.width or r.height > DIVIDER_LENGTH * page.height
    ]
    fences = np.concatenate((barriers, _array(long)))
    satellites = np.concatenate((around.labels, ink.components(ink.marks)))
    labelled = [
        _with_labels(box, satellites, fences, h) if box.area >= LABELLED_AREA * page.area else box
        for box in _merged(graphics, barriers, h)
    ]
    figures = []
    for box in _merged(labelled, barriers, h):
        kind = classify(measure(ink, box), around.captioned(box))
        if kind == "table" and (cores := [core for core in graphics if box.holds_centre(core)]):
            # A thin line chart has less ink than its own labels.
            kind = classify(measure(ink, min(cores, key=lambda core: core.area)))
        if kind != "table":
            figures.append(Figure(kind, box))
    return figures


def _candidates(ink: Ink, reading: Reading, drawn: Boxes | None, h: float) -> list[Box]:
    """Large components, which on a digital page must touch something `drawn`, and embedded images."""
    page = reading.frame.upright
    components = ink.components(ink.rest)
    large = (components[:, 2:] - components[:, :2] > GRAPHIC_SIZE * np.array(page[2:])).all(axis=1)
    boxes = [Box(*row) for row in components[large].tolist()]
    boxes = [box for box in boxes if drawn is None or _meeting(drawn, box).any()]
    for picture in reading.pictures:
        # An embedded image may have wide white margins, or be made of parts that are each too small to count.
        if _large(picture, page) and len(held := components[_within(components, picture.padded(h))]):
            boxes.append(_around(held))
    return [box for box in boxes if _large(box, page) and not _edge_strip(box, page, h)]


def _large(box: Box, page: Box) -> bool:
    return box.width > GRAPHIC_SIZE * page.width and box.height > GRAPHIC_SIZE * page.height


def _edge_strip(box: Box, page: Box, h: float) -> bool:
    at_side = (box.x0 < h or box.x1 > page.x1 - h) and box.width < EDGE_STRIP * page.width
    return at_side or ((box.y0 < h or box.y1 > page.y1 - h) and box.height < EDGE_STRIP / 2 * page.height)


def _surroundings(lines: Sequence[Fragment], text: PageText) -> _Surroundings:
    def opens(pattern: re.Pattern[str], line: Fragment) -> bool:
        return bool(pattern.match(" ".join(text.words[index].text for index in line.words[:2])))

    def is_body(line: Fragment) -> bool:
        words = [text.words[index] for index in line.words]
        spelt = sum(is_legible(word) and sum(map(str.isalpha, word.text)) > 1 for word in words)
        # The names along a chart's axis can be as many, but stand further apart.
        close = sum(word.box.width for word in words) > BODY_FILL * line.box.width
        return (spelt >= BODY_WORDS and close) or opens(OTHER_CAPTION, line)

    h = text.h
    boxes = _array([line.box for line in lines])
    captions = np.array([opens(FIGURE_CAPTION, line) for line in lines], bool)
    in_body = captions | np.array([is_body(line) for line in lines], bool)
    body = boxes[in_body]
    for index in np.flatnonzero(~in_body):
        # The short last line of a paragraph, or the rest of a line.
        x0, y0, x1, y1 = boxes[index]
        in_body[index] = _meeting(body, Box(x0 - h, y0 - 0.6 * h, x1 + h, (y0 + y1) / 2)).any()
    words = _array([word.box for word in text.words if is_legible(word)])
    return _Surroundings(words, boxes[in_body], boxes[~in_body], boxes[captions], h)


def _is_graphic(box: Box, ink: Ink, around: _Surroundings) -> bool:
    """False for the frames, grids and tinted panels that hold text."""
    inside = around.words[_within(around.words, box)]
    if (inside[:, 2:] - inside[:, :2]).prod(axis=1).sum() > WORDY_SHARE * box.area:
        return False
    if _within(around.body, box).sum() >= BODY_LINES:
        return False
    window = ink.window(box)
    marks, rules, lettering = (int(layer[window].sum()) for layer in (ink.marks, ink.rules, ink.text))
    if marks >= (CAPTIONED_MARKS if around.captioned(box) else MARKED_SHARE) * (marks + rules + lettering):
        return True
    return marks >= MARKS_TO_TEXT * lettering and marks >= MARKED_AREA * ink.marks[window].size


def _merged(boxes: list[Box], barriers: Boxes, h: float) -> list[Box]:
    """Close boxes joined until none are left, and then the panels that no text or table parts."""

    def one_figure(a: Box, b: Box) -> float:
        distance = -nearness(a, b)
        if distance >= PANEL_GAP * h or (distance >= MERGE_GAP * h and len(boxes) > MOST_PANELS):
            return 0
        if a.shared_area(b) > 0:
            return 1
        small = min(max(a.width, a.height), max(b.width, b.height)) < SMALLEST_PANEL * h
        return not (small and distance >= MERGE_GAP * h) and not _crosses(enclose((a, b)), (a, b), barriers)

    while len(groups := group_boxes(boxes, one_figure, reach=PANEL_GAP * h)) < len(boxes):
        boxes = [enclose(boxes[index] for index in group) for group in groups]
    return boxes


def _with_labels(box: Box, satellites: Boxes, barriers: Boxes, h: float) -> Box:
    """The box grown, one side at a time, over the scales, legends and small marks beside it."""
    small = (satellites[:, 2] - satellites[:, 0] < 1.2 * box.width) & (satellites[:, 3] - satellites[:, 1] < box.height)
    satellites = satellites[small]
    for _ in range(GROWTH_ROUNDS):
        for side in range(4):
            near = satellites[_meeting(satellites, box.padded(MERGE_GAP * h))]
            if len(near):
                edges = list(box)
                edges[side] = enclose((box, _around(near)))[side]
                if not _crosses(Box(*edges), (box,), barriers):
                    box = Box(*edges)
    return box


def _crosses(grown: Box, parts: Sequence[Box], barriers: Boxes) -> bool:
    """Whether the grown box reaches a barrier that none of its parts did."""
    return bool((_meeting(barriers, grown) & ~np.any([_meeting(barriers, part) for part in parts], axis=0)).any())


def _array(boxes: Sequence[Box]) -> Boxes:
    return np.array(boxes, float).reshape(-1, 4)


def _around(boxes: Boxes) -> Box:
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def _meeting(boxes: Boxes, box: Box) -> NDArray[np.bool_]:
    return (boxes[:, 0] < box.x1) & (boxes[:, 2] > box.x0) & (boxes[:, 1] < box.y1) & (boxes[:, 3] > box.y0)


def _within(boxes: Boxes, box: Box) -> NDArray[np.bool_]:
    return (boxes[:, 0] >= box.x0) & (boxes[:, 2] <= box.x1) & (boxes[:, 1] >= box.y0) & (boxes[:, 3] <= box.y1)
