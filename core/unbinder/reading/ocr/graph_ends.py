"""Moving the first and last steps of OCR into the networks, so that little data goes to and from a GPU."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from unbinder.reading.ocr.steps import CHOICES


def take_grey_pixels(graph: onnx.GraphProto) -> None:
    """In place of three planes from -1 to 1, take `pixels` (picture, row, column) in bytes."""
    _add_constants(graph, grey_scale=np.float32(1 / 127.5), grey_offset=np.float32(1))
    nodes = [
        helper.make_node("Cast", ["pixels"], ["grey_floats"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["grey_floats", "grey_scale"], ["grey_scaled"]),
        helper.make_node("Sub", ["grey_scaled", "grey_offset"], ["grey_centred"]),
        helper.make_node("Unsqueeze", ["grey_centred"], ["grey_plane"], axes=[1]),
        helper.make_node("Concat", ["grey_plane"] * 3, [graph.input[0].name], axis=1),
    ]
    for node in reversed(nodes):
        graph.node.insert(0, node)
    del graph.input[:]
    graph.input.append(helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["picture", "row", "column"]))


def take_any_height(graph: onnx.GraphProto) -> None:
    """Let the recogniser take lines of any height. It was exported for lines of 48 pixels alone."""
    at, pool = next((at, node) for at, node in enumerate(graph.node) if node.op_type == "AveragePool")
    source, output = pool.input[0], pool.output[0]
    del graph.node[at]
    graph.node.insert(at, helper.make_node("AveragePool", ["one_row"], [output], kernel_shape=[1, 2], strides=[1, 2]))
    graph.node.insert(at, helper.make_node("ReduceMean", [source], ["one_row"], axes=[2]))


def give_likeliest_characters(graph: onnx.GraphProto) -> None:
    """In place of every character's score at each step, give the `codes` and `scores` of the likeliest few."""
    _add_constants(graph, choices=np.array([CHOICES]))
    graph.node.append(helper.make_node("TopK", [graph.output[0].name, "choices"], ["best_scores", "best_codes"]))
    _set_outputs(graph, codes=("best_codes", TensorProto.INT16), scores=("best_scores", TensorProto.FLOAT16))


def give_map_in_bytes(graph: onnx.GraphProto, stride: int) -> None:
    """Give the mean probability of text over each `stride` pixels across, from 0 to 255.

    Bytes cannot show that half precision has overflowed, so each picture's `mean` comes with them.
    """
    _add_constants(graph, byte_range=np.float32(255))
    pool = {"kernel_shape": [1, stride], "strides": [1, stride]}
    graph.node.append(helper.make_node("AveragePool", [graph.output[0].name], ["narrow_map"], **pool))
    graph.node.append(helper.make_node("Mul", ["narrow_map", "byte_range"], ["scaled_map"]))
    graph.node.append(helper.make_node("GlobalAveragePool", ["narrow_map"], ["map_mean"]))
    _set_outputs(graph, text=("scaled_map", TensorProto.UINT8), mean=("map_mean", TensorProto.FLOAT16))


def _add_constants(graph: onnx.GraphProto, **constants: np.generic | np.ndarray) -> None:
    graph.initializer.extend(numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items())


def _set_outputs(graph: onnx.GraphProto, **outputs: tuple[str, int]) -> None:
    del graph.output[:]
    for name, (source, kind) in outputs.items():
        graph.node.append(helper.make_node("Cast", [source], [name], to=kind))
        graph.output.append(helper.make_tensor_value_info(name, kind, None))
