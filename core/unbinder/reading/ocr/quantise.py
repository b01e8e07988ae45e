"""Making RapidOCR's recogniser cheaper as it is loaded."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

MIN_CHANNELS = 96
WEIGHT_RANGE = 63
"""Seven bits: x86 processors without VNNI overflow on eight."""


def lighter_recogniser(path: Path, wanted: Callable[[str], bool], *, integers: bool) -> tuple[bytes, list[str]]:
    """The model for the `wanted` characters alone, if asked with its pointwise convolutions in integers.

    Also gives the character of each output: none for the first, and a space for the last.
    """
    model = onnx.load(path)
    listed = next(entry.value for entry in model.metadata_props if entry.key == "character")
    characters = ["", *listed.splitlines(), " "]
    alphabet = [index for index, character in enumerate(characters) if wanted(character)]
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    outputs = graph.output[0].type.tensor_type.shape.dim[-1]
    for tensor in graph.initializer:
        if tensor.dims and tensor.dims[-1] == len(characters):
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor)[..., alphabet], tensor.name))
    outputs.dim_value = len(alphabet)
    del graph.value_info[:]
    if integers:
        nodes = []
        for node in graph.node:
            kernel = weights.get(node.input[1]) if node.op_type == "Conv" and len(node.input) == 2 else None
            if kernel and kernel.dims[2:] == [1, 1] and min(kernel.dims[:2]) >= MIN_CHANNELS:
                nodes += _as_integer_product(node, numpy_helper.to_array(kernel)[:, :, 0, 0].T, graph)
            else:
                nodes.append(node)
        graph.ClearField("node")
        graph.node.extend(nodes)
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model.SerializeToString(), [characters[index] for index in alphabet]


def _as_integer_product(
    node: onnx.NodeProto, kernel: NDArray[np.float32], graph: onnx.GraphProto
) -> list[onnx.NodeProto]:
    """A 1 by 1 convolution is a matrix product over channels, for which ONNX Runtime has far faster integer code."""
    name = node.output[0]
    scale = np.abs(kernel).max(axis=0).clip(1e-12) / WEIGHT_RANGE
    graph.initializer.append(numpy_helper.from_array(np.round(kernel / scale).astype(np.int8), f"{name}/kernel"))
    graph.initializer.append(numpy_helper.from_array(scale.astype(np.float32), f"{name}/scale"))
    inputs = [f"{name}/in", f"{name}/kernel", f"{name}/scale"]
    return [
        helper.make_node("Transpose", node.input[:1], inputs[:1], perm=[0, 2, 3, 1]),
        helper.make_node("DynamicQuantizeMatMul", inputs, [f"{name}/out"], domain="com.microsoft"),
        helper.make_node("Transpose", [f"{name}/out"], [name], perm=[0, 3, 1, 2]),
    ]
