"""Having a worker ready by the time that there is a page for it."""

from contextlib import suppress
from importlib import import_module
from threading import Thread

from unbinder.errors import UnbinderError
from unbinder.execution.workers import Workers


def warm_up(pool: Workers) -> None:
    """Start a worker and return at once, so that its imports and the caller's own take place on two cores."""

    def start() -> None:
        # The pool may close first, and a worker that cannot start will say so again at its first real job.
        with suppress(UnbinderError, RuntimeError):
            pool.call(_load, "unbinder.pipeline.stages")

    Thread(target=start, daemon=True).start()


def _load(module: str) -> None:
    import_module(module)
