"""A copy of an exported transformer that a CPU runs in integers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from unbinder.execution.backend import Inputs, OnnxBackend

BLOCK = 128
"""Inputs that share a scale. Each token has scales of its own, so no text affects another in its batch."""
INTEGER_ARITHMETIC = 4
"""The `accuracy_level` at which ONNX Runtime rounds a product's inputs to 8 bits too."""
LEAST_COSINE = 0.99


def save_int8(full: Path, small: Path, examples: Sequence[Inputs]) -> None:
    """Writes an 8-bit copy of an export, unless its vectors for these examples stray from the original's."""
    model = onnx.load(full)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    nodes = []
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights and weights[node.input[1]].dims[0] % BLOCK == 0:
            nodes.append(_in_integers(node, weights[node.input[1]], graph))
        elif node.op_type == "Gather" and node.input[0] in weights and _is_float(weights[node.input[0]]):
            nodes += _from_half_precision(node, weights[node.input[0]], graph)
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    initializers = [tensor for tensor in graph.initializer if tensor.name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, initializers))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, small)
    exact, rounded = (OnnxBackend().load(path.parent, path.stem) for path in (full, small))
    if not all((exact(each)[0] * rounded(each)[0]).sum(1).min() >= LEAST_COSINE for each in examples):
        small.unlink()


def _in_integers(node: onnx.NodeProto, weights: onnx.TensorProto, graph: onnx.GraphProto) -> onnx.NodeProto:
    """A matrix product in 8 bits that, unlike `quantize_dynamic`'s, does not overflow on x86 without VNNI."""
    (inputs, outputs), name = weights.dims, node.output[0]
    blocks = numpy_helper.to_array(weights).T.reshape(outputs, -1, BLOCK)
    scales = np.abs(blocks).max(2).clip(1e-12) / 127
    levels = (np.round(blocks / scales[..., None]) + 128).astype(np.uint8)
    added = [numpy_helper.from_array(levels, f"{name}/levels"), numpy_helper.from_array(scales, f"{name}/scales")]
    graph.initializer.extend(added)
    return helper.make_node(
        "MatMulNBits",
        [node.input[0], *(tensor.name for tensor in added)],
        [name],
        domain="com.microsoft",
        K=inputs,
        N=outputs,
        bits=8,
        block_size=BLOCK,
        accuracy_level=INTEGER_ARITHMETIC,
    )


def _is_float(tensor: onnx.TensorProto) -> bool:
    return tensor.data_type == onnx.TensorProto.FLOAT


def _from_half_precision(node: onnx.NodeProto, table: onnx.TensorProto, graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """A look-up in a half-precision copy of the table of tokens, which is most of what is left to load."""
    name = node.output[0]
    graph.initializer.append(numpy_helper.from_array(numpy_helper.to_array(table).astype(np.float16), f"{name}/table"))
    node.input[0], node.output[0] = f"{name}/table", f"{name}/rows"
    return [node, helper.make_node("Cast", node.output, [name], to=onnx.TensorProto.FLOAT)]
