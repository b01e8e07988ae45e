import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Thread

import numpy as np
import psutil
import pytest
from drawing import saved, scanned, typed
from tiny_networks import write_networks

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.execution import cuda
from unbinder.execution.backend import OnnxBackend
from unbinder.execution.model_processes import SocketRoute, relay
from unbinder.execution.supervised import private_socket
from unbinder.execution.workers import Workers
from unbinder.pipeline import parse_file
from unbinder.pipeline.ocr_trial import OcrCost, time_ocr
from unbinder_models.placement import Placement, local_runtime, place
from unbinder_models.torch_backend import TorchBackend
from unbinder_serving.runtime import open_runtime

without_a_gpu = pytest.mark.skipif(not cuda.why_no_gpu(), reason="this machine has a GPU")


@without_a_gpu
def test_auto_says_why_it_is_on_the_cpu_without_importing_a_runtime():
    script = """
import sys
from unbinder_serving.cli.machine import download
from unbinder_models.placement import place
print(place("auto").reason, {"torch", "onnxruntime"} & {*sys.modules})"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "CPU, because" in said and "NVIDIA" in said and "set()" in said


@without_a_gpu
def test_cuda_fails_with_the_cause_and_the_remedy():
    with pytest.raises(UnbinderError, match=r"NVIDIA.*--device auto or cpu"):
        place("cuda")


@pytest.mark.parametrize(
    ("no_onnx", "no_torch", "backend", "ocr"),
    [
        ("", "", OnnxBackend("cuda", half=True), "cuda"),
        ("it is the CPU wheel", "", TorchBackend("cuda"), "cpu"),
        ("it is the CPU wheel", "torch lacks CUDA", OnnxBackend("cpu"), "cpu"),
    ],
)
def test_a_gpu_is_used_by_the_best_runtime_that_works(monkeypatch, no_onnx, no_torch, backend, ocr):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,1")
    monkeypatch.setattr(cuda, "_gpu_count", lambda: 2)
    monkeypatch.setattr(cuda, "why_no_onnx_cuda", lambda: no_onnx)
    monkeypatch.setattr("unbinder_models.placement._torch_obstacle", lambda: no_torch)
    monkeypatch.setattr("unbinder_models.placement._ocr_gains", lambda *_: False)
    assert (place("auto").backend, place("auto").ocr_device) == (backend, "cpu")
    monkeypatch.setattr("unbinder_models.placement._ocr_gains", lambda *_: True)
    placement = place("auto")
    assert (placement.backend, placement.ocr_device) == (backend, ocr)
    assert placement.gpus == (() if no_torch else ("3", "1"))
    assert no_onnx in placement.reason and no_torch in placement.reason


def test_an_address_without_ray_is_refused():
    with pytest.raises(UnbinderError, match="--engine ray"), open_runtime(Settings(), address="auto"):
        pass


def children(named):
    return [child for child in psutil.Process().children() if named in " ".join(child.cmdline())]


def has_loaded_onnxruntime(process):
    return any("onnxruntime" in mapped.path for mapped in process.memory_maps())


@pytest.fixture(scope="module")
def hosted():
    """A GPU's arrangement of processes, with the CPU in the GPU's place."""
    placement = Placement(OnnxBackend("cpu", 1), "", gpus=("7",), shares_ocr=True)
    with Workers(2, 300) as pool, local_runtime(pool, placement) as opened:
        yield opened


def test_workers_feed_their_pages_ocr_to_the_one_process_that_holds_the_networks(hosted, tmp_path):
    texts = ["Harbour dues are payable", "Crates were weighed and sealed"]
    scans = saved(scanned(typed(*texts)), tmp_path / "scans.pdf")
    pages = parse_file(scans, Settings(reading={"engine": "rapidocr"}), hosted.executor)
    assert [page.layout.text for page in pages] == texts
    (host,) = children("host_networks")
    assert host.environ()["CUDA_VISIBLE_DEVICES"] == "7" and has_loaded_onnxruntime(host)
    assert not any(map(has_loaded_onnxruntime, children("unbinder.execution.worker")))


def test_calls_from_many_threads_are_batched(hosted, tmp_path):
    company = hosted.backend.load(write_networks(tmp_path), "company")
    with ThreadPoolExecutor(16) as threads:
        sizes = threads.map(lambda _: company({"x": np.ones((1, 2), np.float32)})[0].max(), range(200))
        assert max(sizes) > 1


def test_a_call_outlives_the_process_that_holds_the_networks(hosted, tmp_path):
    children("host_networks")[0].kill()
    assert hosted.backend.load(write_networks(tmp_path), "double")({"x": np.float32([[1, 2]])})[0].tolist() == [[2, 4]]


def test_a_shared_gpu_can_be_slower_than_the_workers_own_cores():
    assert time_ocr("cpu").own > 0
    assert OcrCost(own=0.2, network=0.5).pages_a_second(16, gpus=1) == 2 < OcrCost(0.2, 0.6).pages_a_second(16)


def test_waiting_for_a_busy_gpu_does_not_count_against_a_page():
    with private_socket() as listener, Workers(1, seconds=1) as pool:
        Thread(target=relay, args=(listener, lambda call: time.sleep(2) or call), daemon=True).start()
        assert pool.call(SocketRoute((listener.getsockname(),)), "answered") == "answered"
        assert pool.call(time.sleep, 2).timed_out


def test_a_process_whose_batch_hangs_ends_so_that_it_is_replaced():
    script = """
import time
from unbinder.execution import calls
calls.BATCH_SECONDS, calls.answer_together = 0.2, lambda _: time.sleep(600)
calls.Batcher()(None)"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120).returncode == 1
