"""RapidOCR's two networks, which run in the worker that reads the page or in the process that holds a GPU."""

import importlib.util
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from unbinder.config.run import Device
from unbinder.execution.backend import Network, onnx_network, session_options
from unbinder.execution.cache import cached
from unbinder.execution.calls import NetworkId, ask, ocr_route
from unbinder.records.reading import Pixels


@dataclass(frozen=True, slots=True)
class RapidNetworks:
    """A back end whose networks take grey pixels, a twelfth of the bytes that they would be as input planes."""

    device: Device
    half: bool
    latin: bool

    @property
    def characters(self) -> list[str]:
        return _recogniser(self)[1]

    def run(self, task: Literal["det", "rec"], batch: Pixels) -> NDArray[np.float32]:
        return ask(ocr_route.get(), NetworkId(self, Path(), task), {"pixels": batch})[0]

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        options = session_options(1)
        # Every page has another shape, so the detector's arena would only grow.
        options.enable_cpu_mem_arena = name == "rec"
        options.enable_mem_pattern = False
        network = onnx_network(_recogniser(self)[0] if name == "rec" else _model(name), self.device, options, self.half)
        return lambda inputs: network({"x": np.repeat(inputs["pixels"][:, None] / np.float32(127.5) - 1, 3, axis=1)})


@cache
def _recogniser(networks: RapidNetworks) -> tuple[bytes, list[str]]:
    def convert() -> bytes:
        from unbinder.reading.ocr.quantise import lighter_recogniser

        model, characters = lighter_recogniser(_model("rec"), latin=networks.latin, integers=not networks.half)
        return json.dumps(characters).encode() + b"\n" + model

    # Importing onnx takes as long as reading a page.
    name = f"ocr/rapidocr-{'latin' if networks.latin else 'all'}-{'floats' if networks.half else 'integers'}"
    characters, _, model = cached(name, [_model("rec"), Path(__file__).with_name("quantise.py")], convert).partition(
        b"\n"
    )
    return model, json.loads(characters)


def _model(task: str) -> Path:
    package = importlib.util.find_spec("rapidocr")
    assert package and package.origin
    return max((Path(package.origin).parent / "models").glob(f"*_{task}_*.onnx"))
