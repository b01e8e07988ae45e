"""The pretrained encoders, exported once and kept in the user's cache. Finding them there imports no torch."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from unbinder.config.pages import EncoderSettings
from unbinder.payload import key_of

VERSION = 1


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "unbinder"


def stock_encoders(settings: EncoderSettings) -> Path:
    identity = key_of(VERSION, settings)
    folder = cache_folder() / "encoders" / identity
    if not folder.exists():
        from unbinder_models.pages.encoders import pretrained_encoders, save_encoders

        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder.parent))
        try:
            save_encoders(draft, *pretrained_encoders(settings), settings, identity)
            with suppress(OSError):  # another process got there first
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
