"""A private workspace for one upload, with the served workspace's settings and newest models and none of its pages."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from unbinder.config import Settings
from unbinder.workspace import Workspace
from unbinder.workspace.models import Models


def newest_models(models: Models) -> dict[str, Path]:
    kinds = sorted(folder.name for folder in models.root.glob("*"))
    return {kind: folder for kind in kinds if (folder := models.latest(kind))}


def open_mirror(folder: Path, settings: Settings, bundles: Iterable[Path]) -> Workspace:
    """The bundles are linked now, so that a model published in the meantime cannot answer for half the pages."""
    ws = Workspace(folder)
    ws.settings = settings
    shutil.rmtree(ws.models.root, ignore_errors=True)
    for bundle in bundles:
        link = ws.models.root / bundle.parent.name / bundle.name
        link.parent.mkdir(parents=True)
        link.symlink_to(bundle)
    return ws
