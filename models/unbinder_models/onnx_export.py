"""Exporting a network to ONNX, and refusing an export that answers differently."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from unbinder.errors import UnbinderError
from unbinder.execution.backend import OnnxBackend

OPSET = 17


def export_onnx(
    network: torch.nn.Module,
    path: Path,
    examples: Sequence[Mapping[str, torch.Tensor]],
    axes: Mapping[str, Mapping[int, str]],
    tolerance: float = 1e-3,
) -> None:
    """Exports the network, traced on the first example and checked on all, so give a second of another size.

    An example's keys are the arguments of `forward`, in order. `axes` names the axes that vary, for inputs and outputs
    alike; its keys that are not inputs are the outputs, in order.
    """
    network.eval()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            tuple(examples[0].values()),
            path,
            input_names=list(examples[0]),
            output_names=[name for name in axes if name not in examples[0]],
            dynamic_axes={name: dict(varying) for name, varying in axes.items()},
            opset_version=OPSET,
            dynamo=False,
        )
    check_parity(network.eval(), path, examples, tolerance)


def check_parity(
    network: torch.nn.Module, path: Path, examples: Sequence[Mapping[str, torch.Tensor]], tolerance: float
) -> None:
    """Raises an error if the export differs from the network by more than `tolerance` times its largest output."""
    exported = OnnxBackend().load(path.parent, path.stem)
    for example in examples:
        with torch.no_grad():
            outputs = network(*example.values())
        expected = [outputs] if isinstance(outputs, torch.Tensor) else outputs
        found = exported({name: tensor.numpy() for name, tensor in example.items()})
        for wanted, got in zip((tensor.numpy() for tensor in expected), found, strict=True):
            error = np.abs(wanted - got).max() / max(np.abs(wanted).max(), 1e-6)
            if not error <= tolerance:
                raise UnbinderError(f"{path.name} differs from the torch network by {error:.2%}, so it was not kept")
