"""The pretrained encoders, exported once and kept in the user's cache. Finding them there imports no torch."""

from contextlib import suppress
from pathlib import Path

from unbinder.config.pages import EncoderSettings
from unbinder.execution.cache import cache_folder
from unbinder.predict.pages.encoder import stock_identity
from unbinder.writing import needing_room, scratch_folder


def stock_encoders(settings: EncoderSettings) -> Path:
    """The folder of the pretrained encoders that the settings name, exported first if they are not in the cache."""
    identity = stock_identity(settings)
    folder = cache_folder() / "encoders" / identity
    if not folder.exists():
        from unbinder_models.pages.encoders import pretrained_encoders, save_encoders

        folder.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder.parent, ".draft-") as draft, needing_room(folder.parent):
            save_encoders(draft, *pretrained_encoders(settings), settings, identity)
            with suppress(OSError):  # another process got there first
                draft.rename(folder)
    return folder
