import subprocess
import sys

import cv2
import numpy as np
import pytest

from unbinder.config.pages import EncoderSettings
from unbinder.errors import UnbinderError
from unbinder.execution.backend import OnnxBackend
from unbinder.predict.pages.encoder import INT8_TEXT, PageEncoder, stack_embeddings, token_arrays
from unbinder_models.pages.stock import stock_encoders

TEXTS = ["", "Memo", "Invoice 4471 for twelve crates, due in March. " * 4, "The officer then wrote a report. " * 60]
THUMBNAILS = [
    cv2.imencode(".jpg", np.random.default_rng(seed).integers(256, size=(256, 198), dtype=np.uint8))[1].tobytes()
    for seed in range(len(TEXTS))
]


@pytest.fixture
def folder():
    return stock_encoders(EncoderSettings())


def test_a_vector_does_not_depend_on_the_pages_that_share_its_batch(folder):
    encoder = PageEncoder(folder, OnnxBackend())
    alone = encoder.embed(THUMBNAILS, TEXTS)
    encoder.batch = len(TEXTS)
    assert encoder.embed(THUMBNAILS, TEXTS) == alone


def test_int8_gives_nearly_the_vectors_of_full_precision(folder):
    encoder = PageEncoder(folder, OnnxBackend())
    rounded = stack_embeddings(encoder.embed(THUMBNAILS, TEXTS))[:, encoder.info.image_width :]
    (exact,) = OnnxBackend().load(folder, "text")(token_arrays(encoder.tokenizer, TEXTS))
    assert (folder / f"{INT8_TEXT}.onnx").exists()
    assert (rounded * exact).sum(1).min() > 0.995


def test_a_gpu_is_not_given_integer_kernels(folder):
    loaded = []

    class Gpu:
        device = "cuda"

        def load(self, folder, name, threads):
            loaded.append(name)

    PageEncoder(folder, Gpu())
    assert loaded == ["image", "text"]


def test_typing_pages_imports_no_library_that_only_training_needs(trained_ws):
    script = """
import pathlib, sys
from unbinder.execution.backend import OnnxBackend
from unbinder.pipeline import embedding, splitting
from unbinder.predict.pages.encoder import PageEncoder
from unbinder.predict.pages.model import PageModel
from unbinder.predict.pages.split import split_pages
from unbinder.records.cues import Embedding
from unbinder.records.documents import PageId
folder = pathlib.Path(sys.argv[1])
(vector,) = PageEncoder(folder / "encoders", OnnxBackend()).embed([b""], ["Memo"])
split_pages([PageId("f", 1)], lambda kind, _: {Embedding: vector}.get(kind), {}, PageModel(folder, OnnxBackend()))
print(sorted({"onnx", "scipy", "sklearn", "torch", "transformers"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script, trained_ws.models.latest("pages")]).strip() == b"[]"


@pytest.mark.parametrize(
    ("given", "image", "architecture"),
    [
        ({"tokens": 64}, "timm/mobilenetv3_large_100.ra_in1k", "mobilenet_v3_large"),
        ({"image": "timm/mobilenetv3_large_100.ra_in1k"}, "timm/mobilenetv3_large_100.ra_in1k", "mobilenet_v3_large"),
        ({"image_architecture": "resnet18"}, "timm/resnet18.a1_in1k", "resnet18"),
        ({"image": "weights/mine"}, "weights/mine", "resnet18"),
        ({"image": "weights/mine", "image_architecture": "resnet50"}, "weights/mine", "resnet50"),
    ],
)
def test_weights_and_architecture_imply_each_other(given, image, architecture):
    settings = EncoderSettings(**given)
    assert (settings.image, settings.image_architecture) == (image, architecture)


def test_weights_for_another_network_are_refused_with_the_remedy():
    with pytest.raises(UnbinderError, match=r"set pages\.encoders\.image_architecture"):
        stock_encoders(EncoderSettings(image=EncoderSettings().image, image_architecture="resnet18"))
