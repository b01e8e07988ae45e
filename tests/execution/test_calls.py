import shutil

import numpy as np
import pytest
from tiny_networks import write_networks

from unbinder.errors import UnbinderError
from unbinder.execution.backend import OnnxBackend
from unbinder.execution.calls import Call, NetworkId, RemoteBackend, answer_alone, answer_together


@pytest.fixture
def call(tmp_path):
    write_networks(tmp_path)
    return lambda name, **inputs: Call(NetworkId(OnnxBackend(), tmp_path, name), inputs)


def sequence(call, *ids):
    return call("lookup", ids=np.array([ids]), mask=np.ones((1, len(ids)), np.float32))


def test_calls_to_one_network_run_as_one_batch_and_each_gets_its_own_rows(call):
    rows = [np.ones((count, 2), np.float32) for count in (1, 4, 2)]
    answers = answer_together([call("company", x=rows[0]), call("double", x=rows[1]), call("company", x=rows[2])])
    assert [answer[0].tolist() for answer in answers] == [[[3, 3]], [[2, 2]] * 4, [[3, 3]] * 2]


def test_sequences_of_different_lengths_get_the_answers_they_would_alone(call):
    calls = [sequence(call, 1), sequence(call, 2, 0, 1), sequence(call, 2, 2)]
    for together, each in zip(answer_together(calls), calls, strict=True):
        assert [output.tolist() for output in together] == [output.tolist() for output in answer_alone(each)]


def test_one_bad_call_fails_no_other_in_its_batch(call):
    good, bad = answer_together([sequence(call, 1), sequence(call, 99)])
    assert good[0].tolist() == [[[2, 3]]] and isinstance(bad, UnbinderError)


def test_a_model_trained_again_under_the_same_number_is_loaded_afresh(tmp_path):
    folder, x = tmp_path / "0001", {"x": np.float32([[3, 3]])}
    for name, wanted in (("double", 6), ("square", 9)):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        (write_networks(folder) / f"{name}.onnx").rename(folder / "head.onnx")
        assert RemoteBackend(OnnxBackend(), answer_alone).load(folder, "head")(x)[0][0, 0] == wanted
