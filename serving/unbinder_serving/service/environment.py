"""What is being served, as the environment tells it to each of the services' processes."""

import json
import os
from pathlib import Path

from unbinder.config import Settings
from unbinder.config.run import RunSettings
from unbinder.workspace.models import Models
from unbinder_serving.service import MODELS_VARIABLE, RUN_VARIABLE, STATE_VARIABLE, WORKSPACE_VARIABLE
from unbinder_serving.service.token import server_token


def served_root() -> Path:
    return Path(os.environ[WORKSPACE_VARIABLE])


def reviewed_root() -> Path | None:
    """The workspace for the review app; None in a Bento, whose workspace holds only settings."""
    return served_root() if (served_root() / "labels.sqlite").exists() else None


def state_folder() -> Path:
    """The folder for uploads and jobs."""
    return Path(os.environ.get(STATE_VARIABLE) or served_root() / "served").absolute()


def served_token() -> str:
    return server_token(reviewed_root() or state_folder())


def served_settings() -> Settings:
    """The workspace's settings, with the command's options in place of those under `run`."""
    settings = Settings.of(served_root())
    given = RunSettings.model_validate_json(os.environ.get(RUN_VARIABLE, "{}")).model_dump(exclude_unset=True)
    return settings.model_copy(update={"run": settings.run.model_copy(update=given)})


def served_models() -> Models:
    """The workspace's models or, in a Bento, those in BentoML's store."""
    stored = json.loads(os.environ.get(MODELS_VARIABLE, "{}"))
    return Models(served_root() / "models", {kind: [Path(folder)] for kind, folder in stored.items()} or None)
