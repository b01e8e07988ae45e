"""Examples from the development pages of a corpus of real records."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from unbinder.geometry import Box, Frame
from unbinder.reading.hocr import HocrSource
from unbinder.reading.pdf import PdfSource
from unbinder.reading.pixels import grey, has_colour
from unbinder.reading.redactions.box_text import PhraseReader
from unbinder.reading.redactions.candidates import Candidate, find_candidates
from unbinder.reading.redactions.classifier import OPAQUE, OTHER, Weights, classify
from unbinder.reading.redactions.detector import POSSIBLE, SURE, worth_reading
from unbinder.reading.redactions.features import TextKind, describe_candidates
from unbinder.reading.redactions.measured_page import measure_page
from unbinder.reading.scans.scan import prepare
from unbinder.reading.source import open_source
from unbinder.records.reading import PageImage, Pixels
from unbinder_training.redactions.canvas import Withheld
from unbinder_training.redactions.examples import UNCLEAR, PageExamples, class_of

Truth = Literal["boxes", "none", "outlines", "black"]
"""A page's redactions are in `boxes.csv`; or it has none; or they are all of one kind, and the networks label them."""


@dataclass(frozen=True, slots=True)
class PageSource:
    pattern: str
    truth: Truth
    step: int = 1
    """Every so many pages of a long file are used."""


LABELLED_BOXES = "redactions/boxes.csv"
SOURCES = (
    PageSource("redactions/pages/*.png", "boxes"),
    PageSource("emails/release.pdf", "outlines"),
    PageSource("printouts/pdf/*.pdf", "black", 3),
    PageSource("kinds/train/*.jpg", "none"),
    PageSource("forms/train/*.png", "none"),
    PageSource("assorted/scans/*.tiff", "none"),
    PageSource("piles/train.pdf", "none", 3),
)


def corpus_examples(corpus: Path, weights: Weights, read_text: Callable[[Pixels], str]) -> Iterator[PageExamples]:
    """The examples on each page of the `SOURCES` that has candidates."""
    labelled = defaultdict(list)
    with (corpus / LABELLED_BOXES).open() as file:
        for row in csv.DictReader(file):
            labelled[row["file"]].append(Box(*(float(row[edge]) for edge in Box._fields)))
    for source in SOURCES:
        for path in sorted(corpus.glob(source.pattern)):
            for image in prepared_pages(path, source.step):
                boxes = [box.scaled(image.scale) for box in labelled[path.name]]
                if examples := _real_examples(image.pixels, source.truth, boxes, weights, read_text):
                    yield examples


def prepared_pages(path: Path, step: int = 1) -> Iterator[PageImage]:
    """The file's pages, at the resolution that the detector gets them."""
    with closing(open_source(path)) as source:
        if isinstance(source, HocrSource):  # it has no picture
            return
        for number in range(1, source.pages + 1, step):
            if isinstance(source, PdfSource):
                with source.page(number) as page:
                    image = page.draw_scan(text=False)
            else:
                image = source.draw(number, 1)
            pixels = image.pixels if has_colour(image.pixels) else grey(image.pixels)
            yield prepare(PageImage(pixels, image.scale), Frame(*source.size(number)), None).image


def _real_examples(
    pixels: Pixels, truth: Truth, boxes: list[Box], weights: Weights, read_text: Callable[[Pixels], str]
) -> PageExamples | None:
    measured = measure_page(pixels)
    if not (candidates := find_candidates(measured)):
        return None
    features, reader = describe_candidates(measured, candidates), PhraseReader(measured, read_text)
    text_kinds: list[TextKind] = ["not read"] * len(candidates)
    for at in worth_reading(features, weights):
        text_kinds[at] = reader.box_text(candidates[at].box, features.paints[at]).kind
    confidences = 1 - classify(features.with_text_kinds(text_kinds), weights)[:, OTHER]
    withheld = [Withheld(box.scaled(1 / measured.shrink), see_through=False) for box in boxes]

    def true_class(candidate: Candidate, paint: Pixels, confidence: float) -> int:
        flat = candidate.shape.origin == "fill"
        if truth in ("boxes", "none"):
            return class_of(candidate.box, flat, withheld)
        of_the_kind = candidate.shape.is_outline if truth == "outlines" else flat and paint.max() < measured.paper / 4
        if not of_the_kind or confidence < POSSIBLE:
            return OTHER
        return OPAQUE if confidence >= SURE else UNCLEAR

    classes = list(map(true_class, candidates, features.paints, confidences))
    return PageExamples(features, np.array(classes), text_kinds)
