"""The handwriting engine, with a tiny TrOCR that has random weights."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from second_device import SecondDevice
from transformers import TrOCRConfig, VisionEncoderDecoderConfig, VisionEncoderDecoderModel, ViTConfig

from unbinder.config.reading import ReadingSettings
from unbinder.errors import UnbinderError
from unbinder_models.handwriting import TrocrBackend, handwriting_reader

TOKENS = ["<s>", "<pad>", "</s>", "Ġquay", "Ġdues", "Ġpaid", "Ġferry"]


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trocr")
    torch.manual_seed(0)
    encoder = ViTConfig(
        image_size=384, patch_size=96, hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=1
    )
    decoder = TrOCRConfig(
        vocab_size=len(TOKENS), d_model=8, decoder_ffn_dim=8, decoder_layers=1, decoder_attention_heads=1
    )
    model = VisionEncoderDecoderModel(VisionEncoderDecoderConfig.from_encoder_decoder_configs(encoder, decoder))
    model.generation_config.update(decoder_start_token_id=2, pad_token_id=1, suppress_tokens=[0, 1, 2])
    model.save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({token: code for code, token in enumerate(TOKENS)}))
    return str(folder)


@pytest.mark.parametrize(
    ("choice", "device", "wanted"),
    [("auto", "cpu", False), ("auto", "cuda", True), ("always", "cpu", True), ("never", "cuda", False)],
)
def test_it_is_on_by_default_on_a_gpu_alone(weights, choice, device, wanted):
    settings = ReadingSettings(handwriting=choice, handwriting_weights=weights)
    assert bool(handwriting_reader(settings, device)) == wanted


def test_it_gives_the_networks_words_with_their_odds_in_order_across_the_line(weights):
    reader = handwriting_reader(ReadingSettings(handwriting="always", handwriting_weights=weights), "cpu")
    crop = cv2.putText(np.full((60, 900), 255, np.uint8), "a line " * 6, (5, 40), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 1, 0)
    line, bare = reader.read_lines([crop, np.full((20, 90), 255, np.uint8)])
    assert line and not bare
    assert all(f"Ġ{word.text}" in TOKENS and 0.1 < word.confidence < 0.9 and word.handwritten for word in line)
    assert [word.box.x0 for word in line] == sorted(word.box.x0 for word in line)


def test_weights_that_cannot_be_had_name_the_setting_that_turns_it_off():
    with pytest.raises(UnbinderError, match=r"reading\.handwriting"):
        handwriting_reader(ReadingSettings(handwriting="always", handwriting_weights="no/such/folder"), "cpu")


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
def test_it_reads_with_its_tensors_on_a_second_device(weights):
    with SecondDevice() as device:
        texts, odds = TrocrBackend("cuda").load(Path(weights), "trocr")({"pixels": np.zeros((2, 384, 384), np.uint8)})
    assert device.moves and texts.any(1).all() and np.isfinite(odds).all()
