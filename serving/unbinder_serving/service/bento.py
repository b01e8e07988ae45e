"""A folder from which `bentoml build` makes a Bento: a workspace's settings and newest models, without its pages."""

import json
import os
import shutil
import sys
from collections.abc import Mapping
from importlib import metadata
from importlib.resources import files
from pathlib import Path

import yaml
from packaging.requirements import Requirement

from unbinder.config import SETTINGS_FILE, Settings
from unbinder.errors import UnbinderError
from unbinder.workspace import Workspace
from unbinder_serving.doctor import installed_versions
from unbinder_serving.service import MODELS_VARIABLE, STATE_VARIABLE, WORKSPACE_VARIABLE
from unbinder_serving.service.model_store import store_models, stored_bundles

PACKAGES = ("unbinder", "unbinder_models", "unbinder_training", "unbinder_serving")
ENTRY = '''"""Serves these models from BentoML's store, with the settings in ./workspace."""

from pathlib import Path

from unbinder_serving.service.api_service import ApiService  # noqa: F401
from unbinder_serving.service.bento import enter_bento

enter_bento(Path(__file__).parent, {tags!r})
'''
README = """# unbinder

Reads, types, splits and tags scanned records. Requests need the token that is in `UNBINDER_TOKEN` when the Bento
starts, or else in `~/.local/state/unbinder/token`. `/docs` describes every route.

```python
with bentoml.SyncHTTPClient("http://127.0.0.1:3000", token=token, timeout=600) as client:
    documents = client.classify(file=Path("report.pdf"))["documents"]
```
"""
IMAGE_ENVIRONMENT = {"BENTOML_DO_NOT_TRACK": "True", "BENTOML_HOST": "0.0.0.0"}
"""BentoML applies a bentofile's variables to the image alone, so `bentoml serve` outside one stays on loopback."""


def write_bento_folder(ws: Workspace, folder: Path) -> None:
    """Write the folder to build. The models go to BentoML's store, and the folder names them."""
    if folder.exists() and any(folder.iterdir()):
        raise UnbinderError(f"{folder} is not empty, and all that it holds would go into the Bento; name a new folder")
    if stale := [kind for kind in ws.models.kinds() if ws.models.latest(kind) in ws.models.marked()]:
        raise UnbinderError(f"the {stale[0]} model learned from pages that have been withdrawn; train it again first")
    tags = store_models(ws)
    (folder / "workspace").mkdir(parents=True)
    folder.chmod(0o700)
    (folder / "workspace" / SETTINGS_FILE).write_text(
        yaml.safe_dump(ws.settings.model_dump(mode="json", exclude_unset=True))
    )
    _copy_unbinder(folder)
    (folder / "service.py").write_text(ENTRY.format(tags=tags))
    languages = [f"tesseract-ocr-{name.replace('_', '-')}" for name in ws.settings.reading.languages]
    recipe = {
        "service": "service:ApiService",
        "description": README,
        "models": list(tags.values()),
        "python": {"packages": _requirements(), "lock_packages": False},
        "docker": {
            "python_version": f"{sys.version_info.major}.{sys.version_info.minor}",
            "system_packages": languages,
        },
        "envs": [{"name": name, "value": value} for name, value in IMAGE_ENVIRONMENT.items()],
    }
    (folder / "bentofile.yaml").write_text(yaml.safe_dump(recipe))


def enter_bento(folder: Path, tags: Mapping[str, str]) -> None:
    """Point the services at the Bento in this folder. Every process that loads the Bento calls it."""
    from unbinder_serving.service.model_service import ModelService

    os.environ[WORKSPACE_VARIABLE] = str(folder / "workspace")
    os.environ[MODELS_VARIABLE] = json.dumps(stored_bundles(tags), default=str)
    # Uploads stay out of the Bento, which may be read-only or passed on.
    os.environ.setdefault(STATE_VARIABLE, str(Path.home() / ".local/state/unbinder"))
    os.environ["PYTHONPATH"] = str(folder)  # for the workers
    if Settings.of(folder / "workspace").run.device == "cpu":
        ModelService.config.pop("resources", None)  # type: ignore[attr-defined]


def _copy_unbinder(folder: Path) -> None:
    """Copy unbinder's source, since it is on no package index, with the record that gives its version."""
    for package in PACKAGES:
        shutil.copytree(str(files(package)), folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    version = metadata.version("unbinder")
    record = folder / f"unbinder-{version}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: unbinder\nVersion: {version}\n")


def _requirements() -> list[str]:
    """The dependencies, pinned to the versions installed here so that the Bento gives this machine's answers."""
    installed = installed_versions()
    needed = [
        need.name
        for need in map(Requirement, metadata.requires("unbinder") or ())
        if not need.marker or (need.name in installed and need.marker.evaluate({"extra": "tesseract"}))
    ]
    names = (f"{name}-gpu" if f"{name}-gpu" in installed else name for name in needed)
    return [f"{name}=={installed[name].partition('+')[0]}" for name in names]
