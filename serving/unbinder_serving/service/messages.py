"""Calls to the models' service and their answers, as JSON. Nothing in them can name code to run."""

import base64
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, field_validator

from unbinder.errors import UnbinderError
from unbinder.execution.backend import OnnxBackend
from unbinder.execution.calls import Answer, Call, NetworkId
from unbinder.reading.ocr.rapid_networks import RapidNetworks
from unbinder_models.handwriting import TrocrBackend
from unbinder_models.torch_backend import TorchBackend

BACKENDS: dict[str, Any] = {kind.__name__: kind for kind in (OnnxBackend, TorchBackend, RapidNetworks, TrocrBackend)}


class Array(BaseModel):
    dtype: str
    shape: list[int]
    data: str
    """In base 64."""

    @classmethod
    def of(cls, array: NDArray[Any]) -> Self:
        return cls(dtype=array.dtype.str, shape=list(array.shape), data=base64.b64encode(array.tobytes()).decode())

    def to_numpy(self) -> NDArray[Any]:
        return np.frombuffer(bytearray(base64.b64decode(self.data)), self.dtype).reshape(self.shape)


class CallMessage(BaseModel):
    backend: str
    options: dict[str, bool | int | str]
    folder: str
    name: str
    threads: int | None
    made: int
    inputs: dict[str, Array]

    @field_validator("backend")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in BACKENDS:
            raise ValueError(f"the back end must be one of {', '.join(BACKENDS)}")
        return name

    @classmethod
    def of(cls, call: Call) -> Self:
        network = call.network
        return cls(
            backend=type(network.backend).__name__,
            options=asdict(network.backend),  # type: ignore[call-overload]
            folder=str(network.folder),
            name=network.name,
            threads=network.threads,
            made=network.made,
            inputs={name: Array.of(array) for name, array in call.inputs.items()},
        )

    def to_call(self) -> Call:
        backend = BACKENDS[self.backend](**self.options)
        network = NetworkId(backend, Path(self.folder), self.name, self.threads, self.made)
        return Call(network, {name: array.to_numpy() for name, array in self.inputs.items()})


class AnswerMessage(BaseModel):
    outputs: list[Array] = []
    fault: str | None = None

    @classmethod
    def of(cls, answer: Answer) -> Self:
        return cls(fault=str(answer)) if isinstance(answer, UnbinderError) else cls(outputs=list(map(Array.of, answer)))

    def to_answer(self) -> Answer:
        return [array.to_numpy() for array in self.outputs] if self.fault is None else UnbinderError(self.fault)
