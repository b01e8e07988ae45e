"""Figures: graphic components merged with their neighbours and labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Fragment
from unbinder.layout.box_arrays import Boxes, around_all, box_array, meeting, within
from unbinder.layout.boxgraph import group_boxes, nearness
from unbinder.layout.figures.classifier import classify, measure
from unbinder.layout.figures.ink import Ink
from unbinder.layout.figures.surroundings import Surroundings, find_surroundings
from unbinder.layout.lines import join_lines
from unbinder.layout.page_text import PageText
from unbinder.records.layout import RegionKind
from unbinder.records.reading import PageImage, Reading

GRAPHIC_SIZE = 0.04
"""Of the page's width and of its height."""
EDGE_STRIP = 0.12
"""Ink that touches the page's edge and is thinner than this share of it is a scanner's shadow or a thumb tab."""
BINDING_LENGTH = 0.9
"""Of the page. A thin strip this long is the shadow between the two pages of a book."""
WORDY_SHARE = 0.15
"""A box with more of its area under words holds text, whatever is drawn around it."""
BODY_LINES = 3
MARKED_SHARE = 0.3
"""Of the ink in a graphic's box, the least that is neither rules nor text, unless it is a grid with few words."""
MARKS_TO_TEXT = 1.5
MARKED_AREA = 0.01
CAPTIONED_MARKS = 0.1
LABELLED_AREA = 0.02
"""Of the page. Anything smaller is a logo or a signature, and the text around it is not its labels."""
GROWTH_ROUNDS = 4
LONG_RULE = 0.6
"""Of the page. A rule this long parts a figure from the running head or the next column."""
MAX_PANELS = 60
SAME_PICTURE = 0.96
# In text heights.
MERGE_GAP = 1.5
PANEL_GAP = 6
CAPTIONED_PANEL_GAP = 15
SMALLEST_PANEL = 3.5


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
    if digital and not (drawn and _is_large(enclose(drawn), page)):
        return []
    if (picture := image()) is None:
        return []
    hidden = [each.box for each in reading.redactions] + [each.box for each in reading.covered]
    ignored = [*taken, *hidden, *(box.box for box in reading.checkboxes)]
    ink = Ink.of(picture, reading.words, h, ignored, _drawn_area(drawn, reading, h) if digital else None)
    if not (candidates := _candidates(ink, reading, box_array(drawn) if digital else None, h)):
        return []
    around = find_surroundings(join_lines(text, fragments), text)
    if not (graphics := [box for box in candidates if _is_graphic(box, ink, around)]):
        return []

    barriers = np.concatenate((around.body, box_array(taken)))
    least = page.scaled(LONG_RULE)
    long = [rule for rule in reading.rules if rule.width > least.width or rule.height > least.height]
    limits = np.concatenate((barriers, box_array(long)))
    pieces = np.concatenate((around.labels, ink.components(ink.marks)))
    labelled = [
        _with_labels(box, pieces, limits, MERGE_GAP * h)
        if box.area >= LABELLED_AREA * page.area or around.captioned(box)
        else box
        for box in _merged(graphics, barriers, around)
    ]
    figures = []
    for box in _merged(labelled, barriers, around):
        kind = classify(measure(ink, box), around.captioned(box))
        if kind == "table" and (cores := [core for core in graphics if box.holds_centre(core)]):
            # A thin line chart has less ink than its labels.
            kind = classify(measure(ink, min(cores, key=lambda core: core.area)))
        if kind != "table":
            # An embedded image knows its edges better than its pixels do.
            figures.append(Figure(kind, next((p for p in reading.pictures if p.iou(box) > SAME_PICTURE), box)))
    return figures


def _drawn_area(drawn: Sequence[Box], reading: Reading, h: float) -> Box:
    """The box around what a digital page draws, with the axes and bars that join it and room for their labels."""
    area = enclose(drawn)
    joined = [box for box in (*reading.rules, *reading.shades) if nearness(box, area) > -PANEL_GAP * h]
    return enclose((area, *joined)).padded(GROWTH_ROUNDS * MERGE_GAP * h)


def _candidates(ink: Ink, reading: Reading, drawn: Boxes | None, h: float) -> list[Box]:
    """Large components, which on a digital page must touch something `drawn`, and embedded images."""
    page = reading.frame.upright
    components = ink.components(ink.rest)
    large = (components[:, 2:] - components[:, :2] > GRAPHIC_SIZE * np.array(page[2:])).all(axis=1)
    boxes = [Box(*row) for row in components[large].tolist()]
    boxes = [box for box in boxes if drawn is None or meeting(drawn, box).any()]
    for picture in reading.pictures:
        # An embedded image may have wide white margins, or be made of parts that are each too small to count.
        if _is_large(picture, page) and len(held := components[within(components, picture.padded(h))]):
            boxes.append(around_all(held))
    return [box for box in boxes if _is_large(box, page) and not _is_edge_strip(box, page, h)]


def _is_large(box: Box, page: Box) -> bool:
    """Whether a box is large enough to be a figure."""
    return box.width > GRAPHIC_SIZE * page.width and box.height > GRAPHIC_SIZE * page.height


def _is_edge_strip(box: Box, page: Box, h: float) -> bool:
    """Whether a box is a strip along the page's edge or a book's binding."""
    at_side = (box.x0 < h or box.x1 > page.x1 - h) and box.width < EDGE_STRIP * page.width
    binding = box.height > BINDING_LENGTH * page.height and box.width < 2 * EDGE_STRIP * page.width
    return at_side or binding or ((box.y0 < h or box.y1 > page.y1 - h) and box.height < EDGE_STRIP / 2 * page.height)


def _is_graphic(box: Box, ink: Ink, around: Surroundings) -> bool:
    """Whether a box holds a graphic, and not a frame, grid or tinted panel around text."""
    inside = around.words[within(around.words, box)]
    if (inside[:, 2:] - inside[:, :2]).prod(axis=1).sum() > WORDY_SHARE * box.area:
        return False
    if within(around.body, box).sum() >= BODY_LINES:
        return False
    window = ink.window(box)
    marks, rules, lettering = (int(layer[window].sum()) for layer in (ink.marks, ink.rules, ink.text))
    if marks >= (CAPTIONED_MARKS if around.captioned(box) else MARKED_SHARE) * (marks + rules + lettering):
        return True
    return marks >= MARKS_TO_TEXT * lettering and marks >= MARKED_AREA * ink.marks[window].size


def _merged(boxes: list[Box], barriers: Boxes, around: Surroundings) -> list[Box]:
    """Close boxes joined until none are left, with the panels that no text or table parts."""
    h = around.h

    def one_figure(a: Box, b: Box) -> float:
        if a.shared_area(b) > 0:
            return 1
        both = enclose((a, b))
        panels = len(boxes) <= MAX_PANELS and min(max(a.width, a.height), max(b.width, b.height)) > SMALLEST_PANEL * h
        gap = (CAPTIONED_PANEL_GAP if around.captioned(both) else PANEL_GAP) if panels else MERGE_GAP
        return -nearness(a, b) < gap * h and not _crosses(both, (a, b), barriers)

    while len(groups := group_boxes(boxes, one_figure, reach=CAPTIONED_PANEL_GAP * h)) < len(boxes):
        boxes = [enclose(boxes[index] for index in group) for group in groups]
    return boxes


def _with_labels(box: Box, pieces: Boxes, barriers: Boxes, gap: float) -> Box:
    """The box grown, one side at a time, over the scales, legends and small marks within `gap` of it."""
    pieces = pieces[(pieces[:, 2:] - pieces[:, :2] < (box.width + gap, box.height)).all(axis=1)]
    for _ in range(GROWTH_ROUNDS):
        for side in range(4):
            if len(near := pieces[meeting(pieces, box.padded(gap))]):
                edges = list(box)
                edges[side] = enclose((box, around_all(near)))[side]
                if not _crosses(Box(*edges), (box,), barriers):
                    box = Box(*edges)
    return box


def _crosses(grown: Box, parts: Sequence[Box], barriers: Boxes) -> bool:
    """Whether the grown box reaches a barrier that none of its parts did."""
    return bool((meeting(barriers, grown) & ~np.any([meeting(barriers, part) for part in parts], axis=0)).any())
