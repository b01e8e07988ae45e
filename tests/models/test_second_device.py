"""Trainers and back ends with their tensors on another device than the CPU."""

import numpy as np
import pytest
import torch
from second_device import GPU, SecondDevice

from unbinder.pipeline.stages import CUES, THUMBNAIL
from unbinder.predict.pages.encoder import PageEncoder, stack_embeddings
from unbinder.queries.stored import stored_embeddings
from unbinder_models.torch_backend import TorchBackend
from unbinder_serving import api
from unbinder_training.pages.recipe import PageRecipe

pytestmark = pytest.mark.filterwarnings("ignore:.*CUDA is not available")


def test_the_stand_in_refuses_what_a_gpu_would():
    with SecondDevice():
        moved = torch.ones(2).to(GPU) * 2
        assert (moved.device, moved.cpu().numpy().tolist()) == (GPU, [2, 2])
        with pytest.raises(RuntimeError, match="same device"):
            moved + torch.ones(2)
        with pytest.raises(TypeError):
            moved.numpy()


def test_the_page_encoders_are_fine_tuned_and_run_there(trained_ws, monkeypatch):
    page, folder = next(trained_ws.page_ids()), trained_ws.models.latest("pages") / "encoders"
    thumbnail, cues = (trained_ws.results.get(stage, page) for stage in (THUMBNAIL, CUES))
    with SecondDevice() as device:
        found = stack_embeddings(PageEncoder(folder, TorchBackend("cuda", half=False)).embed([thumbnail], [cues.text]))
    assert device.moves and np.abs(found - stored_embeddings(trained_ws, [page])).max() < 0.05

    from unbinder_training.pages import fine_tune

    class Tuned(Exception):
        pass

    def there(*arguments, real=fine_tune.fine_tune):
        with SecondDevice():
            encoders = real(*(GPU if isinstance(each, torch.device) else each for each in arguments))
            raise Tuned({next(encoder.parameters()).device for encoder in encoders})

    monkeypatch.setattr(fine_tune, "fine_tune", there)
    with pytest.raises(Tuned, match=r"^\{device\(type='cuda'\)\}"):
        api.train_pages(trained_ws, PageRecipe(fine_tune={"enabled": True, "epochs": 1, "pages": 1}))
