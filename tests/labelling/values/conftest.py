import shutil

import pytest
from billing_pages import add_bills

from unbinder.workspace import Workspace

SETTINGS = """
dataset:
  dates: month-first
  columns:
    total: {type: money, fields: [Total due], pattern: 'Total due:\\s+(\\S+)'}
    number: {pattern: 'Invoice no:\\s+(B\\d+)'}
  calculated:
    large: total > 1500
"""


@pytest.fixture(scope="session")
def _bills(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bills")
    with Workspace(folder / "ws") as ws:
        (ws.root / "unbinder.yaml").write_text(SETTINGS)
    with Workspace(ws.root) as ws:
        return ws.root, add_bills(ws, folder, range(12), layout=0) | add_bills(ws, folder, range(12, 15), layout=1)


@pytest.fixture
def truth(_bills):
    return _bills[1]


@pytest.fixture
def ws(_bills, tmp_path):
    """Twelve bills that the settings fit, and three that they do not."""
    with Workspace(shutil.copytree(_bills[0], tmp_path / "ws")) as ws:
        yield ws
