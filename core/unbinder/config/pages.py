"""Settings for embedding, typing and splitting pages."""

from typing import Literal

from pydantic import Field

from unbinder.config.section import Section


class EncoderSettings(Section):
    """Each name is a model on the Hugging Face hub, or a folder that holds one."""

    image: str = "timm/resnet18.a1_in1k"
    image_architecture: Literal["resnet18", "resnet34", "resnet50"] = "resnet18"
    text: str = "sentence-transformers/all-MiniLM-L6-v2"
    tokens: int = Field(default=128, ge=8, le=512)
    """How much of the start of a page the text encoder reads."""


class PageSettings(Section):
    encoders: EncoderSettings = EncoderSettings()
