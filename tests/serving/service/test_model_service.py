"""The models' service in a process of its own, with OCR sent to it as it is when a GPU is shared."""

import pickle
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
from drawing import saved, scanned, typed
from server import PATIENCE, wait_for

from unbinder.config import Settings
from unbinder.config.reading import ReadingSettings
from unbinder.errors import UnbinderError
from unbinder.execution.backend import OnnxBackend
from unbinder.execution.calls import Call, NetworkId
from unbinder.execution.supervised import SupervisedProcess, private_socket
from unbinder.execution.workers import Workers
from unbinder.pipeline import parse_file
from unbinder.reading.ocr.rapid_networks import RapidNetworks
from unbinder_models.handwriting import TrocrBackend
from unbinder_models.placement import local_runtime, place
from unbinder_models.torch_backend import TorchBackend
from unbinder_serving.service.messages import CallMessage
from unbinder_serving.service.model_client import RUN_ROUTE, ServiceRoute
from unbinder_serving.service.model_service import serve_models

TOKEN = "a token for the models"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("models"))
    folders = dict.fromkeys(["UNBINDER_WORKSPACE", "BENTOML_HOME", "PROMETHEUS_MULTIPROC_DIR"], folder)
    with (
        private_socket() as listener,
        closing(SupervisedProcess(serve_models, listener, folders | {"UNBINDER_TOKEN": TOKEN})),
        httpx.Client(
            base_url="http://localhost",
            transport=httpx.HTTPTransport(uds=listener.getsockname()),
            headers={"authorization": f"Bearer {TOKEN}"},
            timeout=PATIENCE,
        ) as client,
    ):
        route = ServiceRoute(Path(listener.getsockname()).as_uri(), TOKEN)
        wait_for(route.is_ready)
        yield SimpleNamespace(route=route, client=client)


def test_a_worker_has_its_scan_read_in_the_services_batches(service, tmp_path):
    scan = saved(scanned(typed("Harbour dues are payable")), tmp_path / "scan.pdf")
    settings = Settings(reading=ReadingSettings(engine="rapidocr"))
    shared = replace(place("cpu"), shares_ocr=True)

    def batches():
        lines = service.client.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if "adaptive_batch_size_count" in line)

    before = batches()
    with Workers(1, PATIENCE) as pool, local_runtime(pool, shared, route=service.route) as runtime:
        (page,) = parse_file(scan, settings, runtime.executor, runtime.ocr_device)
    assert [word.text for word in page.reading.words] == ["Harbour", "dues", "are", "payable"]
    assert batches() >= before + 2


def test_a_network_that_fails_gives_its_fault_as_the_answer(service, tmp_path):
    answer = service.route(Call(NetworkId(OnnxBackend(), tmp_path, "absent"), {"x": np.zeros((1, 2))}))
    assert type(answer) is UnbinderError and "absent" in str(answer)


def test_a_pickle_or_a_call_without_the_token_is_refused(service):
    pickled = {"content-type": "application/vnd.bentoml+pickle"}
    assert service.client.post(RUN_ROUTE, content=pickle.dumps({"calls": []}), headers=pickled).status_code == 415
    assert service.client.post(RUN_ROUTE, json={"calls": []}, headers={"authorization": ""}).status_code == 401


@pytest.mark.parametrize(
    "backend",
    [OnnxBackend("cuda", 1, half=True), TorchBackend(), RapidNetworks("cuda", True, False, True), TrocrBackend("cuda")],
)
def test_a_call_comes_through_json_unchanged(backend):
    inputs = {"strided": np.arange(12, dtype=np.uint8).reshape(3, 4).T, "half": np.array([[np.inf, 0.1]], np.float16)}
    call = Call(NetworkId(backend, Path("/models/é"), "head", 1, 2**62 + 1), inputs)
    back = CallMessage.model_validate_json(CallMessage.of(call).model_dump_json()).to_call()
    assert back.network == call.network
    assert all(
        back.inputs[name].dtype == a.dtype and np.array_equal(back.inputs[name], a) for name, a in inputs.items()
    )
