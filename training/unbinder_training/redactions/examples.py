"""The detector's own candidates on a generated page, each with its true class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.redactions.candidates import find_candidates
from unbinder.reading.redactions.classifier import OPAQUE, OTHER, SEE_THROUGH
from unbinder.reading.redactions.features import Appearance, Legend, measure
from unbinder.reading.redactions.legends import legend_of
from unbinder.reading.redactions.survey import survey_page
from unbinder_training.redactions.pages import GeneratedPage, generate_page

UNCLEAR = -1
"""The class of a candidate that is partly withheld, from which nothing is learned."""


@dataclass(frozen=True, slots=True)
class PageExamples:
    appearance: Appearance
    classes: NDArray[np.int64]
    legends: list[Legend]
    """What a faultless OCR would read in each."""


def page_examples(seed: int) -> PageExamples | None:
    page = generate_page(seed)
    survey = survey_page(page.pixels)
    if not (candidates := find_candidates(survey)):
        return None
    centres = np.array([(each.box.cx, each.box.cy) for each in page.printed]).reshape(-1, 2)
    classes, legends = [], []
    for box in (candidate.box.scaled(survey.shrink) for candidate in candidates):
        held = [page.printed[i] for i in np.flatnonzero(((centres > box[:2]) & (centres < box[2:])).all(axis=1))]
        visible = any(not any(w.box.holds_centre(each.box) for w in page.withheld) for each in held)
        classes.append(OTHER if visible else _class_of(box, page))
        # OCR reads through a pale marker as often as not.
        shows = classes[-1] == SEE_THROUGH and seed % 2
        legends.append("text" if shows else legend_of([each.text for each in held]) if held else "not read")
    return PageExamples(measure(survey, candidates), np.array(classes), legends)


def _class_of(box: Box, page: GeneratedPage) -> int:
    shares = [box.share_inside(each.box.padded(2)) for each in page.withheld]
    if sum(shares) < 0.4:
        # The bare space that touching outlines enclose cannot be told from one more.
        touched = sum(box.padded(4).shared_area(each.box) > 0 for each in page.withheld)
        return UNCLEAR if touched > 2 else OTHER
    most = page.withheld[int(np.argmax(shares))]
    if sum(shares) < 0.7 or most.box.share_inside(box) < 0.15:
        return UNCLEAR
    return SEE_THROUGH if most.see_through else OPAQUE
