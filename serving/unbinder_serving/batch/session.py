"""Joining a Ray cluster, or starting a private one on this machine. Ray reads its switches when it is imported."""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from unbinder.errors import UnbinderError

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would copy the working folder, documents and all, to every node.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system, this keeps it on loopback
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}
OBJECT_STORE_BYTES = 1 << 30


@contextmanager
def ray_session(address: str | None, cores: int) -> Iterator[None]:
    """Be connected to the cluster at `address`, or to a private one with `cores`, while the block lasts."""
    with ExitStack() as stack:
        stack.enter_context(_environment(QUIET if address else QUIET | PRIVATE))
        import ray.data

        logging.getLogger("ray.data").setLevel(logging.ERROR)
        if not ray.is_initialized():  # or else the caller has a session, and keeps it
            stack.enter_context(
                _connected(address, f"Ray at {address} cannot be joined") if address else _private_cluster(cores)
            )
        yield


@contextmanager
def _private_cluster(cores: int) -> Iterator[None]:
    # Pages may spill to this folder. It is in /tmp because Ray puts sockets deep inside it.
    with tempfile.TemporaryDirectory(prefix="unbinder-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        # Even with statistics off, Ray asks three clouds' metadata services where it is, unless HOME has this.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        options = {"num_cpus": cores, "object_store_memory": OBJECT_STORE_BYTES, "include_dashboard": False}
        with _environment({"HOME": folder, "PYTHONUSERBASE": site.getuserbase()}):
            context = _connected(
                "local", "Ray did not start, as happens on a busy machine", _temp_dir=folder, **options
            )
        with context:
            yield


def _connected(address: str, failure: str, **options: object) -> AbstractContextManager[object]:
    import ray

    try:
        return ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except Exception as error:  # some of Ray's are bare
        ray.shutdown()
        raise UnbinderError(f"{failure}; try again, or leave out --engine ray. Ray says: {error}") from error


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
