"""The layout stage: a page's regions in reading order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np

from unbinder.config.layout import LayoutSettings
from unbinder.geometry import enclose
from unbinder.layout.asides import aside_regions
from unbinder.layout.assignment import (
    Assignment,
    Proposal,
    assign_proposals,
    assign_ruled_tables_and_figures,
    assign_sideways_text,
    assign_unruled_tables,
    propose_ruled_tables,
)
from unbinder.layout.bands import text_height
from unbinder.layout.blocks import find_blocks, text_region
from unbinder.layout.columns import MARGIN_GAP, Part
from unbinder.layout.excerpt import Excerpt
from unbinder.layout.figures.find import find_figures
from unbinder.layout.line_numbers import find_line_numbers, small_pages
from unbinder.layout.page_text import PageText
from unbinder.layout.tables.classifier import TableClassifier
from unbinder.layout.tables.unread import with_unreadable
from unbinder.records.layout import Declined, Layout, Region
from unbinder.records.reading import PageImage, Reading


def find_layout(
    reading: Reading,
    image: Callable[[], PageImage | None],
    settings: LayoutSettings,
    proposals: Sequence[Proposal] = (),
) -> Layout:
    """The page's regions in reading order. `image` is called only when the page may hold a figure.

    Proposals outrank the built-in detectors, and each takes the words that no earlier one did.
    """
    words = reading.words
    among = [index for index, word in enumerate(words) if word.mark in ("", "raised", "struck")]
    h = text_height([words[index] for index in among])
    counts = find_line_numbers(reading, among, h)
    among = sorted(set(among).difference(*(count.words for count in counts)))
    pages, source = [among], reading
    if len(counts) > 1:
        pages = list(filter(None, small_pages(counts, reading, among, h)))
        # The frames around small pages would make one table, or one figure, of them.
        source, image = replace(reading, rules=()), _no_image
    classifier = TableClassifier()
    regions: list[Region] = []
    for page in pages:
        excerpt = Excerpt.of(source, page, h)
        regions += excerpt.restored(_arrange(excerpt.reading, image, settings, proposals, classifier))
    regions = [*_with_redactions_and_checkboxes(regions, reading), *aside_regions(words, counts)]
    if sorted(index for region in regions for index in region.words) != list(range(len(words))):
        raise RuntimeError("the layout does not hold each of the page's words exactly once")
    return Layout(tuple(regions), _distinct(classifier.declined, regions))


def _no_image() -> None:
    return None


def _distinct(declined: Sequence[Declined], regions: Sequence[Region]) -> tuple[Declined, ...]:
    """One declined grid for each place that has no table.

    A grid is proposed by its rules, by its words and again in its column, and may be a table the second time.
    """
    taken = [region.box for region in regions if region.table]
    distinct = []
    for each in declined:
        if not any(box.holds_centre(each.box) for box in taken):
            taken.append(each.box)
            distinct.append(each)
    return tuple(distinct)


def _arrange(
    reading: Reading,
    image: Callable[[], PageImage | None],
    settings: LayoutSettings,
    proposals: Sequence[Proposal],
    classifier: TableClassifier,
) -> list[Region]:
    """The regions of a page that holds only running text, tables and figures."""
    text = PageText.of(reading, settings.direction)
    assignment = Assignment(text, classifier)
    ruled = propose_ruled_tables(assignment, reading, text)
    assign_proposals(assignment, proposals, ruled, reading, text)
    figures = partial(find_figures, reading, image if settings.figures else _no_image, text)
    assign_ruled_tables_and_figures(assignment, ruled, text, figures)
    sideways = assign_sideways_text(assignment, reading, text)
    assign_unruled_tables(assignment, reading, text, assignment.parts)
    regions = [region for part in assignment.parts for region in _read_down(part, assignment.regions, text)]
    regions = [*_with_margins_joined(regions, text.h), *sideways]
    return [_with_unread_ink(region, reading, text.h) for region in regions]


def _with_unread_ink(region: Region, reading: Reading, h: float) -> Region:
    if not region.table:
        return region
    table = with_unreadable(region.table, reading, h)
    return replace(region, box=enclose((region.box, table.box)), table=table)


def _read_down(part: Part, assigned: Sequence[Region], text: PageText) -> list[Region]:
    """One part's paragraphs, with each table and figure before the first paragraph that starts below its top."""
    obstacles = sorted(
        (assigned[index] for index in part.obstacles), key=lambda obstacle: (obstacle.box.y0, obstacle.box.x0)
    )[::-1]
    regions = []
    for block in find_blocks(text, part.fragments):
        while obstacles and obstacles[-1].box.y0 < block.box.y0:
            regions.append(obstacles.pop())
        regions.append(block)
    return regions + obstacles[::-1]


def _with_margins_joined(regions: list[Region], h: float) -> list[Region]:
    """The regions, with a running head or foot as one, however far its page number stands from its title."""

    def margin(from_edge: Sequence[Region]) -> int:
        row = list(takewhile(lambda r: len(r.lines) == 1 and r.box.y_overlap(from_edge[0].box) > 0, from_edge))
        labelled = any(region.text.endswith(":") or region.kind != "text" for region in row)
        apart = all(region.box.y_overlap(from_edge[0].box) < -MARGIN_GAP * h for region in from_edge[len(row) :])
        return len(row) if 1 < len(row) < len(from_edge) and apart and not labelled else 0

    def joined(row: Sequence[Region]) -> list[Region]:
        return [text_region("text", [region.lines[0] for region in row])] if row else []

    head, foot = margin(regions), len(regions) - margin(regions[::-1])
    return [*joined(regions[:head]), *regions[head:foot], *joined(regions[foot:])]


def _with_redactions_and_checkboxes(regions: Sequence[Region], reading: Reading) -> tuple[Region, ...]:
    """The regions, each followed by the redactions and checkboxes nearest to it."""
    marks = [Region("redaction", redaction.box, redaction.code) for redaction in reading.redactions]
    marks += [Region("checkbox", box.box, box.state) for box in reading.checkboxes]
    if not (regions and marks):
        return (*regions, *marks)
    boxes = np.array([region.box for region in regions])
    groups = [[region] for region in regions]
    for mark in sorted(marks, key=lambda mark: (mark.box.y0, mark.box.x0)):
        centre = np.array((mark.box.cx, mark.box.cy))
        away = np.maximum(np.maximum(boxes[:, :2] - centre, centre - boxes[:, 2:]), 0)
        groups[int(np.hypot(*away.T).argmin())].append(mark)
    return tuple(region for group in groups for region in group)
