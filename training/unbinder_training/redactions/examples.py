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


@dataclass(frozen=True, slots=True)
class PageExamples:
    features: CandidateFeatures
    classes: NDArray[np.int64]
    text_kinds: list[TextKind]
    """What a faultless OCR would read in each."""


def page_examples(seed: int, generate: Callable[[int], GeneratedPage] = generate_page) -> PageExamples | None:
    page = generate(seed)
    measured = measure_page(page.pixels)
    if not (candidates := find_candidates(measured)):
        return None
    centres = np.array([(each.box.cx, each.box.cy) for each in page.printed]).reshape(-1, 2)
    classes, text_kinds = [], []
    for candidate in candidates:
        box = candidate.box.scaled(measured.shrink)
        held = [page.printed[i] for i in np.flatnonzero(((centres > box[:2]) & (centres < box[2:])).all(axis=1))]
        visible = any(not any(w.box.holds_centre(each.box) for w in page.withheld) for each in held)
        classes.append(OTHER if visible else class_of(box, candidate.shape.origin == "fill", page.withheld))
        # OCR reads through a pale marker as often as not, and may take a pattern for a line of print.
        patterned = classes[-1] == OPAQUE and candidate.shape.origin == "pattern" and not held
        shows = (classes[-1] == SEE_THROUGH or patterned) and seed % 2
        text_kinds.append("text" if shows else kind_of([each.text for each in held]) if held else "not read")
    return PageExamples(describe_candidates(measured, candidates), np.array(classes), text_kinds)


def class_of(box: Box, flat: bool, withheld: Sequence[Withheld]) -> int:
    shares = [box.share_inside(each.box.padded(2)) for each in withheld]
    if sum(shares) < 0.4:
        # The bare space that touching outlines enclose cannot be told from one more.
        touched = sum(box.padded(4).shared_area(each.box) > 0 for each in withheld)
        return UNCLEAR if touched > 2 else OTHER
    most = withheld[int(np.argmax(shares))]
    if sum(shares) < 0.7 or most.box.share_inside(box) < (0.15 if flat else 0.5):
        return UNCLEAR
    return SEE_THROUGH if most.see_through else OPAQUE
