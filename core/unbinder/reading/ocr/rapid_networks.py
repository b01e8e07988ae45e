"""RapidOCR's two networks, which run in the worker that reads the page or in the process that holds a GPU."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbinder.config.run import Device
from unbinder.execution.backend import Network, Outputs, onnx_network, session_options
from unbinder.execution.cache import cached
from unbinder.execution.calls import NetworkId, ask, ocr_route, run_here
from unbinder.reading.ocr.fixed_shapes import (
    ROW_WIDTH,
    ROWS_A_RUN,
    Place,
    from_half_bytes,
    in_full_batches,
    in_half_bytes,
    in_slots,
    pack_lines,
)
from unbinder.reading.ocr.steps import Steps
from unbinder.records.reading import Pixels

LINE_HEIGHT = 48
STEP = 8
"""The recogniser gives one answer for this many pixels across."""
MAP_STRIDE = 2
"""The detector gives one answer for this many pixels across."""
MAX_LINE_WIDTH = ROW_WIDTH - STEP
CANVAS = (1280, 1024)
"""The most that the detector is given, either way round. With fixed shapes, a page is laid on it."""
CPU_BATCH = 4


@dataclass(frozen=True, slots=True)
class RapidNetworks:
    """A back end whose networks take grey pixels, and answer in a few bytes."""

    device: Device
    half: bool
    latin: bool
    fixed_shapes: bool
    in_worker: bool = False
    """Whether they run in the worker even when it has a route to another process."""

    @property
    def characters(self) -> list[str]:
        """The character of each of the recogniser's codes."""
        return _converted("rec", self.latin, self.half)[1]

    def detect(self, picture: Pixels) -> Pixels:
        """The probability of text, from 0 to 255, in a picture that fits the `CANVAS` and whose sides divide by 32."""
        if not self.fixed_shapes:
            return self._run("det", pixels=picture[None])[0][0, 0]
        height, width = picture.shape
        name, (rows, columns) = ("det-portrait", CANVAS) if height >= width else ("det-landscape", CANVAS[::-1])
        canvas = np.pad(picture, ((0, rows - height), (0, columns - width)), constant_values=255)
        (halved,) = self._run(name, pixels=canvas[None])
        return from_half_bytes(halved[0, 0, :height])[:, : width // MAP_STRIDE]

    def recognise(self, lines: Sequence[Pixels]) -> list[Steps]:
        """The recogniser's output for each line.

        The lines are at most `MAX_LINE_WIDTH` wide, and of one height: with fixed shapes, `LINE_HEIGHT`.
        """
        widths = [(line.shape[1] + 2 * STEP - 1) // STEP * STEP for line in lines]
        if self.fixed_shapes and lines:
            places, slots = pack_lines(widths)
            pixels = _laid_out(lines, places, ROW_WIDTH)
            return self._steps(self._run("rec-slots", pixels=pixels, slots=np.array(slots)), places, widths)
        answers: dict[int, Steps] = {}
        for members in _by_width(widths):
            width = widths[members[0]]
            places = [(row, 0) for row in range(len(members))]
            outputs = self._run("rec", pixels=_laid_out([lines[index] for index in members], places, width))
            answers.update(zip(members, self._steps(outputs, places, [width] * len(members)), strict=True))
        return [answers[index] for index in range(len(lines))]

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        if name == "rec-slots":
            return partial(in_slots, cache(lambda slots: self._session("rec", ROWS_A_RUN * slots)))
        if name in ("det-portrait", "det-landscape"):
            return partial(in_half_bytes, self._session("det", 1))
        return self._session(name, 1)

    def _session(self, task: str, batch: int) -> Network:
        options = session_options(1)
        # Where every page has another shape, the detector's arena would only grow.
        options.enable_cpu_mem_arena = task == "rec"
        options.enable_mem_pattern = False
        network = onnx_network(_converted(task, self.latin, self.half)[0], self.device, options, self.half)
        return partial(in_full_batches, network, batch) if self.fixed_shapes else network

    def _run(self, name: str, **inputs: NDArray[Any]) -> Outputs:
        return ask(run_here if self.in_worker else ocr_route.get(), NetworkId(self, Path(), name), inputs)

    def _steps(self, outputs: Outputs, places: Sequence[Place], widths: Sequence[int]) -> list[Steps]:
        codes, scores = outputs[0], outputs[1].astype(np.float32)
        return [
            Steps(codes[row], scores[row], self.characters)[start // STEP : (start + width) // STEP]
            for (row, start), width in zip(places, widths, strict=True)
        ]


def _laid_out(lines: Sequence[Pixels], places: Sequence[Place], width: int) -> Pixels:
    rows = np.full((1 + max(row for row, _ in places), len(lines[0]), width), 255, np.uint8)
    for line, (row, start) in zip(lines, places, strict=True):
        rows[row, :, start : start + line.shape[1]] = line
    return rows


def _by_width(widths: Sequence[int]) -> list[list[int]]:
    """Batches of lines of one width, since a CPU pays for padding."""
    batches: list[list[int]] = []
    for index in sorted(range(len(widths)), key=widths.__getitem__):
        if not batches or widths[batches[-1][0]] != widths[index] or len(batches[-1]) == CPU_BATCH:
            batches.append([])
        batches[-1].append(index)
    return batches


@cache
def _converted(task: str, latin: bool, half: bool) -> tuple[bytes, list[str]]:
    """The model for `det` or `rec`, and the character of each of the recogniser's codes."""

    def convert() -> bytes:
        # Importing onnx takes as long as reading a page.
        import onnx

        from unbinder.reading.ocr import graph_ends
        from unbinder.reading.ocr.quantise import restrict_alphabet, use_integers

        model = onnx.load(_model(task))
        characters = []
        if task == "rec":
            characters = restrict_alphabet(model, latin=latin)
            if not half:
                use_integers(model)
            graph_ends.take_any_height(model.graph)
            graph_ends.give_likeliest_characters(model.graph)
        else:
            graph_ends.give_map_in_bytes(model.graph, MAP_STRIDE)
        graph_ends.take_grey_pixels(model.graph)
        return json.dumps(characters).encode() + b"\n" + model.SerializeToString()

    kind = f"-{'latin' if latin else 'all'}-{'floats' if half else 'integers'}" if task == "rec" else ""
    converters = [
        Path(__file__).with_name(f"{name}.py") for name in (Path(__file__).stem, "quantise", "graph_ends", "steps")
    ]
    characters, _, model = cached(f"ocr/rapidocr-{task}{kind}", [_model(task), *converters], convert).partition(b"\n")
    return model, json.loads(characters)


def _model(task: str) -> Path:
    """The newest such model in RapidOCR's package, which is slow to import."""
    return max(Path(str(distribution("rapidocr").locate_file("rapidocr/models"))).glob(f"*_{task}_*.onnx"))
