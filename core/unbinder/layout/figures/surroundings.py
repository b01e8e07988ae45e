"""The text near figures, sorted by the part it plays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.geometry import Box
from unbinder.layout.bands import Fragment
from unbinder.layout.box_arrays import Boxes, box_array, meeting
from unbinder.layout.figures.ink import is_real_word
from unbinder.layout.page_text import PageText

BODY_WORDS = 6
BODY_FILL = 0.7
CAPTION_GAP = 4
"""In text heights."""
LINE_GAP = 0.6
"""In text heights."""

FIGURE_CAPTION = re.compile(r"(fig(ure)?|chart|graph|diagram|map|photo)\b\.? ?[a-z]{0,3}\d", re.IGNORECASE)
OTHER_CAPTION = re.compile(r"(table|exhibit|source|notes?)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Surroundings:
    words: Boxes
    body: Boxes
    """Running text and captions, at which a figure stops."""
    labels: Boxes
    """Short pieces that a figure may take in."""
    captions: Boxes
    h: float

    def captioned(self, box: Box) -> bool:
        """Whether a figure's caption stands just above or below the box."""
        return bool(meeting(self.captions, box.padded(0, CAPTION_GAP * self.h)).any())


def find_surroundings(lines: Sequence[Fragment], text: PageText) -> Surroundings:
    """The page's lines, sorted into running text, captions and labels."""

    def opens(pattern: re.Pattern[str], line: Fragment) -> bool:
        return bool(pattern.match(" ".join(text.words[index].text for index in line.words[:2])))

    def is_body(line: Fragment) -> bool:
        words = [text.words[index] for index in line.words]
        spelt = sum(is_real_word(word) and sum(map(str.isalpha, word.text)) > 1 for word in words)
        # The names along a chart's axis can be as many, but stand further apart.
        close = sum(word.box.width for word in words) > BODY_FILL * line.box.width
        return (spelt >= BODY_WORDS and close) or opens(OTHER_CAPTION, line)

    h = text.h
    boxes = box_array([line.box for line in lines])
    captions = np.array([opens(FIGURE_CAPTION, line) for line in lines], bool)
    in_body = captions | np.array([is_body(line) for line in lines], bool)
    body = boxes[in_body]
    for index in np.flatnonzero(~in_body):
        # The short last line of a paragraph, or the rest of a line.
        x0, y0, x1, y1 = boxes[index]
        in_body[index] = meeting(body, Box(x0 - h, y0 - LINE_GAP * h, x1 + h, (y0 + y1) / 2)).any()
    words = box_array([word.box for word in text.words if is_real_word(word)])
    return Surroundings(words, boxes[in_body], boxes[~in_body], boxes[captions], h)
