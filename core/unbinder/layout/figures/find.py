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
GROWTH_ROUNDS = 4
MOST_PANELS = 60
# In text heights.
MERGE_GAP = 1.5
PANEL_GAP = 6
LABELLED_SIZE = 7
"""Anything smaller is a logo or a signature, and the text around it is not its labels."""

CAPTION = re.compile(r"(fig(ure)?|table|chart|graph|exhibit|source|notes?)\b", re.IGNORECASE)

Boxes = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Figure:
    kind: RegionKind
    box: Box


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
    if digital and not (drawn and _large(enclose(drawn), page)):
        return []
    if (picture := image()) is None:
        return []
    hidden = [*(redaction.box for redaction in reading.redactions), *reading.covered]
    ink = Ink.of(picture, reading.words, h, [*taken, *hidden, *(box.box for box in reading.checkboxes)])
    components = ink.components(ink.rest)
    large = (components[:, 2:] - components[:, :2] > GRAPHIC_SIZE * np.array(page[2:])).all(axis=1)
    candidates = [Box(*row) for row in components[large].tolist()]
    if digital:
        vector = _array(drawn)
        candidates = [box for box in candidates if _meeting(vector, box).any()]
    for box in reading.pictures:
        # An embedded image may have wide white margins, or be made of parts that are each too small to count.
        if len(held := components[_within(components, box.padded(h))]):
            candidates.append(_around(held))
    candidates = [box for box in candidates if _large(box, page) and not _edge_strip(box, page, h)]
    if not candidates:
        return []

    body, labels = _body_and_labels(join_lines(text, fragments), text)
    words = _array([word.box for word in reading.words if is_legible(word)])
    graphics = [box for box in candidates if _is_graphic(box, ink, words, body)]
    if not graphics:
        return []
    barriers = np.concatenate((body, _array(taken)))
    satellites = np.concatenate((labels, ink.components(ink.marks)))
    boxes = _merged([_with_labels(box, satellites, barriers, h) for box in _merged(graphics, barriers, h)], barriers, h)
    figures = []
    for box in boxes:
        kind = classify(measure(ink, box))
        if kind == "table" and (cores := [core for core in graphics if box.holds_centre(core)]):
            # A thin line chart has less ink than its own labels.
            kind = classify(measure(ink, min(cores, key=lambda core: core.area)))
        if kind != "table":
            figures.append(Figure(kind, box))
    return figures


def _large(box: Box, page: Box) -> bool:
    return box.width > GRAPHIC_SIZE * page.width and box.height > GRAPHIC_SIZE * page.height


def _edge_strip(box: Box, page: Box, h: float) -> bool:
    at_side = (box.x0 < h or box.x1 > page.x1 - h) and box.width < EDGE_STRIP * page.width
    return at_side or ((box.y0 < h or box.y1 > page.y1 - h) and box.height < EDGE_STRIP / 2 * page.height)


def _body_and_labels(fragments: Sequence[Fragment], text: PageText) -> tuple[Boxes, Boxes]:
    """Lines of running text and captions, which a figure stops at, and the short pieces that it may take in."""

    def is_body(fragment: Fragment) -> bool:
        words = [text.words[index] for index in fragment.words]
        spelt = [word.text for word in words if is_legible(word) and sum(map(str.isalpha, word.text)) > 1]
        # The names along a chart's axis can be as many, but stand further apart.
        close = sum(word.box.width for word in words) > BODY_FILL * fragment.box.width
        return (len(spelt) >= BODY_WORDS and close) or bool(CAPTION.match(words[0].text))

    in_body = np.array([is_body(fragment) for fragment in fragments], bool)
    boxes = _array([fragment.box for fragment in fragments])
    body = boxes[in_body]
    for index in np.flatnonzero(~in_body):
        # The short last line of a paragraph, or the rest of a line.
        x0, y0, x1, y1 = boxes[index]
        in_body[index] = _meeting(body, Box(x0 - text.h, y0 - 0.6 * text.h, x1 + text.h, (y0 + y1) / 2)).any()
    return boxes[in_body], boxes[~in_body]


def _is_graphic(box: Box, ink: Ink, words: Boxes, body: Boxes) -> bool:
    """False for the frames, grids and tinted panels that hold text."""
    inside = words[_within(words, box)]
    if (inside[:, 2:] - inside[:, :2]).prod(axis=1).sum() > WORDY_SHARE * box.area:
        return False
    if _within(body, box).sum() >= BODY_LINES:
        return False
    window = ink.window(box)
    marks, rules, lettering = (int(layer[window].sum()) for layer in (ink.marks, ink.rules, ink.text))
    if marks >= MARKED_SHARE * (marks + rules + lettering):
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
        small = min(max(a.width, a.height), max(b.width, b.height)) < LABELLED_SIZE * h / 2
        return not (small and distance >= MERGE_GAP * h) and not _crosses(enclose((a, b)), (a, b), barriers)

    while len(groups := group_boxes(boxes, one_figure, reach=PANEL_GAP * h)) < len(boxes):
        boxes = [enclose(boxes[index] for index in group) for group in groups]
    return boxes


def _with_labels(box: Box, satellites: Boxes, barriers: Boxes, h: float) -> Box:
    """The box grown, one side at a time, over the scales, legends and small marks beside it."""
    if min(box.width, box.height) < LABELLED_SIZE * h:
        return box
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
