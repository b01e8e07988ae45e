"""Settings for embedding, typing and splitting pages."""

from typing import Any, Final, Literal

from pydantic import Field, model_validator

from unbinder.config.section import Section

SIGLIP: Final = "siglip_base"
IMAGE_WEIGHTS = {
    "mobilenet_v3_large": "timm/mobilenetv3_large_100.ra_in1k",
    "resnet18": "timm/resnet18.a1_in1k",
    "resnet34": "timm/resnet34.a1_in1k",
    "resnet50": "timm/resnet50.a1_in1k",
    SIGLIP: "google/siglip-base-patch16-224",
}
ImageArchitecture = Literal["mobilenet_v3_large", "resnet18", "resnet34", "resnet50", "siglip_base"]


class EncoderSettings(Section):
    """The networks that embed pages.

    Each name is a model on the Hugging Face hub, with or without `@COMMIT`, or a folder that holds one.
    """

    image: str = IMAGE_WEIGHTS["mobilenet_v3_large"]
    image_architecture: ImageArchitecture = "mobilenet_v3_large"
    text: str = "sentence-transformers/all-MiniLM-L6-v2"
    tokens: int = Field(default=128, ge=8, le=512)
    """How much of the start of a page the text encoder reads."""

    @model_validator(mode="before")
    @classmethod
    def _one_implies_the_other(cls, given: Any) -> Any:
        """Fill in the image weights from the architecture, or the reverse. Unknown weights are a ResNet-18's."""
        if not isinstance(given, dict):
            return given
        repository = str(given.get("image")).partition("@")[0]
        for architecture, image in IMAGE_WEIGHTS.items():
            if given.get("image_architecture") == architecture or repository == image:
                implied = {"image": image, "image_architecture": architecture}
                return implied | given
        return {"image_architecture": "resnet18"} | given if "image" in given else given


class PageSettings(Section):
    encoders: EncoderSettings = EncoderSettings()
