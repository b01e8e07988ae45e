"""The image and text encoders, and saving them as a folder that the library can run."""

import copy
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save_model
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from unbinder.config.pages import SIGLIP, EncoderSettings
from unbinder.errors import UnbinderError
from unbinder.predict.pages.encoder import (
    IMAGE_SIDE,
    INT8_IMAGE,
    INT8_TEXT,
    MANIFEST,
    EncoderInfo,
    load_tokenizer,
    token_arrays,
)
from unbinder_models.onnx_export import export_onnx
from unbinder_models.pages.images import MOBILENET, ImageEncoder, MobileNetEncoder, ResNetEncoder
from unbinder_models.pages.int8 import save_int8
from unbinder_models.pages.siglip import SiglipEncoder
from unbinder_models.weights import WEIGHTS, pretrained_folder


class TextEncoder(nn.Module):
    """A transformer whose tokens' states are averaged into a vector of length 1."""

    def __init__(self, transformer: nn.Module) -> None:
        super().__init__()
        self.transformer = transformer
        self.width: int = transformer.config.hidden_size  # type: ignore[union-attr, assignment]

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        states = self.transformer(input_ids=tokens, attention_mask=mask).last_hidden_state
        return nn.functional.normalize((states * mask.unsqueeze(2)).sum(1))


def image_encoder(architecture: str) -> ImageEncoder:
    """An image encoder with random weights."""
    if architecture == SIGLIP:
        return SiglipEncoder()
    return MobileNetEncoder() if architecture == MOBILENET else ResNetEncoder(architecture)


def pretrained_encoders(settings: EncoderSettings) -> tuple[ImageEncoder, TextEncoder]:
    """The encoders that the settings name, with their published weights."""
    image = image_encoder(settings.image_architecture)
    weights = load_file(pretrained_folder(settings.image) / WEIGHTS)
    try:
        image.load_pretrained(weights)
    except (KeyError, RuntimeError, ValueError) as error:
        raise UnbinderError(
            f"{settings.image} does not hold the usual weights for a {settings.image_architecture}; "
            "set pages.encoders.image_architecture to the network that they are for"
        ) from error
    transformer = AutoModel.from_pretrained(pretrained_folder(settings.text), attn_implementation="eager")
    return image.eval(), TextEncoder(transformer).eval()


def save_encoders(
    folder: Path, image: ImageEncoder, text: TextEncoder, settings: EncoderSettings, identity: str
) -> None:
    """Writes the encoders as ONNX for ONNX Runtime, and as half-precision safetensors for the torch back end."""
    folder.mkdir(parents=True, exist_ok=True)
    source = pretrained_folder(settings.text)
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
    shutil.copyfile(source / "config.json", folder / "text.json")
    (folder / "image.json").write_text(json.dumps({"architecture": image.architecture}))
    random = torch.Generator().manual_seed(0)
    pictures = [
        {"pixels": torch.randint(256, (count, IMAGE_SIDE, IMAGE_SIDE), generator=random, dtype=torch.uint8)}
        for count in (1, 2)
    ]
    export_onnx(image.cpu(), folder / "image.onnx", pictures, {"pixels": {0: "pages"}, "vectors": {0: "pages"}})
    if isinstance(image, SiglipEncoder):  # eight bits change a convolutional network's answers
        arrays = [{"pixels": pictures[0]["pixels"].numpy()}]
        save_int8(folder / "image.onnx", folder / f"{INT8_IMAGE}.onnx", arrays)
    tokenizer = load_tokenizer(source, settings.tokens)
    examples = [
        token_arrays(tokenizer, texts)
        for texts in (["Incident report, page one", "Invoice"], ["A longer text, " * 9, "Memo", "Page 2 of 3"])
    ]
    sentences = [{name: torch.from_numpy(array) for name, array in each.items()} for each in examples]
    both = {0: "pages", 1: "length"}
    export_onnx(text.cpu(), folder / "text.onnx", sentences, {"tokens": both, "mask": both, "vectors": {0: "pages"}})
    save_int8(folder / "text.onnx", folder / f"{INT8_TEXT}.onnx", examples)
    for name, encoder in (("image", image), ("text", text)):
        save_model(copy.deepcopy(encoder).half(), str(folder / f"{name}.safetensors"))
    (folder / MANIFEST).write_text(json.dumps(asdict(EncoderInfo(identity, image.width, text.width, settings.tokens))))


def blank_image_encoder(folder: Path) -> ImageEncoder:
    """The network that `image.safetensors` in a saved folder fits."""
    return image_encoder(**json.loads((folder / "image.json").read_bytes()))


def blank_text_encoder(folder: Path) -> TextEncoder:
    """The network that `text.safetensors` in a saved folder fits."""
    return TextEncoder(AutoModel.from_config(AutoConfig.for_model(**json.loads((folder / "text.json").read_bytes()))))
