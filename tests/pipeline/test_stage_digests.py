"""A stage whose output changes must raise its version, or workspaces would keep its old results.

After raising it, record the new digests with `UNBINDER_RECORD=1 pytest tests/pipeline/test_stage_digests.py`.
"""

import json
import os
from pathlib import Path

import pytest
from in_process import offline, run
from pydantic_core import to_jsonable_python

from unbinder.config import Settings
from unbinder.payload import key_of
from unbinder.pipeline.stages import SPLIT, STAGES
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION
from unbinder_serving import api

RECORDED = Path(__file__).with_name("stage_digests.json")
VARY_BY_MACHINE = {"thumbnail", "embedding"}
"""Their bytes come from a JPEG encoder and from networks."""


def coarse(value):
    """Without the last digits of numbers, which differ between processors, or the keys that name other results."""
    if isinstance(value, dict):
        return {name: coarse(each) for name, each in value.items() if name not in ("sources", "identity")}
    if isinstance(value, list):
        return list(map(coarse, value))
    return round(value + 1e-3) if isinstance(value, float) else value


@pytest.fixture(scope="module")
def digests(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("digests")) as ws:
        ws.settings = Settings.from_yaml(Path(__file__).parents[2] / "configs/dataset-child-present.yaml")
        run(ws, Path(__file__).with_name("fixed-pages.pdf"), encoders=offline)
        (sheet := ws.root / "regions.csv").write_text("file,page,x0,y0,x1,y1,label\nfixed-pages,1,0,0,612,90,heading")
        api.import_labels(ws, sheet, "test")
        run(ws, encoders=offline)
        found = {}
        for stage in STAGES:
            results = [ws.results.get(stage, page) for page in (COLLECTION, *ws.page_ids())]
            results = list(ws.documents()) if stage is SPLIT else results
            if stage.name not in VARY_BY_MACHINE and any(results):
                versions = [each.version for each in (*stage.upstream, stage)]
                found[stage.name] = {
                    "versions": versions,
                    "digest": key_of(coarse(to_jsonable_python(results, bytes_mode="hex"))),
                }
    return found


def test_a_stage_gives_what_it_gave_under_the_same_versions(digests):
    recorded = json.loads(RECORDED.read_text())
    shared = [name for name in digests if name in recorded and digests[name]["versions"] == recorded[name]["versions"]]
    changed = [name for name in shared if digests[name] != recorded[name]]
    assert not changed, f"raise the version of the {changed[0]} stage"
    if os.environ.get("UNBINDER_RECORD"):
        RECORDED.write_text("{\n" + ",\n".join(f'  "{n}": {json.dumps(d)}' for n, d in digests.items()) + "\n}\n")
    assert digests == json.loads(RECORDED.read_text()), "versions have changed; record the digests again"
