"""Pretrained weights: fetched from the Hugging Face hub once, which is the project's only use of the network."""

from pathlib import Path

from unbinder.errors import UnbinderError

WEIGHTS = "model.safetensors"
FILES = [WEIGHTS, "config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "generation_config.json"]


def pretrained_folder(name: str) -> Path:
    """The folder of a hub model, or `name` itself if that is a folder. Cached weights cause no request."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    try:
        if isinstance(cached := try_to_load_from_cache(name, WEIGHTS), str):
            return Path(cached).parent
        # The weights come last, so that having them means having the rest.
        snapshot_download(name, allow_patterns=FILES[1:])
        folder = Path(snapshot_download(name, allow_patterns=[WEIGHTS]))
    except (OSError, ValueError) as error:
        raise UnbinderError(
            f"the weights of {name} could not be downloaded ({type(error).__name__}); "
            "connect to the network once, or name a folder that holds them"
        ) from error
    if not (folder / WEIGHTS).exists():
        raise UnbinderError(f"{name} has no {WEIGHTS}, and pickled weights are never loaded")
    return folder
