"""A folder from which `bentoml build` makes a Bento: a workspace's settings and newest models, without its pages."""

import shutil
import sys
from importlib import metadata
from importlib.resources import files
from pathlib import Path

import yaml
from packaging.requirements import Requirement

from unbinder.config import SETTINGS_FILE
from unbinder.errors import UnbinderError
from unbinder.workspace import Workspace
from unbinder.workspace.history import MODELS
from unbinder_serving.service import STATE_VARIABLE, WORKSPACE_VARIABLE

PACKAGES = ("unbinder", "unbinder_models", "unbinder_training", "unbinder_serving")
ENTRY = f'''"""Serves the models in ./workspace."""

import os
from pathlib import Path

from unbinder_serving.service.api_service import ApiService  # noqa: F401

here = Path(__file__).parent
os.environ["{WORKSPACE_VARIABLE}"] = str(here / "workspace")
# Uploads stay out of the Bento, which may be read-only or passed on.
os.environ.setdefault("{STATE_VARIABLE}", str(Path.home() / ".local/state/unbinder"))
os.environ["PYTHONPATH"] = str(here)  # for the workers
'''


def write_bento_folder(ws: Workspace, folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise UnbinderError(f"{folder} is not empty, and all that it holds would go into the Bento; name a new folder")
    if stale := [kind for kind in ws.models.kinds() if ws.models.latest(kind) in ws.models.marked()]:
        raise UnbinderError(f"the {stale[0]} model learned from pages that have been withdrawn; train it again first")
    ws.history.note_copy(folder / "workspace" / "models", [MODELS])
    (folder / "workspace").mkdir(parents=True)
    folder.chmod(0o700)
    (folder / "workspace" / SETTINGS_FILE).write_text(
        yaml.safe_dump(ws.settings.model_dump(mode="json", exclude_unset=True))
    )
    for kind, bundle in ws.models.newest().items():
        shutil.copytree(bundle, folder / "workspace" / "models" / kind / bundle.name)
    # unbinder is on no package index, so its source travels too.
    for package in PACKAGES:
        shutil.copytree(str(files(package)), folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "service.py").write_text(ENTRY)
    languages = [f"tesseract-ocr-{name.replace('_', '-')}" for name in ws.settings.reading.languages]
    recipe = {
        "service": "service:ApiService",
        "python": {"packages": _requirements(), "lock_packages": False},
        "docker": {
            "python_version": f"{sys.version_info.major}.{sys.version_info.minor}",
            "system_packages": languages,
        },
        "envs": [{"name": "BENTOML_DO_NOT_TRACK", "value": "True"}],
    }
    (folder / "bentofile.yaml").write_text(yaml.safe_dump(recipe))


def _requirements() -> list[str]:
    """The versions installed here, so that the Bento gives this machine's answers."""
    installed = {each.name.lower().replace("_", "-"): each.version for each in metadata.distributions()}
    needed = (need for need in map(Requirement, metadata.requires("unbinder") or ()) if not need.marker)
    names = (f"{need.name}-gpu" if f"{need.name}-gpu" in installed else need.name for need in needed)
    return [f"{name}=={installed[name].partition('+')[0]}" for name in names]
