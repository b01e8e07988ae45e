"""Embedding pages from their thumbnails and text with an exported pair of encoders."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from unbinder.config.hub import weights_identity
from unbinder.config.pages import EncoderSettings
from unbinder.execution.backend import Backend
from unbinder.payload import key_of

IMAGE_SIDE = 224
MANIFEST = "encoder.json"
INT8_IMAGE, INT8_TEXT = "image-int8", "text-int8"
"""The encoders in 8 bits, for a CPU. A folder need not have them."""
VERSION = 1
BATCH = {"cpu": 1, "cuda": 128}
"""A CPU gains nothing from batches."""

Vectors = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class EncoderInfo:
    identity: str
    """Vectors from encoders with different identities cannot be compared."""
    image_width: int
    text_width: int
    tokens: int


def stock_identity(settings: EncoderSettings) -> str:
    """The identity of the pretrained encoders that the settings name, at their commits."""
    weights = {"image": weights_identity(settings.image), "text": weights_identity(settings.text)}
    return key_of(VERSION, settings.model_copy(update=weights))


def encoder_info(folder: Path) -> EncoderInfo:
    return EncoderInfo(**json.loads((folder / MANIFEST).read_bytes()))


def thumbnail_pixels(thumbnail: bytes) -> NDArray[np.uint8]:
    """The thumbnail as the square that an image encoder takes; white where there is none."""
    if not thumbnail:
        return np.full((IMAGE_SIDE, IMAGE_SIDE), 255, np.uint8)
    grey = cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE)
    return cv2.resize(grey, (IMAGE_SIDE, IMAGE_SIDE), interpolation=cv2.INTER_LINEAR)


def load_tokenizer(folder: Path, tokens: int) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(tokens)
    tokenizer.enable_padding()
    return tokenizer


def token_arrays(tokenizer: Tokenizer, texts: Sequence[str]) -> dict[str, NDArray[np.int64]]:
    """A text encoder's inputs for a batch of texts."""
    encoded = tokenizer.encode_batch(list(texts))
    return {
        "tokens": np.array([each.ids for each in encoded], np.int64),
        "mask": np.array([each.attention_mask for each in encoded], np.int64),
    }


def stack_embeddings(stored: Sequence[bytes]) -> Vectors:
    """Stored embeddings as the rows of one matrix."""
    return np.frombuffer(b"".join(stored), np.float16).reshape(len(stored), -1).astype(np.float32)


class PageEncoder:
    """The image and text encoders of a folder, loaded on a back end."""

    def __init__(self, folder: Path, backend: Backend) -> None:
        self.info = encoder_info(folder)
        self.batch = BATCH[backend.device]
        image, text = (
            small if backend.device == "cpu" and (folder / f"{small}.onnx").exists() else full
            for full, small in (("image", INT8_IMAGE), ("text", INT8_TEXT))
        )
        # These networks are too small to share out well, so callers embed several pages at once instead.
        self.image, self.text = (backend.load(folder, name, threads=1) for name in (image, text))
        self.tokenizer = load_tokenizer(folder, self.info.tokens)
        if text == INT8_TEXT:
            # A server or a cluster batches pages. Padding them then would move a sum's last bit, and so its rounding.
            self.tokenizer.enable_padding(length=self.info.tokens)

    def embed(self, thumbnails: Sequence[bytes], texts: Sequence[str]) -> list[bytes]:
        """Each page's image vector and text vector, end to end in half precision, as they are stored."""
        rows: list[bytes] = []
        for start in range(0, len(texts), self.batch):
            part = slice(start, start + self.batch)
            (image_vectors,) = self.image({"pixels": np.stack([thumbnail_pixels(each) for each in thumbnails[part]])})
            (text_vectors,) = self.text(token_arrays(self.tokenizer, texts[part]))
            rows += (row.tobytes() for row in np.hstack([image_vectors, text_vectors]).astype(np.float16))
        return rows
