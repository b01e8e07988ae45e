"""TrOCR, as the back end of the handwriting engine. Torch is imported only where its network is loaded."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from unbinder.config.reading import ReadingSettings
from unbinder.config.run import Device
from unbinder.errors import UnbinderError
from unbinder.execution.backend import Inputs, Network, Outputs, SplitOnOom
from unbinder_models.weights import pretrained_folder

if TYPE_CHECKING:
    from unbinder.reading.ocr.handwriting import HandwritingReader

MOST_TOKENS, MOST_BYTES = 48, 256
"""For one line."""


def handwriting_reader(settings: ReadingSettings, device: Device) -> "HandwritingReader | None":
    """The reader, if the settings want one on this device. Its weights are fetched if they are not here."""
    if not settings.reads_handwriting(device):
        return None
    from unbinder.reading.ocr.handwriting import HandwritingReader

    try:
        return HandwritingReader(TrocrBackend(device), pretrained_folder(settings.handwriting_weights).resolve())
    except UnbinderError as error:
        raise UnbinderError(f"{error}, or set `reading.handwriting` to never") from error


@dataclass(frozen=True, slots=True)
class TrocrBackend:
    device: Device

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        import torch
        from transformers import VisionEncoderDecoderModel, logging

        logging.set_verbosity_error()  # it warns of a pooling layer that reading never uses
        if threads:
            torch.set_num_threads(threads)
        precision = torch.float16 if self.device == "cuda" else torch.float32
        model = VisionEncoderDecoderModel.from_pretrained(folder, dtype=precision, use_safetensors=True)
        return SplitOnOom(partial(_read, model.eval().to(self.device), _token_bytes(folder)))


def _token_bytes(folder: Path) -> dict[int, bytes]:
    """What each token spells. Those that mark the start, the end and padding spell nothing."""
    from transformers.convert_slow_tokenizer import bytes_to_unicode

    byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
    return {
        code: bytes(byte_of[character] for character in token)
        for token, code in json.loads((folder / "vocab.json").read_bytes()).items()
        if token not in ("<s>", "</s>", "<pad>", "<unk>", "<mask>")
    }


def _read(model: Any, token_bytes: dict[int, bytes], inputs: Inputs) -> Outputs:
    import torch

    grey = torch.tensor(inputs["pixels"], device=model.device).to(model.dtype) / 127.5 - 1
    with torch.inference_mode():
        written = model.generate(
            grey[:, None].expand(-1, 3, -1, -1),
            max_new_tokens=MOST_TOKENS,
            num_beams=1,
            do_sample=False,
            use_cache=True,
            output_scores=True,
            return_dict_in_generate=True,
        )
        chances = model.compute_transition_scores(written.sequences, written.scores, normalize_logits=True).exp()
    texts = np.zeros((len(grey), MOST_BYTES), np.uint8)
    odds = np.zeros((len(grey), MOST_BYTES), np.float32)
    for row, tokens in enumerate(written.sequences[:, 1:].tolist()):
        pieces = [token_bytes.get(token, b"") for token in tokens]
        text = b"".join(pieces)[:MOST_BYTES]
        texts[row, : len(text)] = list(text)
        odds[row, : len(text)] = np.repeat(chances[row].tolist(), list(map(len, pieces)))[:MOST_BYTES]
    return [texts, odds]
