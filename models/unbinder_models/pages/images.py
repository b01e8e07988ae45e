"""The image encoders: torchvision's networks with timm's weights."""

from collections.abc import Mapping

import torch
import torchvision
from torch import Tensor, nn

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SPREAD = (0.229, 0.224, 0.225)
MOBILENET = "mobilenet_v3_large"
TIMM_FIRST_BLOCK = ("conv_dw", "bn1", "conv_pw", "bn2")
TIMM_BLOCK = ("conv", "conv_pw", "bn1", "conv_dw", "bn2", "se.conv_reduce", "se.conv_expand", "conv_pwl", "bn3")
"""What timm calls the layers that a block can have, in the order they run."""


class ImageEncoder(nn.Module):
    """A network's last two stages, pooled. The earlier one keeps textures of print that the last has dropped."""

    mean: Tensor
    spread: Tensor

    def __init__(self, architecture: str, width: int) -> None:
        super().__init__()
        self.architecture, self.width = architecture, width
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("spread", 255 * torch.tensor(IMAGENET_SPREAD).view(1, 3, 1, 1))

    def last_stages(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def load_pretrained(self, weights: Mapping[str, Tensor]) -> None:
        raise NotImplementedError

    def forward(self, pixels: Tensor) -> Tensor:
        stages = self.last_stages((pixels.unsqueeze(1).to(self.mean) - self.mean) / self.spread)
        return torch.cat([nn.functional.normalize(stage.mean((2, 3))) for stage in stages], dim=1)


class ResNetEncoder(ImageEncoder):
    def __init__(self, architecture: str) -> None:
        resnet = torchvision.models.get_model(architecture)
        super().__init__(architecture, resnet.fc.in_features * 3 // 2)
        self.resnet = resnet

    def last_stages(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        net = self.resnet
        third = net.layer3(net.layer2(net.layer1(net.maxpool(net.relu(net.bn1(net.conv1(pictures)))))))
        return third, net.layer4(third)

    def load_pretrained(self, weights: Mapping[str, Tensor]) -> None:
        self.resnet.load_state_dict(weights)


class MobileNetEncoder(ImageEncoder):
    def __init__(self) -> None:
        # Left alone, torchvision normalises with another epsilon than timm trained with.
        features = torchvision.models.get_model(MOBILENET, norm_layer=nn.BatchNorm2d).features
        super().__init__(MOBILENET, features[-2].out_channels + features[-1].out_channels)
        self.blocks, self.widening = features[:-1], features[-1]

    def last_stages(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        narrow = self.blocks(pictures)
        return narrow, self.widening(narrow)

    def load_pretrained(self, weights: Mapping[str, Tensor]) -> None:
        """The two libraries build the same layers in the same order, under different names."""
        blocks = sorted({".".join(name.split(".")[:3]) for name in weights if name.startswith("blocks.")})
        names = ["conv_stem", "bn1"]
        for at, block in enumerate(blocks):
            parts = (f"{block}.{part}" for part in (TIMM_BLOCK if at else TIMM_FIRST_BLOCK))
            names += (part for part in parts if f"{part}.weight" in weights)
        layers = (layer for layer in self.modules() if isinstance(layer, nn.Conv2d | nn.BatchNorm2d))
        for layer, name in zip(layers, names, strict=True):
            layer.load_state_dict({key: weights[f"{name}.{key}"] for key in layer.state_dict()})
