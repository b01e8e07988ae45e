"""The head that fuses a page's image vector, text vector and terms, and scores the page."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors.torch import save_model
from torch import Tensor, nn
from torch.nn.functional import log_softmax, normalize

from unbinder_models.onnx_export import export_onnx

STRANGENESS_SLOPE = 6.0
"""Log-odds of `unknown` for a page with no likeness at all to a labelled one."""


@dataclass(frozen=True, slots=True)
class HeadShape:
    widths: tuple[int, int, int]
    """Of the image vector, the text vector and the terms."""
    rank: int
    types: int
    prototypes: int = 0


class Branch(nn.Module):
    """Projects one view of a page onto the directions in which the collection's pages differ most."""

    scale: Tensor
    centre: Tensor
    basis: Tensor

    def __init__(self, width: int, rank: int) -> None:
        super().__init__()
        self.register_buffer("scale", torch.ones(width))
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("basis", torch.zeros(width, rank))

    def spread(self, view: Tensor) -> Tensor:
        return normalize(normalize(view * self.scale) - self.centre)

    def forward(self, view: Tensor) -> Tensor:
        # Not normalised again: a page unlike the whole collection stays short, and so is like nothing.
        return self.spread(view) @ self.basis


class Fusion(nn.Module):
    """Joins the projections of a page's image vector, text vector and terms."""

    def __init__(self, widths: tuple[int, int, int], rank: int) -> None:
        super().__init__()
        self.widths, self.rank = widths, rank
        self.branches = nn.ModuleList(Branch(width, rank) for width in widths)

    def views(self, embeddings: Tensor, terms: Tensor) -> list[Tensor]:
        return [embeddings[:, : self.widths[0]], embeddings[:, self.widths[0] :], terms]

    def forward(self, embeddings: Tensor, terms: Tensor) -> Tensor:
        views = self.views(embeddings, terms)
        return torch.cat([branch(view) for branch, view in zip(self.branches, views, strict=True)], dim=1)


class PageHead(nn.Module):
    """Scores pages' types, strangeness and edges from their fused vectors."""

    prototypes: Tensor
    """The fused vectors of pages of known type, each divided by the likeness that its type asks for."""

    def __init__(self, shape: HeadShape, fusion: Fusion | None = None) -> None:
        super().__init__()
        self.shape = shape
        self.fusion = fusion or Fusion(shape.widths, shape.rank)
        self.types = nn.Linear(3 * shape.rank, shape.types)
        self.edges = nn.Linear(3 * shape.rank, 2, bias=False)
        self.register_buffer("prototypes", torch.zeros(shape.prototypes, 3 * shape.rank))

    def forward(self, embeddings: Tensor, terms: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.score(self.fusion(embeddings, terms))

    def score(self, fused: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Type log-probabilities; the log-odds of `unknown`; and how much the page opens and closes a document."""
        likeness = (fused @ self.prototypes.T).amax(1)
        return log_softmax(self.types(fused), 1), STRANGENESS_SLOPE * (1 - likeness), self.edges(fused)


def save_head(head: PageHead, folder: Path, embeddings: Tensor, terms: Tensor) -> None:
    """Writes the head as ONNX, checked on these pages, and as safetensors."""
    examples = [{"embeddings": embeddings[:count], "terms": terms[:count]} for count in (2, len(terms))]
    names = ("embeddings", "terms", "types", "strangeness", "edges")
    export_onnx(head, folder / "head.onnx", examples, {name: {0: "pages"} for name in names})
    save_model(head, str(folder / "head.safetensors"))
    (folder / "head.json").write_text(json.dumps(asdict(head.shape) | {"prototypes": len(head.prototypes)}))


def blank_head(folder: Path) -> PageHead:
    """The network that `head.safetensors` in a saved folder fits."""
    return PageHead(HeadShape(**json.loads((folder / "head.json").read_bytes())))
