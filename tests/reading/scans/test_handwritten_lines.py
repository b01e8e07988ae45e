"""Marking handwriting, and choosing between the readings of it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pytest
from drawing import picture, typed
from PIL import Image

from unbinder.config.reading import ReadingSettings
from unbinder.geometry import Box
from unbinder.reading.ocr.engine import OcrWord
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.reading.page import PageReader
from unbinder.reading.scans.handwriting import without_guesses
from unbinder.reading.source import open_source

PRINTED = "Harbour Office, North Quay"


@dataclass(frozen=True)
class Scripted:
    """A back end whose network writes the same for every line."""

    text: bytes
    score: float
    device: str = "cpu"

    def load(self, folder, name, threads=None):
        texts = np.frombuffer(self.text + b"\0\0", np.uint8)
        return lambda inputs: [np.tile(row, (len(inputs["pixels"]), 1)) for row in (texts, texts * 0.0 + self.score)]


@pytest.fixture(scope="module")
def letter(tmp_path_factory):
    """A printed heading over thin, slanted and wavering script."""
    written = np.full((700, 1700), 255, np.uint8)
    for row, text in enumerate(["many summers have passed", "since we crossed over", "with warm remembrances"]):
        cv2.putText(written, text, (120, 150 + 180 * row), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 3, 0, 2, cv2.LINE_AA)
    y, x = np.indices(written.shape, np.float32)
    across, down = x + 0.6 * (y % 180 - 130) + 7 * np.sin(x / 17), y + 8 * np.sin(x / 29)
    written = cv2.remap(written, across, down, cv2.INTER_LINEAR, borderValue=255)
    path = tmp_path_factory.mktemp("letter") / "letter.png"
    Image.fromarray(np.vstack([np.array(picture(typed(PRINTED, height=108)[0])), written])).save(path)
    return open_source(path)


def read(letter, backend):
    return PageReader(ReadingSettings(), "cpu", HandwritingReader(backend, Path())).read(letter, 1)[0]


def test_a_likelier_reading_replaces_the_handwritten_lines_and_leaves_the_print(letter):
    reading = read(letter, Scripted(b" Dear Sir , thanks", 0.99))
    assert [word.text for word in reading.words if not word.handwritten] == PRINTED.split()
    assert [word.text for word in reading.words if word.handwritten] == ["Dear", "Sir,", "thanks"] * 3
    assert reading.engine == "tesseract-onnx+rapidocr+trocr"


def test_a_less_likely_reading_is_not_kept(letter):
    reading = read(letter, Scripted(b" zebra", 0.01))
    assert "zebra" not in [word.text for word in reading.words]
    assert "trocr" not in reading.engine


def test_handwritten_guesses_become_one_token_and_a_line_of_them_nothing():
    def line(*confidences):
        return [OcrWord("word", Box(at, 0, at + 1, 1), sure, handwritten=True) for at, sure in enumerate(confidences)]

    assert [(word.text, word.box.x1) for word in without_guesses(line(0.9, 0.1, 0.2))] == [
        ("word", 1),
        ("[UNREADABLE]", 3),
    ]
    assert without_guesses(line(0.1, 0.2)) == []
