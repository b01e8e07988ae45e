"""From a page's pixels to its redactions: candidates, a first look, reading what is worth it, and a second look."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.candidates import Candidate, find_candidates, shares_inside
from unbinder.reading.redactions.classifier import OPAQUE, OTHER, SEE_THROUGH, Weights, classify
from unbinder.reading.redactions.features import Appearance, Table, measure
from unbinder.reading.redactions.fills import BLACK_BELOW
from unbinder.reading.redactions.grouping import along_pixelation, as_passage, divided
from unbinder.reading.redactions.legends import Inscription, PhraseReader
from unbinder.reading.redactions.outlines import with_line
from unbinder.reading.redactions.survey import FILL_CONTRAST, Survey, survey_page
from unbinder.records.reading import PageImage, Pixels, Redaction, RedactionStyle

POSSIBLE, DOUBTFUL, SURE = 0.05, 0.25, 0.6
"""Probabilities that a box is a redaction."""
WORTH_READING, WORTH_READING_IF_FLAT = 0.15, 0.0005
"""Flat boxes are few, and a light code on one is lost on the page's own OCR, which reads the others anyway."""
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
    inscriptions, verdicts = _read_and_judge(candidates, appearance, PhraseReader(survey, read_text))
    described = zip(candidates, appearance.paints, inscriptions, verdicts, strict=True)
    boxes = [_described(survey, *each) for each in described]
    sure, others = _without_overlaps(candidates, boxes)
    found = []
    for _, area in groupby(sorted(sure, key=lambda at: candidates[at].shape.boxes), lambda at: candidates[at].shape):
        parts = [part for at in area for part in divided(survey, boxes[at], inscriptions[at].codes)]
        found += as_passage(survey, parts)

    def on_page(redactions: Sequence[Redaction]) -> tuple[Redaction, ...]:
        scaled = (replace(each, box=each.box.scaled(survey.shrink / image.scale).rounded()) for each in redactions)
        return tuple(sorted(scaled, key=lambda each: (each.box.y0, each.box.x0)))

    return Detection(on_page(found), on_page([boxes[at] for at in others]))


def _read_and_judge(
    candidates: Sequence[Candidate], appearance: Appearance, reader: PhraseReader
) -> tuple[list[Inscription], Table]:
    read: dict[int, Inscription] = {}

    def judged(unread: Iterable[int]) -> Table:
        read.update((at, reader.inscription(candidates[at].box, appearance.paints[at])) for at in unread)
        return classify(appearance.with_legends([read.get(at, Inscription()).legend for at in range(len(candidates))]))

    verdicts = judged(worth_reading(appearance))
    # The codes in some boxes make others like them worth reading too.
    if vouched := [at for at in np.flatnonzero(verdicts[:, OTHER] <= 1 - POSSIBLE).tolist() if at not in read and read]:
        verdicts = judged(vouched)
    return [read.get(at, Inscription()) for at in range(len(candidates))], _shared(candidates, verdicts)


def worth_reading(appearance: Appearance, weights: Weights | None = None) -> list[int]:
    """The candidates whose print may change the verdict, the likeliest first."""
    priors = 1 - classify(appearance.with_legends(["not read"] * len(appearance.flat)), weights)[:, OTHER]
    enough = priors >= np.where(appearance.flat, WORTH_READING_IF_FLAT, WORTH_READING)
    return [at for at in np.argsort(-priors).tolist() if enough[at]]


def _shared(candidates: Sequence[Candidate], verdicts: Table) -> Table:
    """A doubtful step of a stepped area takes the verdict on the whole, where that is surer."""
    parts = defaultdict(list)
    for at, candidate in enumerate(candidates):
        parts[id(candidate.shape)].append(at)
    for own in (own for own in parts.values() if len(own) > 1):
        whole = np.average(verdicts[own], axis=0, weights=[candidates[at].box.area for at in own])
        verdicts[[at for at in own if whole[OTHER] < verdicts[at, OTHER] <= 1 - DOUBTFUL]] = whole
    return verdicts


def _described(
    survey: Survey, candidate: Candidate, paint: Pixels, inscription: Inscription, verdict: Table
) -> Redaction:
    confidence, box = round(float(1 - verdict[OTHER]), 2), candidate.box
    if inscription.legend == "code" and candidate.shape.origin in ("fill", "outline"):
        confidence = max(confidence, SURE)  # only a redaction says this
    style: RedactionStyle = "black" if paint.max() < BLACK_BELOW else "grey"
    if verdict[SEE_THROUGH] > verdict[OPAQUE] and not inscription.code:
        style, box = "obscured", along_pixelation(survey, box) if confidence >= DOUBTFUL else box
    elif candidate.shape.is_outline and paint.min() > survey.paper - FILL_CONTRAST:
        style, box = "outlined", _clipped(with_line(survey, box), survey.box) if confidence >= DOUBTFUL else box
    elif int(paint.max()) - int(paint.min()) > COLOURED_ABOVE:
        style = "coloured"
    return Redaction(box, style, inscription.code, confidence)


def _clipped(box: Box, page: Box) -> Box:
    return Box(max(box.x0, page.x0), max(box.y0, page.y0), min(box.x1, page.x1), min(box.y1, page.y1))


def _without_overlaps(candidates: Sequence[Candidate], boxes: Sequence[Redaction]) -> tuple[list[int], list[int]]:
    """The sure candidates that lie in no larger one, and the others that are clear of those."""
    edges, confidences = np.array([each.box for each in boxes], np.float32), np.array([b.confidence for b in boxes])
    # What was found at half size takes in letters beside it, so an exact box goes first, unless print would be left.
    rough = np.array([each.shape.origin in ("pattern", "broken outline") for each in candidates])
    rough &= np.array([each.style != "obscured" for each in boxes])
    sizes = np.array([each.box.area for each in boxes]) * np.where(rough, ROUGH_WORTH, 1)
    inside = shares_inside(edges, edges)
    sure: list[int] = []
    for at in sorted(np.flatnonzero(confidences >= SURE).tolist(), key=lambda at: -sizes[at]):
        if inside[at, sure].sum() < (ROUGH_WORTH if rough[at] else 0.5):
            sure.append(at)
    clear = (inside[:, sure].sum(axis=1) < 0.5) & ~(inside[sure] > 0.5).any(axis=0)
    return sure, np.flatnonzero(clear & (confidences < SURE)).tolist()
