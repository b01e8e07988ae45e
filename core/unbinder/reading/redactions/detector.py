"""From a page's pixels to its redactions: candidates, a first look, reading what is worth it, and a second look."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from unbinder.reading.redactions.box_text import BatchReader, BoxText, PhraseReader
from unbinder.reading.redactions.candidates import CONTAINED, Candidate, find_candidates, shares_inside
from unbinder.reading.redactions.classifier import OPAQUE, OTHER, SEE_THROUGH, Weights, classify
from unbinder.reading.redactions.features import CELL_ROOM, CandidateFeatures, Flags, describe_candidates
from unbinder.reading.redactions.fills import BLACK_BELOW
from unbinder.reading.redactions.grouping import along_pixelation, as_passage, divided, with_whole_patches
from unbinder.reading.redactions.measured_page import FILL_CONTRAST, Floats, MeasuredPage, measure_page
from unbinder.reading.redactions.outlines import with_line
from unbinder.records.reading import PageImage, Pixels, Redaction, RedactionStyle

POSSIBLE, DOUBTFUL, SURE = 0.05, 0.25, 0.6
"""Probabilities that a box is a redaction."""
WORTH_READING, WORTH_READING_IF_FLAT = 0.15, 0.0005
"""Flat boxes are few, and a light code on one is lost on the page's own OCR, which reads the others anyway."""
OVERLAPPING = 0.5
"""The share of a box that lies in another when the two are one redaction."""
ROUGH_SHARE = 0.35
"""A box that was found at half size counts for this share of its area against an exact one."""
COLOURED_ABOVE = 25
SMALLEST_PAGE = 8


@dataclass(frozen=True, slots=True)
class Detection:
    sure: tuple[Redaction, ...] = ()
    """Top to bottom."""
    others: tuple[Redaction, ...] = ()
    """The remaining candidates, however unlikely. The page's words may yet show one to be a redaction."""


def find_redactions(
    image: PageImage, read_text: Callable[[Pixels], str], read_batch: BatchReader | None = None
) -> Detection:
    """The redactions on an upright page, in page units. `read_text` reads one dark line on white.

    `read_batch`, if there is one, is called once, on the lines that are likeliest to be needed.
    """
    if min(image.pixels.shape[:2]) < SMALLEST_PAGE:
        return Detection()
    page = measure_page(image.pixels)
    if not (candidates := with_whole_patches(page, find_candidates(page))):
        return Detection()
    features = describe_candidates(page, candidates)
    box_texts, probabilities = _read_and_judge(candidates, features, PhraseReader(page, read_text, read_batch))
    described = zip(candidates, features.paints, box_texts, probabilities, strict=True)
    boxes = [_as_redaction(page, *each) for each in described]
    sure, others = _without_overlaps(candidates, boxes)
    found = []
    for _, area in groupby(sorted(sure, key=lambda at: candidates[at].shape.boxes), lambda at: candidates[at].shape):
        parts = [part for at in area for part in divided(page, boxes[at], box_texts[at].codes)]
        found += as_passage(page, parts)

    def in_page_units(redactions: Iterable[Redaction]) -> tuple[Redaction, ...]:
        scale = page.shrink / image.scale
        return top_to_bottom(replace(each, box=each.box.scaled(scale).rounded()) for each in redactions)

    return Detection(in_page_units(found), in_page_units(boxes[at] for at in others))


def top_to_bottom(redactions: Iterable[Redaction]) -> tuple[Redaction, ...]:
    return tuple(sorted(redactions, key=lambda each: (each.box.y0, each.box.x0)))


def _read_and_judge(
    candidates: Sequence[Candidate], features: CandidateFeatures, reader: PhraseReader
) -> tuple[list[BoxText], Floats]:
    """What is printed in each candidate that was worth reading, and each one's probability for each class."""
    read: dict[int, BoxText] = {}

    def judged(unread: Iterable[int]) -> Floats:
        readable = (at for at in unread if candidates[at].readable)
        read.update((at, reader.box_text(candidates[at].box, features.paints[at])) for at in readable)
        return classify(features.with_text_kinds([read.get(at, BoxText()).kind for at in range(len(candidates))]))

    likely = worth_reading(features)
    reader.read_ahead((candidates[at].box, features.paints[at]) for at in likely)
    probabilities = judged(likely)
    # The codes in some boxes make others like them worth reading too.
    possible = [at for at in np.flatnonzero(probabilities[:, OTHER] <= 1 - POSSIBLE).tolist() if at not in read]
    if read and possible:
        probabilities = judged(possible)
    return [read.get(at, BoxText()) for at in range(len(candidates))], _pooled_by_shape(candidates, probabilities)


def worth_reading(features: CandidateFeatures, weights: Weights | None = None) -> list[int]:
    """The candidates whose print may change their class, the likeliest first."""
    priors = 1 - classify(features.unread(), weights)[:, OTHER]
    enough = priors >= np.where(features.flat, WORTH_READING_IF_FLAT, WORTH_READING)
    return [at for at in np.argsort(-priors).tolist() if enough[at]]


def _pooled_by_shape(candidates: Sequence[Candidate], probabilities: Floats) -> Floats:
    """The probabilities, where a doubtful step of a stepped area takes those of the whole if they are surer."""
    by_shape = defaultdict(list)
    for at, candidate in enumerate(candidates):
        by_shape[id(candidate.shape)].append(at)
    for steps in by_shape.values():
        if len(steps) > 1:
            whole = np.average(probabilities[steps], axis=0, weights=[candidates[at].box.area for at in steps])
            probabilities[[at for at in steps if whole[OTHER] < probabilities[at, OTHER] <= 1 - DOUBTFUL]] = whole
    return probabilities


def _as_redaction(
    page: MeasuredPage, candidate: Candidate, paint: Pixels, text: BoxText, probabilities: Floats
) -> Redaction:
    confidence = round(float(1 - probabilities[OTHER]), 2)
    if text.kind == "code" and candidate.shape.origin in ("fill", "outline"):
        confidence = max(confidence, SURE)  # only a redaction says this
    see_through = probabilities[SEE_THROUGH] > probabilities[OPAQUE] and not text.code
    style = "obscured" if see_through else _style_of_paint(page, candidate, paint.tolist())
    box = candidate.box
    if confidence >= DOUBTFUL and style == "obscured":
        box = along_pixelation(page, box)
    elif confidence >= DOUBTFUL and style == "outlined":
        box = with_line(page, box)
    return Redaction(box, style, text.code, confidence)


def _style_of_paint(page: MeasuredPage, candidate: Candidate, channels: Sequence[int]) -> RedactionStyle:
    if candidate.shape.is_outline and min(channels) > page.paper - FILL_CONTRAST:
        return "outlined"
    if max(channels) - min(channels) > COLOURED_ABOVE:
        return "coloured"
    return "black" if max(channels) < BLACK_BELOW else "grey"


def _without_overlaps(candidates: Sequence[Candidate], boxes: Sequence[Redaction]) -> tuple[list[int], list[int]]:
    """The sure candidates that lie in no larger one, and the others that are clear of those."""
    edges = np.array([each.box for each in boxes], np.float32)
    confidences = np.array([each.confidence for each in boxes])
    # What was found at half size takes in letters beside it, so an exact box goes first, unless print would be left.
    rough = np.array([each.shape.origin in ("pattern", "broken outline") for each in candidates])
    rough &= np.array([each.style != "obscured" for each in boxes])
    sizes = np.array([each.box.area for each in boxes]) * np.where(rough, ROUGH_SHARE, 1)
    inside = shares_inside(edges, edges)
    cells = _cells(candidates, boxes, inside)
    sure: list[int] = []
    for at in sorted(np.flatnonzero((confidences >= SURE) & ~cells).tolist(), key=lambda at: -sizes[at]):
        if inside[at, sure].sum() < (ROUGH_SHARE if rough[at] else OVERLAPPING):
            sure.append(at)
    clear = (inside[:, sure].sum(axis=1) < OVERLAPPING) & ~(inside[sure] > OVERLAPPING).any(axis=0)
    return sure, np.flatnonzero(clear & (confidences < SURE)).tolist()


def _cells(candidates: Sequence[Candidate], boxes: Sequence[Redaction], inside: Floats) -> Flags:
    """Which outlines are only the cell around a sure black box, whose edges are the redaction's."""
    is_outline = np.array([each.shape.is_outline for each in candidates])
    black = np.array([each.style == "black" and each.confidence >= SURE for each in boxes]) & ~is_outline
    heights = np.array([each.box.height for each in boxes])
    snug = heights < CELL_ROOM[1] * heights[black, None]
    return is_outline & (snug & (inside[black] > CONTAINED)).any(axis=0)
