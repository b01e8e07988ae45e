"""The image and text encoders, and saving them as a folder that the library can run."""

import copy
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import torch
import torchvision
from safetensors.torch import load_file, save_model
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from unbinder.config.pages import EncoderSettings
from unbinder.predict.pages.encoder import IMAGE_SIDE, MANIFEST, EncoderInfo, load_tokenizer, token_arrays
from unbinder_models.onnx_export import export_onnx
from unbinder_models.weights import WEIGHTS, pretrained_folder

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SPREAD = (0.229, 0.224, 0.225)


class ImageEncoder(nn.Module):
    """A ResNet's last two stages, pooled. The earlier one keeps textures of print that the last has dropped."""

    mean: Tensor
    spread: Tensor

    def __init__(self, architecture: str) -> None:
        super().__init__()
        self.architecture = architecture
        self.resnet = torchvision.models.get_model(architecture)
        self.width = self.resnet.fc.in_features * 3 // 2
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("spread", 255 * torch.tensor(IMAGENET_SPREAD).view(1, 3, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        net = self.resnet
        stem = net.maxpool(net.relu(net.bn1(net.conv1((pixels.unsqueeze(1).to(self.mean) - self.mean) / self.spread))))
        third = net.layer3(net.layer2(net.layer1(stem)))
        pooled = [nn.functional.normalize(stage.mean((2, 3))) for stage in (third, net.layer4(third))]
        return torch.cat(pooled, dim=1)


class TextEncoder(nn.Module):
    def __init__(self, transformer: nn.Module) -> None:
        super().__init__()
        self.transformer = transformer
        self.width: int = transformer.config.hidden_size  # type: ignore[union-attr, assignment]

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        states = self.transformer(input_ids=tokens, attention_mask=mask).last_hidden_state
        return nn.functional.normalize((states * mask.unsqueeze(2)).sum(1))


def pretrained_encoders(settings: EncoderSettings) -> tuple[ImageEncoder, TextEncoder]:
    image = ImageEncoder(settings.image_architecture)
    image.resnet.load_state_dict(load_file(pretrained_folder(settings.image) / WEIGHTS))
    transformer = AutoModel.from_pretrained(pretrained_folder(settings.text), attn_implementation="eager")
    return image.eval(), TextEncoder(transformer).eval()


def save_encoders(
    folder: Path, image: ImageEncoder, text: TextEncoder, settings: EncoderSettings, identity: str
) -> None:
    """ONNX for ONNX Runtime, and half-precision safetensors for the torch back end."""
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
    tokenizer = load_tokenizer(source, settings.tokens)
    sentences = [
        {name: torch.from_numpy(array) for name, array in token_arrays(tokenizer, texts).items()}
        for texts in (["Incident report, page one", "Invoice"], ["A longer text, " * 9, "Memo", "Page 2 of 3"])
    ]
    both = {0: "pages", 1: "length"}
    export_onnx(text.cpu(), folder / "text.onnx", sentences, {"tokens": both, "mask": both, "vectors": {0: "pages"}})
    for name, encoder in (("image", image), ("text", text)):
        save_model(copy.deepcopy(encoder).half(), str(folder / f"{name}.safetensors"))
    (folder / MANIFEST).write_text(json.dumps(asdict(EncoderInfo(identity, image.width, text.width, settings.tokens))))


def blank_image_encoder(folder: Path) -> ImageEncoder:
    """The network that `image.safetensors` in a saved folder fits."""
    return ImageEncoder(**json.loads((folder / "image.json").read_bytes()))


def blank_text_encoder(folder: Path) -> TextEncoder:
    return TextEncoder(AutoModel.from_config(AutoConfig.for_model(**json.loads((folder / "text.json").read_bytes()))))
