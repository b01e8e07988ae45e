"""Where one redaction ends and the next begins, among boxes that touch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.pixels import runs
from unbinder.reading.redactions.candidates import Candidate
from unbinder.reading.redactions.fills import BLACK_BELOW
from unbinder.reading.redactions.masks import crop
from unbinder.reading.redactions.measured_page import MAX_LINE_HEIGHT, MeasuredPage
from unbinder.records.reading import Redaction

SEAM_CONTRAST = 10
TINTED = 0.25
"""The share of a column of pixels that is darker than paper, where a pixelated patch goes on."""
FRAGMENT = 0.5
"""The share of its patch's width below which a candidate is a fragment."""
EDGE_PIXELS = 3
LABEL_REACH = 15
"""In letter heights: how far before a value its label may stand."""


def divided(page: MeasuredPage, whole: Redaction, codes: Mapping[Box, str]) -> list[Redaction]:
    """Several redactions, where boxes with the same code in each have run together in a row or a stack."""
    box, phrases = whole.box, sorted(codes, key=lambda phrase: phrase.y0)
    if len(codes) < 2 or len(set(codes.values())) > 1 or whole.style == "outlined":
        return [whole]
    step = box.height / len(codes)
    if step > MAX_LINE_HEIGHT * page.letter:
        return [whole]
    if all(above.y1 <= below.y0 for above, below in pairwise(phrases)):
        parts = [box._replace(y0=box.y0 + at * step, y1=box.y0 + (at + 1) * step) for at in range(len(codes))]
    elif all(left.y_overlap(right) > 0 for left, right in pairwise(sorted(phrases))):
        parts = [box._replace(x0=x0, x1=x1) for x0, x1 in pairwise(_cuts(page, box, sorted(phrases)))]
    else:
        parts = [box]
    return [replace(whole, box=part) for part in parts if part.area]


def _cuts(page: MeasuredPage, box: Box, row: Sequence[Box]) -> list[float]:
    """Where boxes in a row meet, from the left edge to the right. `row` has the box of each one's code."""
    cuts = [box.x0]
    tone = int(page.paint(box).min())
    for left, right in pairwise(row):
        between = crop(page.tones, box._replace(x0=left.x1, x1=right.x0))
        seam = np.abs(between.astype(int) - tone).mean(axis=0)
        # With no seam to see, take the code to be centred in its box.
        centred = max(min(2 * left.cx - cuts[-1], right.x0), left.x1)
        cuts.append(left.x1 + int(seam.argmax()) if seam.size and seam.max() > SEAM_CONTRAST else centred)
    return [*cuts, box.x1]


def along_pixelation(page: MeasuredPage, box: Box) -> Box:
    """A pale box widened over the rest of its blocks, which are too faint in places to make a candidate."""
    if crop(page.tones, box).min() < BLACK_BELOW:
        return box
    rows = crop(page.tones, box._replace(x0=0, x1=page.box.x1))
    tinted = ((rows < page.paper - SEAM_CONTRAST).mean(axis=0) > TINTED) & (rows.min(axis=0) > BLACK_BELOW)
    return enclose([box, *(box._replace(x0=x0, x1=x1) for x0, x1 in runs(tinted) if x1 > box.x0 and x0 < box.x1)])


def with_whole_patches(page: MeasuredPage, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates, with each fragment of a pale pixelated patch widened to the patch, which is judged as one."""
    whole: list[Candidate] = []
    patches: list[Box] = []
    for candidate in candidates:
        box = along_pixelation(page, candidate.box) if candidate.shape.origin == "pattern" else candidate.box
        if candidate.box.width > FRAGMENT * box.width:
            whole.append(candidate)
        elif not any(patch.holds_centre(box) for patch in patches):
            patches.append(box)
            whole.append(Candidate(box, replace(candidate.shape, boxes=(box,)), readable=False))
    return whole


def as_passage(page: MeasuredPage, parts: list[Redaction]) -> list[Redaction]:
    """One redaction, if the touching parts are the ragged lines of a passage with nothing between or beside them."""
    whole, letter = enclose(part.box for part in parts), page.letter
    if len(parts) < 2 or any(part.code or part.box.x0 - whole.x0 > letter for part in parts):
        return parts
    beside = (
        whole._replace(x0=whole.x0 - LABEL_REACH * letter, x1=whole.x0),
        whole._replace(x0=whole.x1).padded(letter, 0),
    )
    rest = (part.box._replace(x0=part.box.x1 + EDGE_PIXELS, x1=whole.x1).padded(0, -EDGE_PIXELS) for part in parts)
    if any(map(page.letters_in, beside)) or any(crop(page.ink, box).any() for box in rest):
        return parts
    return [replace(min(parts, key=lambda part: part.confidence), box=whole)]
