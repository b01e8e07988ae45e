import numpy as np
import pytest
from tiny_networks import write_networks

from unbinder.errors import UnbinderError
from unbinder.execution import cuda
from unbinder.execution.backend import OnnxBackend, SplitOnOom, without_overflow


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    return write_networks(tmp_path_factory.mktemp("networks"))


def test_a_batch_that_does_not_fit_is_halved_until_it_does_and_not_tried_whole_again(networks):
    greedy, tried = OnnxBackend().load(networks, "greedy"), []
    inner, greedy.network = greedy.network, lambda inputs: tried.append(len(inputs["x"])) or inner(inputs)
    x = np.arange(22, dtype=np.float32).reshape(11, 2)
    assert np.array_equal(greedy({"x": x})[0], x)
    assert tried == [11, 5, 2, 3, 3, 3]
    greedy({"x": x})
    assert max(tried[6:]) == 3


def test_one_row_that_does_not_fit_is_a_clear_error():
    with pytest.raises(UnbinderError, match="--device cpu"):
        SplitOnOom(lambda _: [np.empty(1 << 50)])({"x": np.ones((2, 2))})


def test_a_fault_that_is_not_memory_is_not_halved_away(networks):
    with pytest.raises(Exception, match="INVALID_ARGUMENT"):
        OnnxBackend().load(networks, "double")({"x": np.ones((4, 3), np.float32)})


def test_half_precision_gives_way_to_full_where_it_overflows(networks):
    def in_half(inputs):
        with np.errstate(over="ignore"):
            return [np.square(inputs["x"].astype(np.float16))]

    square = without_overflow(in_half, lambda: OnnxBackend().load(networks, "square"))
    assert square({"x": np.float32([[3, 2]])})[0].dtype == np.float16
    assert square({"x": np.float32([[1000, 2]])})[0].tolist() == [[1e6, 4]]


def test_the_trial_passes_where_a_provider_works_and_says_why_where_it_does_not():
    assert cuda.try_convolution("cpu") == ""
    if cuda.why_no_gpu():
        with pytest.warns(UserWarning):
            assert "CUDA" in cuda.try_convolution("cuda")
