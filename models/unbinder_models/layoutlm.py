"""LayoutLM with a CRF layer, for tagging regions, and its export to ONNX."""

import logging
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torchcrf import CRF
from transformers import LayoutLMModel

from unbinder.execution.backend import OnnxBackend
from unbinder.predict.regions.model import INT8_NETWORK, NETWORK
from unbinder_models.onnx_export import export_onnx

X86 = ("x86_64", "AMD64")
"""Processors whose older models overflow on 8-bit weights, and so get 7."""
MASKED = -1e4
"""Added to the attention scores of padding. Half precision can still hold it."""
INT8_AGREEMENT = 0.97
"""The share of word pieces on which the 8-bit network must pick the same tag as the full one, or it is not kept."""


class LayoutTagger(nn.Module):
    """Scores every word piece for every tag. The CRF layer takes those scores once they are pooled into units.

    The embeddings and the lowest `frozen_layers` layers stay as pretrained, so their output can be computed once.
    """

    def __init__(self, encoder: LayoutLMModel, tags: int, hints: int, frozen_layers: int, dropout: float) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.embeddings = encoder.embeddings.requires_grad_(False)
        self.frozen = encoder.encoder.layer[:frozen_layers].requires_grad_(False)
        self.tuned = encoder.encoder.layer[frozen_layers:]
        self.hints_in = nn.Linear(hints, width, bias=False)
        self.hints_out = nn.Linear(hints, tags, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(width, tags)
        self.crf = CRF(tags, batch_first=True)
        # Starting from zero, the additions leave the pretrained layers' input as those layers know it.
        for weights in (self.hints_in.weight, self.hints_out.weight, *self.crf.parameters()):
            nn.init.zeros_(weights)

    def train(self, mode: bool = True) -> "LayoutTagger":
        super().train(mode)
        self.embeddings.eval()
        self.frozen.eval()
        return self

    def lower(self, ids: Tensor, boxes: Tensor, mask: Tensor) -> Tensor:
        return _through(self.frozen, self.embeddings(input_ids=ids, bbox=boxes), mask)

    def upper(self, hidden: Tensor, hints: Tensor, mask: Tensor) -> Tensor:
        hints = self.dropout(hints)
        hidden = _through(self.tuned, self.dropout(hidden) + self.hints_in(hints), mask)
        return self.head(self.dropout(hidden)) + self.hints_out(hints)

    def forward(self, ids: Tensor, boxes: Tensor, hints: Tensor, mask: Tensor) -> Tensor:
        return self.upper(self.lower(ids, boxes, mask), hints, mask)

    def crf_loss(self, emissions: Tensor, tags: Tensor) -> Tensor:
        """The negative log-likelihood of the units whose tag is not -1.

        pytorch-crf gives a wrong loss for a mask with holes, so each unbroken run becomes a sequence of its own.
        """
        known = (tags >= 0).nonzero().flatten()
        runs = known.tensor_split(((known.diff() > 1).nonzero().flatten() + 1).tolist())
        steps = nn.utils.rnn.pad_sequence(list(runs), batch_first=True, padding_value=-1)
        return -self.crf(emissions[steps], tags[steps].clamp(min=0), mask=steps >= 0, reduction="sum")


def _through(layers: nn.ModuleList, hidden: Tensor, mask: Tensor) -> Tensor:
    blocked = (1.0 - mask[:, None, None, :].to(torch.float32)) * MASKED
    for layer in layers:
        hidden = layer(hidden, blocked)[0]
    return hidden


def export_tagger(network: LayoutTagger, folder: Path, windows: Sequence[Mapping[str, NDArray[Any]]]) -> float:
    """Writes the network in full precision and in 8 bits. Returns how far they agree on these windows."""
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic

    full, small = folder / f"{NETWORK}.onnx", folder / f"{INT8_NETWORK}.onnx"
    examples = [{name: torch.from_numpy(array) for name, array in window.items()} for window in windows[:2]]
    export_onnx(network.cpu(), full, examples, {name: {0: "batch", 1: "pieces"} for name in (*windows[0], "scores")})
    # The feed-forward output layers see outliers that 8 bits cannot hold, and the added layers are small.
    graph = onnx.load(full)
    safe = re.compile(r"/(attention|intermediate)/")
    chosen = [node.name for node in graph.graph.node if node.op_type == "MatMul" and safe.search(node.name)]
    logging.disable(logging.WARNING)
    try:
        quantize_dynamic(
            graph,
            small,
            ["MatMul"],
            per_channel=True,
            reduce_range=platform.machine() in X86,
            weight_type=QuantType.QInt8,
            nodes_to_quantize=chosen,
        )
    finally:
        logging.disable(logging.NOTSET)

    def choices(name: str) -> NDArray[Any]:
        exported = OnnxBackend().load(folder, name)
        return np.concatenate([exported(window)[0][0].argmax(axis=-1) for window in windows])

    agreement = float((choices(NETWORK) == choices(INT8_NETWORK)).mean())
    if agreement < INT8_AGREEMENT:
        small.unlink()
    return agreement
