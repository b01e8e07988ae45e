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
    """A Bento's workspace holds only settings, and so has nothing to review."""
    return served_root() if (served_root() / "labels.sqlite").exists() else None


def state_folder() -> Path:
    return Path(os.environ.get(STATE_VARIABLE) or served_root() / "served").absolute()


def served_token() -> str:
    return server_token(reviewed_root() or state_folder())


def served_settings() -> Settings:
    settings = Settings.of(served_root())
    given = RunSettings.model_validate_json(os.environ.get(RUN_VARIABLE, "{}")).model_dump(exclude_unset=True)
    return settings.model_copy(update={"run": settings.run.model_copy(update=given)})


def served_models() -> Models:
    stored = json.loads(os.environ.get(MODELS_VARIABLE, "{}"))
    return Models(served_root() / "models", {kind: [Path(folder)] for kind, folder in stored.items()} or None)
