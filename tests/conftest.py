import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from unbinder.workspace import Workspace
from unbinder_serving import api

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def pile(tmp_path_factory):
    """24 made-up digital documents in one PDF, with a sheet that labels the first nine."""
    from unbinder_training.demo.pile import generate_pile

    return generate_pile(tmp_path_factory.mktemp("pile"), documents=24, labelled=9, scanned=0)


@pytest.fixture(scope="session")
def _read_pile(pile, tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("read")) as ws:
        api.run(ws, [pile.pdf], workers=1)
    return ws.root


@pytest.fixture(scope="session")
def _trained_pile(pile, _read_pile, tmp_path_factory):
    with Workspace(copy_workspace(_read_pile, tmp_path_factory.mktemp("trained"))) as ws:
        api.import_labels(ws, pile.labels, who="test")
        api.train_pages(ws)
        api.run(ws, workers=1)
    return ws.root


def copy_workspace(source, target):
    """Models never change, so linking them is as good as copying them."""

    def copy(file, to):
        return os.link(file, to) if "models" in Path(file).parts else shutil.copy2(file, to)

    return shutil.copytree(source, target / "workspace", copy_function=copy)


@pytest.fixture
def read_ws(_read_pile, tmp_path):
    """The test's own workspace in which `pile` has been read, with no labels."""
    with Workspace(copy_workspace(_read_pile, tmp_path / "read")) as ws:
        yield ws


@pytest.fixture
def trained_ws(_trained_pile, tmp_path):
    """The test's own workspace in which `pile` has been read, labelled, learned and split."""
    with Workspace(copy_workspace(_trained_pile, tmp_path / "trained")) as ws:
        yield ws
