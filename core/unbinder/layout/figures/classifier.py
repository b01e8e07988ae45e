"""What kind of figure a patch of ink is: two tests, then logistic regression."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.layout.figures.ink import Ink
from unbinder.layout.figures.segments import segment_angles

FigureKind = Literal["chart", "photo", "drawing", "table"]

TABLE_TEXT_SHARE = 0.5
STRAY_TEXT_SHARE = 0.02
"""OCR reads this much into a photograph, and where it does so means nothing."""
PHOTO_MEAN = 0.4
PHOTO_DEVIATION = 0.15
PHOTO_TEXTURE = 0.3
ANGLE_TOLERANCE = 3
"""In degrees."""
THUMBNAIL = 96
"""In pixels. At this size halftone dots blend into the tones they stand for."""
INKED_BELOW = 235
FLAT_CONTRAST, EDGE_CONTRAST = 2, 60
"""In grey levels, between neighbouring pixels of the thumbnail."""
OUTLINE_KERNEL = (5, 5)
SHORTEST_SEGMENT = 6
"""In pixels."""


class Features(NamedTuple):
    text_share: float
    mark_share: float
    """Of the ink, what is neither text nor rules."""
    column_mean: float
    column_deviation: float
    log_segments: float
    parallel_share: float
    perpendicular_share: float
    square_share: float
    """Of the segments, those that are horizontal or vertical."""
    texture: float
    """The share of the area where mid or dark tones change gradually."""
    flat_share: float
    """The share of the area that one even tone fills."""
    x_axis: float
    """The longest horizontal line in the lower half, against the width."""
    y_axis: float
    """The longest vertical line in the left half, against the height."""
    margin_text: float
    """How much of the text lies along the left and bottom, where a chart has its scales."""
    log_size: float
    """The shorter side, in text heights."""


def measure(ink: Ink, box: Box) -> Features:
    """The features of the ink in a box."""
    window = ink.window(box)
    text, rest = ink.text[window], ink.rest[window]
    height, width = rest.shape
    columns = (text | rest).mean(axis=0)
    # Filled bars have straight sides but no thin lines, so it is their outlines that are chained.
    outline = cv2.subtract(rest, cv2.erode(rest, np.ones(OUTLINE_KERNEL, np.uint8), borderValue=0))
    angles = segment_angles(outline, max(SHORTEST_SEGMENT, round(ink.h)))
    degrees = np.bincount(np.round(angles).astype(int) % 180, minlength=180)
    near = sum(np.roll(degrees, shift) for shift in range(-ANGLE_TOLERANCE, ANGLE_TOLERANCE + 1))
    pairs = max(1, len(angles) * (len(angles) - 1))
    thumbnail = cv2.resize(ink.grey[window], (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
    around = np.ones((3, 3), np.uint8)
    inked = cv2.dilate(thumbnail, around) < INKED_BELOW
    contrast = cv2.morphologyEx(thumbnail, cv2.MORPH_GRADIENT, around)
    text_ink = int(text.sum())
    all_ink = max(1, text_ink + int(rest.sum()))
    labelled = text_ink > STRAY_TEXT_SHARE * all_ink
    return Features(
        text_share=text_ink / all_ink,
        mark_share=int(ink.marks[window].sum()) / all_ink,
        column_mean=float(columns.mean()),
        column_deviation=float(columns.std()),
        log_segments=float(np.log1p(len(angles))),
        parallel_share=float(degrees @ near - len(angles)) / pairs,
        perpendicular_share=float(degrees @ np.roll(near, 90)) / pairs,
        square_share=float(np.take(near, (0, 90)).sum()) / max(1, len(angles)),
        texture=float((inked & (contrast > FLAT_CONTRAST) & (contrast < EDGE_CONTRAST)).mean()),
        flat_share=float((inked & (contrast <= FLAT_CONTRAST)).mean()),
        x_axis=float(outline[height // 2 :].mean(axis=1).max()),
        y_axis=float(outline[:, : width // 2 + 1].mean(axis=0).max()),
        margin_text=1 - int(text[: height * 4 // 5, width // 5 :].sum()) / text_ink if labelled else 0.0,
        log_size=float(np.log(min(height, width) / ink.h)),
    )


def classify(features: Features, captioned: bool = False) -> FigureKind:
    """The kind of figure.

    `table` stands for anything mostly text, which is left to tables and paragraphs unless captioned as a figure.
    """
    if features.text_share > TABLE_TEXT_SHARE and not captioned:
        return "table"
    even = features.column_mean > PHOTO_MEAN and features.column_deviation < PHOTO_DEVIATION
    # Stacked bars and charts on a tinted ground are as evenly inked as a photograph, but in flat colours.
    if even and features.texture > PHOTO_TEXTURE:
        return "photo"
    model = _model()
    scores = np.array(model["weights"]) @ [getattr(features, name) for name in model["features"]] + model["biases"]
    ranked = sorted(zip(-scores, model["kinds"], strict=True))
    return next(kind for _, kind in ranked if kind != "table" or not captioned)


@cache
def _model() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("coefficients.json").read_bytes())
