"""A real Ray on loopback, started as `--engine ray` starts it."""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
import pytest
from connections import is_local
from drawing import saved, scanned, typed

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.execution.workers import WorkerFailure
from unbinder.export.collection_tables import pages_table
from unbinder.pipeline import parse_file
from unbinder.pipeline import run as pipeline
from unbinder.pipeline.intake import Inputs
from unbinder.progress import Progress
from unbinder.queries.stored import stored_embeddings
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.runtime import open_runtime
from unbinder_training.demo.pile import generate_pile

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="the ray extra is not installed")


@pytest.fixture(scope="module")
def runtime():
    with open_runtime(Settings(), "cpu", workers=2, engine="ray") as opened:
        yield opened


def ray_workers():
    return [p for p in psutil.Process().children(recursive=True) if "_run_range" in " ".join(p.cmdline())]


class Mishaps(Progress):
    """Kills the Ray workers that are reading after the first page, and stops the run after `last`."""

    def __init__(self, last=None):
        self.last, self.reading, self.read, self.killed = last, False, 0, []

    def start(self, activity, total):
        self.reading = activity == "Reading pages"

    def advance(self, steps=1):
        self.read += self.reading
        if self.reading and self.last and not self.killed:
            self.killed = ray_workers()
            for worker in self.killed:
                worker.kill()
        if self.reading and self.read == self.last:
            raise KeyboardInterrupt


def test_ray_resumes_survives_killed_workers_and_gives_the_local_engines_answers(runtime, _trained_pile, tmp_path):
    pile = generate_pile(tmp_path, documents=7, labelled=3, scanned=0, seed=9).pdf
    for name in ("ray", "local"):
        shutil.copytree(_trained_pile / "models", tmp_path / name / "models", copy_function=os.link)
    with Workspace(tmp_path / "ray") as ws, Workspace(tmp_path / "local") as local:
        api.run(local, [pile], workers=1)
        pages, first, second = list(local.page_ids()), Mishaps(last=8), Mishaps()
        with pytest.raises(KeyboardInterrupt):
            pipeline.run(ws, Inputs([pile]), replace(runtime, progress=first))
        pipeline.run(ws, Inputs(), replace(runtime, progress=second))
        assert first.killed and 0 < second.read == len(pages) - first.read
        assert list(pages_table(ws).rows) == list(pages_table(local).rows)
        assert np.array_equal(stored_embeddings(ws, pages), stored_embeddings(local, pages))


def test_a_page_that_hangs_is_lost_alone_and_one_that_crashes_too(runtime):
    slept = dict(replace(runtime.executor, seconds=2).map(time.sleep, [0, 600, 0.01]))
    assert slept[600].timed_out and slept[0] is slept[0.01] is None
    raised = dict(runtime.executor.map(signal.raise_signal, [signal.SIGKILL, signal.SIGCHLD]))
    assert isinstance(raised[signal.SIGKILL], WorkerFailure) and raised[signal.SIGCHLD] is None


def test_a_jobs_error_reaches_the_caller(runtime):
    with pytest.raises(UnbinderError, match="No such file"):
        list(runtime.executor.map(Settings.from_yaml, [Path("/no/such/settings.yaml")]))


def test_ocr_can_run_in_the_actors(runtime, tmp_path):
    scan = saved(scanned(typed("Harbour dues are payable")), tmp_path / "scan.pdf")
    executor = replace(runtime.executor, ocr=runtime.backend.route)
    (page,) = parse_file(scan, Settings(reading={"engine": "rapidocr"}), executor)
    assert page.layout.text == "Harbour dues are payable"


def test_a_local_cluster_listens_on_loopback_alone(runtime):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = {c.laddr.ip for member in family for c in member.net_connections() if c.status == "LISTEN"}
    assert listening and all(map(is_local, listening))


def test_cuda_is_refused_on_a_cluster_without_a_gpu(runtime):
    import ray

    if not ray.cluster_resources().get("GPU"):
        with pytest.raises(UnbinderError, match="no GPU"), open_runtime(Settings(), "cuda", engine="ray"):
            pass


def test_a_local_cluster_is_kept_from_asking_the_clouds_where_it_is(runtime):
    from ray._common.usage import usage_lib

    (head,) = (p for p in psutil.Process().children() if any(part.endswith("dashboard.py") for part in p.cmdline()))
    with mock.patch.object(usage_lib, "get_cloud_from_metadata_requests") as asking:
        usage_lib.get_cluster_config_to_report(f"{head.environ()['HOME']}/ray_bootstrap_config.yaml")
    asking.assert_not_called()


def test_the_command_joins_a_cluster_at_an_address(runtime, tmp_path):
    import ray

    memo, address = saved(typed("One", "Two"), tmp_path / "memo.pdf"), ray.get_runtime_context().gcs_address
    command = [sys.executable, "-m", "unbinder_serving", "run", memo, "-w", tmp_path / "ws"]
    done = subprocess.run([*command, "--engine", "ray", "--address", address], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Ray cluster has no GPU" in done.stderr
    with Workspace(tmp_path / "ws") as ws:
        assert [ws.pages.text(page) for page in ws.page_ids()] == ["One", "Two"]
