"""Opening the runtime that a command asks for: on this machine, or on Ray."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Literal

from unbinder.config import Settings
from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.execution.workers import Workers
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.warm_up import warm_up
from unbinder.progress import SILENT, Progress
from unbinder_models.placement import local_runtime, place


@contextmanager
def open_runtime(
    settings: Settings,
    device: DeviceChoice | None = None,
    workers: int | None = None,
    progress: Progress = SILENT,
    engine: Literal["local", "ray"] = "local",
    address: str | None = None,
    warm: bool = False,
) -> Iterator[Runtime]:
    """Open the workers and the route to the networks. Arguments that are given outrank the settings.

    Workers start when there is a page to read, or one at once if `warm`.
    """
    device = device or settings.run.device
    workers = workers or settings.run.workers
    seconds = settings.run.page_seconds
    if engine == "ray":
        if not find_spec("ray"):
            raise UnbinderError("--engine ray needs Ray; install unbinder again with its `ray` extra")
        from unbinder_serving.batch.cluster import ray_runtime

        with ray_runtime(address, device, workers, seconds, progress) as runtime:
            yield runtime
    elif address:
        raise UnbinderError("--address names a Ray cluster, so it needs --engine ray")
    else:
        with Workers(workers, seconds) as pool, local_runtime(pool, place(device, pool.count), progress) as runtime:
            if warm:
                warm_up(pool)
            yield runtime
