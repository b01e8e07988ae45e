"""Fit the two small models of OCR: `python -m unbinder_training.ocr_models LINES.csv...`.

One gives a word's confidence, and the other tells handwriting from print. Each sheet transcribes page images by line
or by word, in the columns `file, x0, y0, x1, y1, text`, with paths that start from the sheet's folder. A row may also
have `handwritten`, 1 or 0. The coefficients hold no words or pixels.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from unbinder.config.reading import ReadingSettings
from unbinder.geometry import Box, Frame
from unbinder.reading.images import ImageSource
from unbinder.reading.ocr import calibration
from unbinder.reading.ocr.calibration import Calibration, mean_score
from unbinder.reading.ocr.choice import Engines, choose_engines
from unbinder.reading.ocr.engine import OcrWord, TextLine, letters
from unbinder.reading.ocr.second_reading import reread
from unbinder.reading.pixels import grey
from unbinder.reading.scans import handwriting
from unbinder.reading.scans.clean_page import clean_page
from unbinder.reading.scans.recognition import first_reading, respelt
from unbinder.reading.scans.scan import Scan, prepare
from unbinder.spelling import plain
from unbinder.spreadsheets.sheet_rows import read_columns
from unbinder_training.logistic import Example, describe_fit, fit_logistic, ship_models

FOLDS, PENALTY = 5, 1.0
REPORTED_BANDS = (0.2, 0.5, 0.8, 0.95)
READ_AGAIN = 0.95
"""Words with a lower score get a second reading here. That is more than in use, so that the model sees both sides."""


@dataclass(frozen=True, slots=True)
class Transcribed:
    box: Box
    words: frozenset[str]
    handwritten: bool | None


def read_transcripts(sheets: Sequence[Path]) -> dict[Path, list[Transcribed]]:
    """The transcribed boxes of each page image that the sheets name."""
    pages = defaultdict(list)
    for sheet in sheets:
        for _, row in read_columns(sheet, [("file", *Box._fields, "text")])[1]:
            box = Box(*(float(row[side]) for side in Box._fields))
            words = frozenset(map(plain, row["text"].split()))
            handwritten = bool(int(row["handwritten"])) if row.get("handwritten") else None
            pages[sheet.parent / row["file"]].append(Transcribed(box, words, handwritten))
    return pages


def page_examples(path: Path, truth: Sequence[Transcribed], engines: Engines) -> dict[str, list[Example]]:
    """For each model, the page's examples. Words outside the transcribed boxes teach nothing."""
    source = ImageSource(path)
    scan = prepare(source.draw(1, 1.0), Frame(*source.size(1)), engines.first)
    page = clean_page(grey(scan.unwatermarked.pixels), scan.glyph).page
    draft = first_reading(page, engines, coarse=scan.coarse)
    calibrator = Calibration.of(draft.unchecked + draft.final, engines.word_list)
    unchecked, final = (respelt(lines, calibrator.vocabulary) for lines in (draft.unchecked, draft.final))
    doubts = [
        [word.score < READ_AGAIN or calibrator.vocabulary.commonness(plain(word.text)) == 0 for word in line]
        for line in unchecked
    ]
    rereadings = reread(unchecked, doubts, page, engines.careful, calibrator.vocabulary)
    readings = [(line, line) for line in unchecked + final]
    readings += [(words, each.line) for each in rereadings for words in (each.first, each.second)]
    found: dict[str, list[Example]] = {calibration.MODEL: [], handwriting.MODEL: []}
    for words, line in readings:
        found[calibration.MODEL] += _word_examples(words, line, calibrator, truth, scan)
        for unsure, run in ((unsure, list(run)) for unsure, run in groupby(words, handwriting.may_be_handwritten)):
            hands = {each.handwritten for word in run for each in _around(word, truth, scan)}
            if unsure and len(letters(run)) >= handwriting.LEAST_LETTERS and hands in ({True}, {False}):
                found[handwriting.MODEL].append((handwriting.measure(run, page), hands == {True}))
    return found


def _word_examples(
    words: TextLine, line: TextLine, calibrator: Calibration, truth: Sequence[Transcribed], scan: Scan
) -> Iterator[Example]:
    for word in words:
        if letters([word]) and (around := _around(word, truth, scan)):
            right = any(plain(word.text) in each.words for each in around)
            word = replace(word, handwritten=handwriting.may_be_handwritten(word) and bool(around[0].handwritten))
            yield calibrator.features(word, mean_score(line)), right
            # Names are chosen between without the vocabulary, and some pages have no word list.
            if word.other_score or word.engine != calibration.ENGINE:
                yield calibrator.without_vocabulary().features(word, mean_score(line)), right


def _around(word: OcrWord, truth: Sequence[Transcribed], scan: Scan) -> list[Transcribed]:
    box = scan.frame.to_page(word.box.scaled(1 / scan.image.scale))
    return [each for each in truth if each.box.holds_centre(box)]


def cross_validated(pages: Sequence[list[Example]]) -> str:
    """How the model does on pages that it was not fitted on."""
    scored = []
    for fold in range(FOLDS):
        model = fit_logistic([each for at, page in enumerate(pages) if at % FOLDS != fold for each in page], PENALTY)
        model = replace(model, weights=defaultdict(float, model.weights))
        scored += [(model.probability(features), right) for page in pages[fold::FOLDS] for features, right in page]
    predicted, right = np.array(scored).T
    bands = np.digitize(predicted, REPORTED_BANDS)
    return ", ".join(
        f"{(bands == band).sum()} at {predicted[bands == band].mean():.3f} are {right[bands == band].mean():.3f}"
        for band in np.unique(bands)
    )


def fit_and_ship(pages: Sequence[dict[str, list[Example]]]) -> Path:
    models = {}
    for name in (calibration.MODEL, handwriting.MODEL):
        examples = [each for page in pages for each in page[name]]
        models[name] = fit_logistic(examples, PENALTY)
        print(f"{name}: {describe_fit(models[name], examples)}")
        print(f"  held out by page: {cross_validated([page[name] for page in pages])}")
    return ship_models("unbinder.reading.ocr", models)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sheets", nargs="+", type=Path)
    engines = choose_engines(ReadingSettings(), "cpu")
    transcripts = read_transcripts(parser.parse_args().sheets)
    print(f"Wrote {fit_and_ship([page_examples(path, truth, engines) for path, truth in transcripts.items()])}")


if __name__ == "__main__":
    main()
