import os
import time

import pytest

from unbinder.execution.workers import WorkerFailure, Workers


def test_a_worker_that_dies_loses_one_job_and_is_replaced():
    with Workers(1, seconds=60) as workers:
        assert workers.call(os._exit, 7) == WorkerFailure("its worker died (exit status 7)")
        assert workers.call(abs, -2) == 2


def test_a_job_past_the_time_limit_is_stopped_and_the_rest_go_on():
    with Workers(1, seconds=1) as workers:
        results = dict(workers.map(time.sleep, [600, 0]))
    assert results[600].timed_out
    assert results[0] is None


def test_jobs_are_drawn_as_they_are_needed_and_can_come_back_in_order():
    drawn = []
    with Workers(2, seconds=60) as workers:
        results = workers.map(abs, (drawn.append(n) or n for n in range(10_000)), ordered=True)
        assert [next(results) for _ in range(20)] == [(n, n) for n in range(20)]
    assert len(drawn) < 40


def test_an_error_in_a_job_is_raised_in_the_caller():
    with Workers(1, seconds=60) as workers, pytest.raises(RuntimeError, match="ValueError"):
        workers.call(int, "seven")


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_quota_limits_the_workers(tmp_path, monkeypatch, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr("unbinder.execution.workers.CONTROL_GROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    assert Workers(None, 1).count == cores
