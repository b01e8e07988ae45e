"""Measures, each from 0 to 1, of how like running text a candidate is."""

from itertools import pairwise
from statistics import median

from unbinder.layout.bands import Fragment, find_bands, holds_prose, runs_as_prose
from unbinder.layout.lines import find_fragments, join_lines
from unbinder.layout.page_text import Barriers, PageText
from unbinder.layout.tables.candidate import Candidate
from unbinder.layout.tables.cells import Column, share
from unbinder.logistic import Features

RUNNING_WORDS = 2.5
SOLID = 0.7
LOWER_CASE = 0.3
"""With fewer of its words in lower case, a candidate is not searched for sentences."""
STRETCHED_SPACE = 1.3
"""Of the line's median space."""


def prose_features(candidate: Candidate) -> Features:
    words = candidate.reading.words
    wordy = not (candidate.divided or candidate.has_values)
    lower_case = share(words[index].text[:1].islower() for index in candidate.words) >= LOWER_CASE
    dividers = Barriers((rule.cx, rule.y0, rule.y1) for rule in candidate.area.strokes.verticals)
    text = PageText(words, candidate.area.h, candidate.area.h, dividers, Barriers(()), right_to_left=False)
    return {
        "starts_mid_sentence": wordy and _mid_sentence(candidate),
        "columns_of_prose": wordy and all(_is_prose(column, text) for column in candidate.columns),
        "cuts_sentences": lower_case and _cut_share(candidate, text),
    }


def _is_prose(column: Column, text: PageText) -> bool:
    bands = find_bands(text.words, (index for cell in column for index in cell.words), text.h, gap=float("inf"))
    return holds_prose([band.fragments[0] for band in bands])


def _mid_sentence(candidate: Candidate) -> float:
    """The share of cells that start in lower case, if they are long or filled from side to side."""
    cells, words = [cell for column in candidate.columns for cell in column], candidate.reading.words
    long = sum(len(cell.words) for cell in cells) >= RUNNING_WORDS * len(cells) and not candidate.table.ruled
    inked = sum(words[index].box.width for cell in cells for index in cell.words)
    room = sum(cell.box.width * len(find_bands(words, cell.words, candidate.area.h)) for cell in cells)
    return share(cell.text[:1].islower() for cell in cells) if long or inked > SOLID * room else 0.0


def _cut_share(candidate: Candidate, text: PageText) -> float:
    """The share of the words that are in sentences which a column cuts at an ordinary space."""
    column = {index: cell.col for cell in candidate.filled for index in cell.words}

    def is_cut(line: Fragment) -> bool:
        pairs = list(pairwise(line.words))
        gaps = [text.words[right].box.x0 - text.words[left].box.x1 for left, right in pairs]
        ordinary = STRETCHED_SPACE * median(gaps)
        return any(column[a] != column[b] and gap <= ordinary for (a, b), gap in zip(pairs, gaps, strict=True))

    lines = join_lines(text, find_fragments(text, column))
    return sum(len(line.words) for line in lines if runs_as_prose(line, text.words) and is_cut(line)) / len(column)
