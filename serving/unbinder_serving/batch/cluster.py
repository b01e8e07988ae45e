"""The runtime for `--engine ray`."""

from collections.abc import Iterator
from contextlib import contextmanager

from unbinder.config.run import DeviceChoice
from unbinder.execution.backend import Backend, OnnxBackend
from unbinder.execution.calls import RemoteBackend, along_workers_route
from unbinder.execution.workers import usable_cores
from unbinder.pipeline.runtime import Runtime
from unbinder.progress import Progress
from unbinder_models.handwriting import handwriting_reader
from unbinder_models.pages.stock import stock_encoders
from unbinder_models.placement import AnnouncedPlacement, Placement
from unbinder_serving.batch.session import ray_session

MOST_THREADS = 64
"""How many calls to the models the driver keeps in flight."""


@contextmanager
def ray_runtime(
    address: str | None, device: DeviceChoice, workers: int | None, seconds: float, progress: Progress
) -> Iterator[Runtime]:
    """Open a runtime on the cluster at `address`, or on a private one with `workers` cores."""
    with ray_session(address, workers or usable_cores()):
        import ray

        from unbinder_serving.batch.actors import start_actors
        from unbinder_serving.batch.executor import RayExecutor

        cores = max(1, int(ray.cluster_resources().get("CPU", 0)))
        placement, route = start_actors(device)
        executor = RayExecutor(cores, seconds, route if placement.shares_ocr else None)
        yield Runtime(
            executor=executor,
            ocr_device=placement.ocr_device,
            backend=RemoteBackend(placement.backend, route),
            worker_backend=_worker_backend(placement),
            cores=min(cores, MOST_THREADS),
            progress=AnnouncedPlacement(progress, placement.reason),
            stock_encoders=stock_encoders,
            handwriting=handwriting_reader,
        )


def _worker_backend(placement: Placement) -> Backend | None:
    """How a worker runs networks. It is no member of the cluster, and reaches the actors only as OCR does."""
    if not placement.gpus:
        return OnnxBackend("cpu", threads=1)
    return RemoteBackend(placement.backend, along_workers_route) if placement.shares_ocr else None
