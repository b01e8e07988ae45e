"""From a page's pixels to its redactions: candidates, a first look, reading what is worth it, and a second look."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.candidates import Candidate, edges_of, find_candidates, shares_inside
from unbinder.reading.redactions.classifier import OPAQUE, OTHER, SEE_THROUGH, classify
from unbinder.reading.redactions.features import Table, measure
from unbinder.reading.redactions.fills import BLACK_BELOW
from unbinder.reading.redactions.grouping import as_passage, divided
from unbinder.reading.redactions.legends import Inscription, PhraseReader
from unbinder.reading.redactions.outlines import with_line
from unbinder.reading.redactions.survey import FILL_CONTRAST, Survey, survey_page
from unbinder.records.reading import PageImage, Pixels, Redaction, RedactionStyle

WORTH_READING, DOUBTFUL, SURE = 0.05, 0.25, 0.6
"""Probabilities that a box is a redaction."""
ROUGH_WORTH = 0.35
COLOURED_ABOVE = 25
SMALLEST_PAGE = 8


@dataclass(frozen=True, slots=True)
class Detection:
    sure: tuple[Redaction, ...] = ()
    """Top to bottom."""
    others: tuple[Redaction, ...] = ()
    """The remaining candidates, however unlikely. The page's words may yet show one to be a redaction."""


def find_redactions(image: PageImage, read_text: Callable[[Pixels], str]) -> Detection:
    """The redactions on an upright page, in page units. `read_text` reads one dark line on white."""
    if min(image.pixels.shape[:2]) < SMALLEST_PAGE:
        return Detection()
    survey = survey_page(image.pixels)
    if not (candidates := find_candidates(survey)):
        return Detection()
    appearance = measure(survey, candidates)
    inscriptions, reader = [Inscription()] * len(candidates), PhraseReader(survey, read_text)
    prior = 1 - classify(appearance.with_legends(["not read"] * len(candidates)))[:, OTHER]
    for at in np.argsort(-prior)[: np.count_nonzero(prior >= WORTH_READING)]:
        inscriptions[at] = reader.inscription(candidates[at].box, appearance.paints[at])
    verdicts = classify(appearance.with_legends([each.legend for each in inscriptions]))
    boxes = [
        _described(survey, *each) for each in zip(candidates, appearance.paints, inscriptions, verdicts, strict=True)
    ]
    sure, others = _without_overlaps(candidates, verdicts)
    found = []
    for _, area in groupby(sorted(sure, key=lambda at: candidates[at].shape.boxes), lambda at: candidates[at].shape):
        parts = [part for at in area for part in divided(survey, boxes[at], inscriptions[at].codes)]
        found += as_passage(survey, parts)

    def on_page(redactions: Sequence[Redaction]) -> tuple[Redaction, ...]:
        scaled = (replace(each, box=each.box.scaled(survey.shrink / image.scale).rounded()) for each in redactions)
        return tuple(sorted(scaled, key=lambda each: (each.box.y0, each.box.x0)))

    return Detection(on_page(found), on_page([boxes[at] for at in others]))


def _described(
    survey: Survey, candidate: Candidate, paint: Pixels, inscription: Inscription, verdict: Table
) -> Redaction:
    confidence, box = round(float(1 - verdict[OTHER]), 2), candidate.box
    style: RedactionStyle = "black" if paint.max() < BLACK_BELOW else "grey"
    if verdict[SEE_THROUGH] > verdict[OPAQUE] and not inscription.code:
        style = "obscured"
    elif candidate.shape.origin == "outline" and paint.min() > survey.paper - FILL_CONTRAST:
        style, box = "outlined", _clipped(with_line(survey, box), survey.box) if confidence >= DOUBTFUL else box
    elif int(paint.max()) - int(paint.min()) > COLOURED_ABOVE:
        style = "coloured"
    return Redaction(box, style, inscription.code, confidence)


def _clipped(box: Box, page: Box) -> Box:
    return Box(max(box.x0, page.x0), max(box.y0, page.y0), min(box.x1, page.x1), min(box.y1, page.y1))


def _without_overlaps(candidates: Sequence[Candidate], verdicts: Table) -> tuple[list[int], list[int]]:
    """The sure candidates that lie in no larger one, and the others that are clear of those."""
    edges, confidences = edges_of(candidates), 1 - verdicts[:, OTHER]
    # A pattern takes in the letters beside it, so a flat box of like size goes first, unless print would be left.
    rough = np.array([c.shape.origin == "pattern" for c in candidates]) & (
        verdicts[:, OPAQUE] > verdicts[:, SEE_THROUGH]
    )
    sizes = np.array([candidate.box.area for candidate in candidates]) * np.where(rough, ROUGH_WORTH, 1)
    inside = shares_inside(edges, edges)
    sure: list[int] = []
    for at in sorted(np.flatnonzero(confidences >= SURE).tolist(), key=lambda at: -sizes[at]):
        if inside[at, sure].sum() < (ROUGH_WORTH if rough[at] else 0.5):
            sure.append(at)
    clear = (inside[:, sure].sum(axis=1) < 0.5) & ~(inside[sure] > 0.5).any(axis=0)
    return sure, np.flatnonzero(clear & (confidences < SURE)).tolist()
