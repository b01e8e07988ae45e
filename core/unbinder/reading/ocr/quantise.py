"""Making RapidOCR's recogniser cheaper as it is loaded."""

import unicodedata

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

MIN_CHANNELS = 96
"""A narrower convolution is left in floats."""
WEIGHT_RANGE = 63
"""Seven bits: x86 processors without VNNI overflow on eight."""
GELU = ["Div", "Erf", "Add", "Mul", "Mul"]
"""The nodes with which the model computes it."""
CONTRIB = "com.microsoft"


def restrict_alphabet(model: onnx.ModelProto, *, latin: bool) -> list[str]:
    """Keep the Latin characters alone if asked, and give the character of each output: none first, a space last."""
    listed = next(entry.value for entry in model.metadata_props if entry.key == "character")
    characters = ["", *listed.splitlines(), " "]
    alphabet = [index for index, character in enumerate(characters) if not latin or _is_latin(character)]
    graph = model.graph
    for tensor in graph.initializer:
        if tensor.dims and tensor.dims[-1] == len(characters):
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor)[..., alphabet], tensor.name))
    graph.output[0].type.tensor_type.shape.dim[-1].dim_value = len(alphabet)
    del graph.value_info[:]
    return [characters[index] for index in alphabet]


def in_seven_bits(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The matrix as integers, and the scale of each column."""
    scale = np.abs(matrix).max(axis=0).clip(1e-12) / WEIGHT_RANGE
    return np.round(matrix / scale).astype(np.int8), scale.astype(np.float32)


def use_integers(model: onnx.ModelProto) -> None:
    """Replace each wide 1 by 1 convolution with a matrix product in integers, which ONNX Runtime runs far faster.

    The bias and the GELU that follow go with it. That GELU is the tanh one: within 0.001, in two fifths of the time.
    """
    model.opset_import.append(helper.make_opsetid(CONTRIB, 1))
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    old = _without_identities(graph)
    nodes, at = [], 0
    while at < len(old):
        node = old[at]
        kernel = weights.get(node.input[1]) if node.op_type == "Conv" and len(node.input) == 2 else None
        if not kernel or kernel.dims[2:] != [1, 1] or min(kernel.dims[:2]) < MIN_CHANNELS:
            nodes.append(node)
            at += 1
            continue
        name = node.output[0]
        adding = old[at + 1]
        biased = adding.op_type == "Add" and adding.input[0] == name and adding.input[1] in weights
        matrix, scale = in_seven_bits(numpy_helper.to_array(kernel)[:, :, 0, 0].T)
        bias = numpy_helper.to_array(weights[adding.input[1]]).ravel() if biased else np.zeros_like(scale)
        for part, values in (("kernel", matrix), ("scale", scale), ("bias", bias)):
            graph.initializer.append(numpy_helper.from_array(values, f"{name}/{part}"))
        inputs = [f"{name}/in", f"{name}/kernel", f"{name}/scale", "", f"{name}/bias"]
        nodes.append(helper.make_node("Transpose", node.input[:1], inputs[:1], perm=[0, 2, 3, 1]))
        nodes.append(helper.make_node("DynamicQuantizeMatMul", inputs, [f"{name}/out"], domain=CONTRIB))
        at += 1 + biased
        if [later.op_type for later in old[at : at + len(GELU)]] == GELU:
            nodes.append(helper.make_node("FastGelu", nodes[-1].output, [f"{name}/gelu"], domain=CONTRIB))
            at += len(GELU)
        nodes.append(helper.make_node("Transpose", nodes[-1].output, old[at - 1].output, perm=[0, 3, 1, 2]))
    graph.ClearField("node")
    graph.node.extend(nodes)
    used = {name for node in nodes for name in node.input}
    for place in reversed(range(len(graph.initializer))):
        if graph.initializer[place].name not in used:
            del graph.initializer[place]


def _without_identities(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    nodes = []
    same: dict[str, str] = {}
    for node in graph.node:
        node.input[:] = [same.get(name, name) for name in node.input]
        if node.op_type == "Identity" and node.output[0] != graph.output[0].name:
            same[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes


def _is_latin(character: str) -> bool:
    return character < "\u0250" or character in "‘’“”–—•€™…≤≥" or unicodedata.name(character[0], "").startswith("LATIN")
