"""Running the torch networks on torch itself, so that a plain install can use a GPU.

Torch is imported only where a network is loaded: the process that chooses this back end need not be that one.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from unbinder.config.run import Device
from unbinder.execution.backend import (
    FULL_PRECISION,
    Inputs,
    Network,
    OnnxBackend,
    Outputs,
    SplitOnOom,
    without_overflow,
)

if TYPE_CHECKING:
    from torch import nn

    from unbinder_models.layoutlm import LayoutTagger

TAGGER = "layoutlm"


@dataclass(frozen=True, slots=True)
class TorchBackend:
    """Runs saved networks in torch, by default in half precision."""

    device: Device = "cuda"
    half: bool = True

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        """The named network of a folder. One that was saved only as ONNX runs on the CPU."""
        from safetensors.torch import load_model

        weights, build = folder / f"{name}.safetensors", _builders().get(name)
        if not build or not weights.exists():
            return OnnxBackend().load(folder, name, threads)
        module = build(folder)
        load_model(module, weights)
        run = partial(self._run, module.eval().to(self.device))
        full = partial(run, False)
        return SplitOnOom(
            without_overflow(partial(run, True), lambda: full) if self.half and name not in FULL_PRECISION else full
        )

    def _run(self, module: "nn.Module", half: bool, inputs: Inputs) -> Outputs:
        import torch

        # float16 keeps three more bits than bfloat16, and so agrees with the CPU more often.
        with torch.inference_mode(), torch.autocast(self.device, torch.float16, enabled=half):
            outputs = module(**{name: torch.tensor(array, device=self.device) for name, array in inputs.items()})
        return [output.float().cpu().numpy() for output in ([outputs] if torch.is_tensor(outputs) else outputs)]


def why_no_torch_cuda(_: object = None) -> str:
    """Why torch cannot compute on a GPU; nothing if it can. This takes GPU memory, so run it in a worker."""
    import torch

    from unbinder_models.devices import why_no_cuda

    if not torch.cuda.is_available():
        return why_no_cuda()
    try:
        torch.ones(1, device="cuda").sum().item()
    except RuntimeError as error:
        return f"torch cannot compute on this GPU ({str(error).splitlines()[0]})"
    return ""


def _builders() -> dict[str, Callable[[Path], "nn.Module"]]:
    from unbinder_models.pages.encoders import blank_image_encoder, blank_text_encoder
    from unbinder_models.pages.head import blank_head

    return {"image": blank_image_encoder, "text": blank_text_encoder, "head": blank_head, TAGGER: _blank_tagger}


def save_tagger(network: "LayoutTagger", folder: Path) -> None:
    """Write what this back end needs of a tagger, in half precision, beside its ONNX files."""
    from safetensors.torch import save_file

    config = [*network.frozen, *network.tuned][0].get_submodule("attention.self").config
    shape = {"tags": network.head.out_features, "hints": network.hints_in.in_features}
    about = {"config": config.to_dict(), "frozen_layers": len(network.frozen), **shape}
    (folder / f"{TAGGER}.json").write_text(json.dumps(about))
    weights = {name: tensor.cpu().half().contiguous() for name, tensor in network.state_dict().items()}
    save_file(weights, folder / f"{TAGGER}.safetensors")


def _blank_tagger(folder: Path) -> "nn.Module":
    from transformers import LayoutLMConfig, LayoutLMModel

    from unbinder_models.layoutlm import LayoutTagger

    about = json.loads((folder / f"{TAGGER}.json").read_bytes())
    encoder = LayoutLMModel(LayoutLMConfig.from_dict(about.pop("config")))
    # Its layers can use fused attention, though its constructor does not offer it.
    encoder.config._attn_implementation = "sdpa"
    return LayoutTagger(encoder, dropout=0, **about)
