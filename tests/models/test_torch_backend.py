"""The GPU's back ends, run on the CPU against ONNX Runtime in full precision."""

import numpy as np
import pytest
from second_device import SecondDevice
from tiny_layoutlm import one_thread, tiny_layoutlm  # noqa: F401

from unbinder.execution.backend import OnnxBackend
from unbinder.execution.calls import Call, NetworkId, answer_together
from unbinder.pipeline.stages import THUMBNAIL
from unbinder.predict.pages.boundaries import front_signs
from unbinder.predict.pages.encoder import PageEncoder, stack_embeddings
from unbinder.predict.pages.model import PageModel
from unbinder.queries.stored import stored_cues, stored_embeddings
from unbinder.records.stamps import PageStamps
from unbinder_models.layoutlm import LayoutTagger, export_tagger
from unbinder_models.torch_backend import TorchBackend, save_tagger

each_backend = pytest.mark.parametrize("backend", [TorchBackend("cpu"), OnnxBackend(half=True)], ids=["torch", "onnx"])


@each_backend
def test_page_vectors_and_types_agree_in_half_precision(trained_ws, backend):
    folder, pages = trained_ws.models.latest("pages"), list(trained_ws.page_ids())[:2]
    wanted, cues = stored_embeddings(trained_ws, pages), stored_cues(trained_ws, pages)
    thumbnails = [trained_ws.results.get(THUMBNAIL, page) for page in pages]
    found = stack_embeddings(PageEncoder(folder / "encoders", backend).embed(thumbnails, [page.text for page in cues]))
    assert 0 < np.abs(found - wanted).max() < 0.01
    scores = [
        PageModel(folder, each).score(cues, vectors, front_signs(cues, [PageStamps()] * len(cues), cues[0])).types
        for each, vectors in ((backend, found), (OnnxBackend(), wanted))
    ]
    assert np.allclose(*np.exp(scores), atol=0.01)


def window(length):
    random = np.random.default_rng(length)
    return {
        "ids": random.integers(64, size=(1, length)),
        "boxes": np.sort(random.integers(1000, size=(1, length, 4))),
        "hints": random.integers(2, size=(1, length, 3)).astype(np.float32),
        "mask": np.ones((1, length), np.int64),
    }


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    network = LayoutTagger(tiny_layoutlm(initializer_range=0.2), tags=5, hints=3, frozen_layers=1, dropout=0.1)
    export_tagger(network, folder, [window(9), window(12)])
    save_tagger(network, folder)
    return folder


@each_backend
def test_the_tagger_agrees_in_half_precision_on_windows_batched_together(tagger, backend):
    windows, exact = [window(7), window(20)], OnnxBackend().load(tagger, "layoutlm")
    answers = answer_together([Call(NetworkId(backend, tagger, "layoutlm"), each) for each in windows])
    for answer, each in zip(answers, windows, strict=True):
        assert 0 < np.abs(answer[0] - exact(each)[0]).max() < 0.02


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
def test_the_tagger_runs_on_a_second_device(tagger):
    with SecondDevice() as device:
        (scores,) = TorchBackend("cuda").load(tagger, "layoutlm")(window(7))
    assert device.moves and np.abs(scores - OnnxBackend().load(tagger, "layoutlm")(window(7))[0]).max() < 0.02


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
def test_the_page_head_runs_on_a_second_device(trained_ws):
    folder, pages = trained_ws.models.latest("pages"), list(trained_ws.page_ids())[:2]
    cues = stored_cues(trained_ws, pages)
    inputs = cues, stored_embeddings(trained_ws, pages), front_signs(cues, [PageStamps()] * 2, cues[0])
    with SecondDevice() as device:
        types = PageModel(folder, TorchBackend("cuda")).score(*inputs).types
    assert device.moves and np.allclose(types, PageModel(folder, OnnxBackend()).score(*inputs).types, atol=1e-3)
