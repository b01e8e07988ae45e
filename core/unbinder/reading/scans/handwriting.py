"""Telling handwriting from print, and having it read by an engine made for it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import cv2
import numpy as np

from unbinder.logistic import Features, shipped_models
from unbinder.reading.ocr.calibration import mean_score
from unbinder.reading.ocr.engine import OcrWord, TextLine, box_of, confidence, letters, shifted
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.reading.ocr.rapid import Rapid
from unbinder.reading.pixels import relative_ink, window
from unbinder.reading.scans.ink import CleanPage
from unbinder.records.reading import UNREADABLE

MODEL = "handwriting"
HANDWRITTEN, AMONG_HANDWRITING, MOSTLY_WRITTEN = 0.5, 0.1, 0.3
"""How likely a run must be to be marked; and how likely where this share of the words are marked anyway."""
PRINT_SCORE, PRINT_HEIGHT = 0.95, 1.8
"""A run that is read this surely, and is no more than this many glyphs tall, is not worth measuring."""
LEAST_LETTERS = 3
MEASURED_HEIGHT, MEASURED_WIDTH, DIRECTIONS = 32, 400, 8
GUESS = 0.35
"""A handwritten word that is less likely to be right is not given."""
MARGIN = 0.15
"""Around a line for the handwriting engine, against its height."""


def with_handwriting_marked(lines: Sequence[TextLine], page: CleanPage) -> list[TextLine]:
    """The lines with `handwritten` set on each run of words whose strokes look written."""
    runs = [[list(run) for _, run in groupby(line, may_be_handwritten)] for line in lines]
    judged = [(run, _probability(run, page)) for line in runs for run in line if may_be_handwritten(run[0])]
    written = sum(len(run) for run, probability in judged if probability >= HANDWRITTEN)
    least = AMONG_HANDWRITING if written > MOSTLY_WRITTEN * sum(map(len, lines)) else HANDWRITTEN
    for run, probability in judged:
        if probability >= least:
            run[:] = [replace(word, handwritten=True) for word in run]
    return [[word for run in line for word in run] for line in runs]


def _probability(run: TextLine, page: CleanPage) -> float:
    if len(letters(run)) < LEAST_LETTERS:
        return 0.0
    if mean_score(run) >= PRINT_SCORE and box_of(run).height < PRINT_HEIGHT * page.glyph:
        return 0.0
    return shipped_models("unbinder.reading.ocr")[MODEL].probability(measure(run, page))


def may_be_handwritten(word: OcrWord) -> bool:
    """Whether RapidOCR alone read the word. What Tesseract has read is print, since it can read nothing else."""
    return word.engine == Rapid.name and word.other_score <= 0 and not word.turn


def measure(words: TextLine, page: CleanPage) -> Features:
    """The features of some words' strokes.

    Print stands on a baseline, in upright strokes of one weight. Handwriting is thin, slanted and joined.
    """
    box = box_of(words)
    crop = page.pixels[window(box)]
    width = max(2, round(crop.shape[1] * MEASURED_HEIGHT / len(crop)))
    crop = cv2.resize(crop, (width, MEASURED_HEIGHT), interpolation=cv2.INTER_AREA)[:, :MEASURED_WIDTH]
    ink = relative_ink(crop)
    strength, angle = cv2.cartToPolar(*(cv2.Sobel(crop, cv2.CV_32F, across, 1 - across) for across in (1, 0)))
    bins = np.rint(angle * (DIRECTIONS / math.pi)).astype(np.intp) % DIRECTIONS
    edges = np.bincount(bins.ravel(), strength.ravel(), DIRECTIONS) + 1
    rows = ink.sum(axis=1) + 0.01
    return {
        **{f"edges_{at}": share for at, share in enumerate((edges / edges.mean() - 1).tolist())},
        "ink": float(ink.mean()),
        "stroke": math.log((np.count_nonzero(ink) + 1) / (np.count_nonzero(ink[:, 1:] > ink[:, :-1]) + 1)),
        "baseline": float((rows[:-2] - np.append(rows, 0)[3:]).max() / rows.max()),
        "body": float((rows > rows.max() / 2).mean()),
        "height": math.log(box.height / page.glyph),
        "length": math.log(len(letters(words))),
        "score": 4 * mean_score(words),
    }


def read_handwriting(lines: list[TextLine], page: CleanPage, reader: HandwritingReader) -> list[TextLine]:
    """The reader's words in place of each handwritten run, where they are likelier than the calibrated first ones."""
    runs = [[list(run) for _, run in groupby(line, lambda word: word.handwritten)] for line in lines]
    written = [run for line in runs for run in line if run[0].handwritten]
    areas = [window(box.padded(MARGIN * box.height)) for box in map(box_of, written)]
    reads = reader.read_lines([page.pixels[area] for area in areas])
    for run, (rows, columns), read in zip(written, areas, reads, strict=True):
        if confidence(read) > confidence(run):
            run[:] = shifted(read, columns.start, rows.start)
    return [[word for run in line for word in run] for line in runs]


def without_guesses(line: TextLine) -> TextLine:
    """The line with a token for each run of handwritten words that are probably wrong; nothing if all are."""
    if all(map(_is_guess, line)):
        return []
    words: TextLine = []
    for guessed, group in groupby(line, _is_guess):
        run = list(group)
        words += [OcrWord(UNREADABLE, box_of(run), 0.0, handwritten=True)] if guessed else run
    return words


def _is_guess(word: OcrWord) -> bool:
    return word.handwritten and word.confidence < GUESS
