"""Reading chosen boxes of a page."""

from collections.abc import Sequence
from dataclasses import replace

from unbinder.geometry import Box, Frame
from unbinder.reading.ocr.engine import Engine, TextLine, confidence
from unbinder.reading.pixels import turned, window
from unbinder.records.reading import Pixels

SIDEWAYS_ASPECT = 2.5


def read_boxes(engine: Engine, pixels: Pixels, boxes: Sequence[Box]) -> list[TextLine]:
    """One line for each box. A tall box, such as a stamp along the margin, is also tried sideways."""
    attempts = [
        (index, Frame(crop.shape[1], crop.shape[0], turn), turned(crop, turn))
        for index, box in enumerate(boxes)
        if (crop := pixels[window(box)]).size
        for turn in ((0, 90, 270) if box.height > SIDEWAYS_ASPECT * box.width else (0,))
    ]
    lines: list[TextLine] = [[] for _ in boxes]
    for (index, frame, _), line in zip(attempts, engine.read_lines([crop for *_, crop in attempts]), strict=True):
        # A lone 1 is tall too, and turned it makes a confident dash.
        if frame.turn and sum(len(word.text) for word in line) < 3:
            continue
        if _weight(line) > _weight(lines[index]):
            rows, columns = window(boxes[index])
            lines[index] = [replace(w, box=frame.to_page(w.box).shifted(columns.start, rows.start)) for w in line]
    return lines


def _weight(line: TextLine) -> float:
    return (0.01 + confidence(line)) * min(3, sum(len(word.text) for word in line))
