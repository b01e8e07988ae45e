"""Tesseract's network as an ONNX graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from unbinder.reading.ocr.graph_ends import give_likeliest_characters
from unbinder.reading.ocr.quantise import CONTRIB, in_seven_bits
from unbinder.reading.ocr.traineddata import STRIDE, LanguageData, Weights

GATE_ORDER = (1, 3, 2, 0)
"""ONNX wants input, output, forget, cell."""


def lstm_graph(data: LanguageData) -> bytes:
    """The serialised graph of a language's network.

    It takes `pixels` (line, 1, row, column) from -1 to 1 and each line's number of `steps`. It gives `codes` and
    `scores`, both (line, step, choice).
    """
    graph = _GraphBuilder()
    first, *gates, last = data.weights
    # The file lists a patch column by column.
    kernel = first.values[:, :-1].reshape(-1, 1, 3, 3).transpose(0, 1, 3, 2)
    x = graph.add("Conv", "pixels", kernel, first.values[:, -1], pads=[1] * 4)
    # Tanh keeps order, so it can follow the pooling and see a ninth of the values.
    x = graph.add("Tanh", graph.add("MaxPool", x, kernel_shape=[STRIDE] * 2, strides=[STRIDE] * 2))
    x = graph.add("Transpose", x, perm=[2, 3, 0, 1])
    steps_and_lines = graph.add("Shape", x, start=1, end=3)
    columns = graph.add("Reshape", x, np.array([0, -1, len(kernel)]))
    x = graph.lstm(columns, gates[:4], last_only=True)
    x = graph.add("Reshape", x, graph.add("Concat", steps_and_lines, np.array([-1]), axis=0))
    for start, direction in ((4, "forward"), (8, "reverse"), (12, "forward")):
        x = graph.add("Squeeze", graph.lstm(x, gates[start : start + 4], direction, "steps"), np.array([1]))
    x = graph.add("DynamicQuantizeMatMul", x, *in_seven_bits(last.values[:, :-1].T), domain=CONTRIB)
    x = graph.add("Softmax", graph.add("Add", x, last.values[:, -1]))
    return graph.model(graph.add("Transpose", x, perm=[1, 0, 2]))


class _GraphBuilder:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, kind: str, *inputs: str | NDArray[Any], skip: int = 0, **attributes: Any) -> str:
        """Add a node, and give the name of its output, which comes after `skip` unwanted ones."""
        output = f"{kind}{len(self._nodes)}"
        names = [given if isinstance(given, str) else f"{output}/{at}" for at, given in enumerate(inputs)]
        for name, given in zip(names, inputs, strict=True):
            if not isinstance(given, str):
                self._constants.append(numpy_helper.from_array(np.ascontiguousarray(given), name))
        self._nodes.append(helper.make_node(kind, names, [*[""] * skip, output], **attributes))
        return output

    def lstm(
        self, x: str, gates: Sequence[Weights], direction: str = "forward", steps: str = "", last_only: bool = False
    ) -> str:
        """Add an LSTM in integers. A gate's columns are for the input, for the previous output, and the bias."""
        size = len(gates[0].scales)
        values = np.concatenate([gates[gate].values for gate in GATE_ORDER])
        given, given_scale = in_seven_bits(values[:, : -size - 1].T)
        fed_back, fed_back_scale = in_seven_bits(values[:, -size - 1 : -1].T)
        bias = np.pad(values[None, :, -1], ((0, 0), (0, 4 * size)))
        zero = np.zeros((1, 4 * size), np.int8)
        inputs = (x, given[None], fed_back[None], bias, steps, "", "", "")
        scales = (given_scale[None], zero, fed_back_scale[None], zero)
        options = {"hidden_size": size, "direction": direction, "domain": CONTRIB}
        return self.add("DynamicQuantizeLSTM", *inputs, *scales, skip=int(last_only), **options)

    def model(self, output: str) -> bytes:
        value = helper.make_tensor_value_info
        inputs = [value("pixels", TensorProto.FLOAT, None), value("steps", TensorProto.INT32, None)]
        outputs = [value(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "line", inputs, outputs, self._constants)
        give_likeliest_characters(graph)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, ir_version=8, opset_imports=opsets).SerializeToString()
