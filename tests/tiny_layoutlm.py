"""A LayoutLM with random weights, small enough to be really trained and exported."""

import pytest
import torch
from transformers import LayoutLMConfig, LayoutLMModel

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32, "vocab_size": 64}


def tiny_layoutlm(**changes):
    torch.manual_seed(0)
    return LayoutLMModel(LayoutLMConfig(**SIZES, **changes))


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """For every test of a module that imports it. So small a network is slower on more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
