"""RapidOCR's two networks, which run in the worker that reads the page or in the process that holds a GPU.

On a GPU, ONNX Runtime plans its convolutions again whenever a session's input changes shape. So there each session
is given one shape for life: lines are packed into rows of one width, and a page is laid on one of two canvases.
"""

import importlib.util
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from unbinder.config.run import Device
from unbinder.execution.backend import Inputs, Network, Outputs, onnx_network, session_options
from unbinder.execution.cache import cached
from unbinder.execution.calls import NetworkId, ask, ocr_route
from unbinder.reading.ocr.steps import Steps
from unbinder.records.reading import Pixels

LINE_HEIGHT = 48
STEP = 8
"""The recogniser gives one answer for this many pixels across."""
MAP_STRIDE = 2
"""The detector gives one answer for this many pixels across."""
MAX_LINE_WIDTH = 3200 - STEP
ROW_WIDTH, ROW_GAP = 3200, 4 * STEP
CANVAS = (1280, 1024)
"""The most that the detector is given, either way round."""
FIXED_ROWS = {"rec": 8, "det-portrait": 1, "det-landscape": 1}
"""How many pictures each session with a fixed shape takes at a time."""
CPU_BATCH = 4

Place = tuple[int, int]
"""A line's row, and the column at which it starts."""


@dataclass(frozen=True, slots=True)
class RapidNetworks:
    """A back end whose networks take grey pixels, and answer in a few bytes."""

    device: Device
    half: bool
    latin: bool
    fixed_shapes: bool

    @property
    def characters(self) -> list[str]:
        return _converted("rec", self.latin, self.half)[1]

    def detect(self, picture: Pixels) -> Pixels:
        """The odds of text, from 0 to 255, in a picture that fits the `CANVAS` and whose sides divide by 32."""
        (height, width), name = picture.shape, "det"
        if self.fixed_shapes:
            name, (rows, columns) = ("det-portrait", CANVAS) if height >= width else ("det-landscape", CANVAS[::-1])
            picture = np.pad(picture, ((0, rows - height), (0, columns - width)), constant_values=255)
        return self._run(name, picture[None])[0][0, 0, :height, : width // MAP_STRIDE]

    def recognise(self, lines: Sequence[Pixels]) -> list[Steps]:
        """The lines are at most `MAX_LINE_WIDTH` wide, and of one height: with fixed shapes, `LINE_HEIGHT`."""
        widths = [(line.shape[1] + 2 * STEP - 1) // STEP * STEP for line in lines]
        answers: dict[int, Steps] = {}
        for width, places in packed(widths) if self.fixed_shapes else _by_width(widths):
            batch = np.full((1 + max(row for row, _ in places.values()), len(lines[0]), width), 255, np.uint8)
            for index, (row, start) in places.items():
                batch[row, :, start : start + lines[index].shape[1]] = lines[index]
            codes, odds = self._run("rec", batch)
            for index, (row, start) in places.items():
                span = slice(start // STEP, (start + widths[index]) // STEP)
                answers[index] = Steps(codes[row, span], odds[row, span].astype(np.float32), self.characters)
        return [answers[index] for index in range(len(lines))]

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        options = session_options(1)
        # Where every page has another shape, the detector's arena would only grow.
        options.enable_cpu_mem_arena = name != "det"
        options.enable_mem_pattern = False
        model, _ = _converted(name.partition("-")[0], self.latin, self.half)
        network = onnx_network(model, self.device, options, self.half)
        return partial(in_full_batches, network, FIXED_ROWS[name]) if self.fixed_shapes else network

    def _run(self, name: str, batch: Pixels) -> Outputs:
        return ask(ocr_route.get(), NetworkId(self, Path(), name), {"pixels": batch})


def in_full_batches(network: Network, rows: int, inputs: Inputs) -> Outputs:
    """Run the network on exactly so many pictures at a time, making up the last batch with white ones."""
    pixels = inputs["pixels"]
    padded = np.pad(pixels, ((0, -len(pixels) % rows), (0, 0), (0, 0)), constant_values=255)
    parts = [network({"pixels": padded[start : start + rows]}) for start in range(0, len(padded), rows)]
    return [np.concatenate(outputs)[: len(pixels)] for outputs in zip(*parts, strict=True)]


def packed(widths: Sequence[int]) -> list[tuple[int, dict[int, Place]]]:
    """One batch, in which each line goes into the first row that has room, longest first."""
    filled: list[int] = []
    places = {}
    for index in sorted(range(len(widths)), key=lambda index: -widths[index]):
        row = next((row for row, start in enumerate(filled) if start + widths[index] <= ROW_WIDTH), len(filled))
        if row == len(filled):
            filled.append(0)
        places[index] = row, filled[row]
        filled[row] += widths[index] + ROW_GAP
    return [(ROW_WIDTH, places)] if places else []


def _by_width(widths: Sequence[int]) -> list[tuple[int, dict[int, Place]]]:
    """Batches of lines of one width, since a CPU pays for padding."""
    batches: list[tuple[int, dict[int, Place]]] = []
    for index in sorted(range(len(widths)), key=widths.__getitem__):
        if not batches or batches[-1][0] != widths[index] or len(batches[-1][1]) == CPU_BATCH:
            batches.append((widths[index], {}))
        places = batches[-1][1]
        places[index] = len(places), 0
    return batches


@cache
def _converted(task: str, latin: bool, half: bool) -> tuple[bytes, list[str]]:
    """The model for `det` or `rec`, and the character of each of the recogniser's codes."""

    def convert() -> bytes:
        # Importing onnx takes as long as reading a page.
        import onnx

        from unbinder.reading.ocr import graph_ends
        from unbinder.reading.ocr.quantise import lighten_recogniser

        model, characters = onnx.load(_model(task)), []
        if task == "rec":
            characters = lighten_recogniser(model, latin=latin, integers=not half)
            graph_ends.take_any_height(model.graph)
            graph_ends.give_likeliest_characters(model.graph)
        else:
            graph_ends.give_map_in_bytes(model.graph, MAP_STRIDE)
        graph_ends.take_grey_pixels(model.graph)
        return json.dumps(characters).encode() + b"\n" + model.SerializeToString()

    kind = f"-{'latin' if latin else 'all'}-{'floats' if half else 'integers'}" if task == "rec" else ""
    converters = [Path(__file__).with_name(f"{name}.py") for name in ("quantise", "graph_ends", "steps")]
    characters, _, model = cached(f"ocr/rapidocr-{task}{kind}", [_model(task), *converters], convert).partition(b"\n")
    return model, json.loads(characters)


def _model(task: str) -> Path:
    package = importlib.util.find_spec("rapidocr")
    assert package and package.origin
    return max((Path(package.origin).parent / "models").glob(f"*_{task}_*.onnx"))
