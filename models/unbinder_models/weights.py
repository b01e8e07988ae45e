"""Pretrained weights: fetched from the Hugging Face hub once, which is the project's only use of the network."""

import re
from pathlib import Path

from unbinder.config.hub import pinned
from unbinder.errors import UnbinderError

WEIGHTS = "model.safetensors"
FILES = [WEIGHTS, "config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "generation_config.json"]
COMMIT = re.compile("[0-9a-f]{40}")


def pretrained_folder(name: str) -> Path:
    """The folder of a hub model, or `name` itself if that is a folder. Cached weights cause no request."""
    from huggingface_hub import snapshot_download

    if folder := local_folder(name):
        return folder
    repository, commit = _parts(name)
    try:
        # The weights come last, so that having them means having the rest.
        snapshot_download(repository, revision=commit, allow_patterns=FILES[1:])
        folder = Path(snapshot_download(repository, revision=commit, allow_patterns=[WEIGHTS]))
    except (OSError, ValueError) as error:
        raise UnbinderError(
            f"the weights of {pinned(name)} could not be downloaded ({type(error).__name__}); "
            "connect to the network once, or name a folder that holds them"
        ) from error
    if not (folder / WEIGHTS).exists():
        raise UnbinderError(f"{name} has no {WEIGHTS}, and pickled weights are never loaded")
    return folder


def local_folder(name: str) -> Path | None:
    """Where the weights are on this machine, if they are."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    repository, commit = _parts(name)
    try:
        cached = try_to_load_from_cache(repository, WEIGHTS, revision=commit)
    except ValueError as error:
        raise UnbinderError(f"{name} is neither a folder nor a name on the hub; name one of those") from error
    return Path(cached).parent if isinstance(cached, str) else None


def _parts(name: str) -> tuple[str, str | None]:
    repository, at, commit = pinned(name).partition("@")
    if at and not COMMIT.fullmatch(commit):
        raise UnbinderError(f"{name} is no folder, and a branch or tag can move; after @, give a commit's 40 digits")
    return repository, commit or None
