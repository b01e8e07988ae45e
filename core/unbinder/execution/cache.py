"""The user's cache, which holds models and never anything from a document."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.writing import whole_or_absent


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "unbinder"


def cached(name: str, sources: list[Path], make: Callable[[], bytes]) -> bytes:
    """What `make` gives, made again only when a source's content changes or the cache cannot be written."""
    digest = hashlib.sha256()
    for source in sources:
        digest.update(source.read_bytes())
    path = cache_folder() / f"{name}-{digest.hexdigest()[:16]}"
    with suppress(OSError):
        return path.read_bytes()
    made = make()
    with suppress(OSError, UnbinderError), whole_or_absent(path) as draft, draft.open("wb") as file:
        file.write(made)
        file.flush()
        os.fsync(file.fileno())
    return made
