"""Fitting the word boxes of Tesseract's library to the ink.

It stretches some boxes to a speck or into the next line, and where letters touch it gives one word's
letters to its neighbour's box. A word that is read again must be cut out exactly.
"""

from dataclasses import replace
from itertools import accumulate, pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.ocr.engine import OcrWord, TextLine, box_of
from unbinder.reading.pixels import emptiest_column, relative_ink, runs, window
from unbinder.records.reading import Pixels

OVERLAP = 2
"""In pixels."""
CUT_REACH = 1.3
"""How far a space may lie from where equal characters would put it, in characters."""
SPACE_WIDTH = 0.6
"""In characters."""
LEAST_WORDS, SLACK = 3, 0.45
"""With so many words a line's usual top and bottom are known, and a word may pass them by this share of its height."""
SIDEWAYS_ASPECT = 2


def fit_to_ink(line: TextLine, pixels: Pixels, ink: Pixels) -> TextLine:
    """The line with each word's box drawn around that word's ink alone. A sideways line is left as it is."""
    if not line or box_of(line).height > SIDEWAYS_ASPECT * box_of(line).width:
        return line
    if len(line) >= LEAST_WORDS:
        top, bottom = median(word.box.y0 for word in line), median(word.box.y1 for word in line)
        slack = SLACK * (bottom - top)
        line = [_between(word, top - slack, bottom + slack) for word in line]
    groups = [line[:1]]
    for word in line[1:]:
        # Right-to-left lines overlap by this measure everywhere, and are left alone.
        if line[0].box.x0 < line[-1].box.x1 and word.box.x0 < max(other.box.x1 for other in groups[-1]) - OVERLAP:
            groups[-1].append(word)
        else:
            groups.append([word])
    parted = (word for group in groups for word in (_recut(group, pixels, ink) if len(group) > 1 else group))
    return [_trimmed(word, pixels, ink) for word in parted]


def _between(word: OcrWord, top: float, bottom: float) -> OcrWord:
    """The word, cut back if it pokes out of its line at one end only. One that is tall at both is larger print."""
    above, below = word.box.y0 < top, word.box.y1 > bottom
    if above == below or word.box.y1 <= top or word.box.y0 >= bottom:
        return word
    return replace(word, box=word.box._replace(y0=max(top, word.box.y0), y1=min(bottom, word.box.y1)))


def _ink_in(box: Box, pixels: Pixels, ink: Pixels) -> NDArray[np.bool_]:
    """The ink in a box. By the page's threshold alone, only the darkest few pixels of a grey word would be ink."""
    return (ink[window(box)] > 0) | relative_ink(pixels[window(box)])


def _recut(words: TextLine, pixels: Pixels, ink: Pixels) -> TextLine:
    """Words whose boxes overlap, parted again at the gaps nearest to where their lengths put the spaces."""
    box = box_of(words)
    _, columns = window(box)
    patch = _ink_in(box, pixels, ink)
    ends = list(accumulate(len(word.text) + SPACE_WIDTH for word in words))
    step = patch.shape[1] / (ends[-1] - SPACE_WIDTH)
    spaces = [(end - SPACE_WIDTH / 2) * step for end in ends[:-1]]
    amounts = patch.sum(axis=0)
    cuts = sorted(emptiest_column(amounts, x - CUT_REACH * step, x + CUT_REACH * step) for x in spaces)
    parted = []
    for word, (start, end) in zip(words, pairwise([0, *cuts, patch.shape[1]]), strict=True):
        inked = runs(patch[:, start:end].any(axis=0)) or [(0, 1)]
        left = columns.start + start
        parted.append(replace(word, box=box._replace(x0=left + inked[0][0], x1=left + inked[-1][1])))
    return parted


def _trimmed(word: OcrWord, pixels: Pixels, ink: Pixels) -> OcrWord:
    """The word without the specks above and below it."""
    rows, _ = window(word.box)
    counts = _ink_in(word.box, pixels, ink).sum(axis=1)
    bands = runs(counts > 0)
    if len(bands) > 1 and any(map(str.isalnum, word.text)):
        top, bottom = max(bands, key=lambda band: counts[band[0] : band[1]].sum())
        # The dot of an i, or an accent, lies close above.
        bands = [band for band in bands if top - (bottom - top) / 3 <= band[1] <= bottom]
    if not bands:
        return word
    return replace(word, box=word.box._replace(y0=rows.start + bands[0][0], y1=rows.start + bands[-1][1]))
