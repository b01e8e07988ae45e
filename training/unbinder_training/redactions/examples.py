"""The detector's own candidates on a generated page, each with its true class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.redactions.box_text import kind_of
from unbinder.reading.redactions.candidates import find_candidates
from unbinder.reading.redactions.classifier import OPAQUE, OTHER, SEE_THROUGH
from unbinder.reading.redactions.features import CandidateFeatures, TextKind, describe_candidates
from unbinder.reading.redactions.measured_page import measure_page
from unbinder_training.redactions.canvas import Withheld
from unbinder_training.redactions.pages import GeneratedPage, generate_page

UNCLEAR = -1
"""The class of a candidate that is partly withheld, from which nothing is learned."""
PARTLY, MOSTLY = 0.4, 0.7
"""Shares of a candidate that are withheld."""
LEAST_OF_FLAT, LEAST_OF_OTHER = 0.15, 0.5
"""The share of a redaction that a candidate must cover. A code may cut flat paint in pieces."""


@dataclass(frozen=True, slots=True)
class PageExamples:
    features: CandidateFeatures
    classes: NDArray[np.int64]
    text_kinds: list[TextKind]
    """What OCR read in each, or on a generated page what a faultless OCR would read."""


def page_examples(seed: int, generate: Callable[[int], GeneratedPage] = generate_page) -> PageExamples | None:
    """The examples on one generated page, or None if it has no candidates."""
    page = generate(seed)
    measured = measure_page(page.pixels)
    if not (candidates := find_candidates(measured)):
        return None
    centres = np.array([(each.box.cx, each.box.cy) for each in page.printed]).reshape(-1, 2)
    classes: list[int] = []
    text_kinds: list[TextKind] = []
    for candidate in candidates:
        box, origin = candidate.box.scaled(measured.shrink), candidate.shape.origin
        held = [page.printed[i] for i in np.flatnonzero(((centres > box[:2]) & (centres < box[2:])).all(axis=1))]
        only_codes = all(any(withheld.box.holds_centre(each.box) for withheld in page.withheld) for each in held)
        true_class = class_of(box, origin == "fill", page.withheld) if only_codes else OTHER
        classes.append(true_class)
        # OCR reads through a pale marker as often as not, and may take a pattern for a line of print.
        looks_printed = true_class == SEE_THROUGH or (true_class == OPAQUE and origin == "pattern" and not held)
        if looks_printed and seed % 2:
            text_kinds.append("text")
        else:
            text_kinds.append(kind_of([each.text for each in held]) if held else "not read")
    return PageExamples(describe_candidates(measured, candidates), np.array(classes), text_kinds)


def class_of(box: Box, flat: bool, withheld: Sequence[Withheld]) -> int:
    """The true class of a candidate, from the boxes that were withheld on its page."""
    near = box.padded(4)
    touched = [each for each in withheld if near.y_overlap(each.box) > 0 and near.x_overlap(each.box) > 0]
    shares = [box.share_inside(each.box.padded(2)) for each in touched]
    if sum(shares) < PARTLY:
        # The bare space that touching outlines enclose cannot be told from one more.
        return UNCLEAR if len(touched) > 2 else OTHER
    most = touched[int(np.argmax(shares))]
    if sum(shares) < MOSTLY or most.box.share_inside(box) < (LEAST_OF_FLAT if flat else LEAST_OF_OTHER):
        return UNCLEAR
    return SEE_THROUGH if most.see_through else OPAQUE
