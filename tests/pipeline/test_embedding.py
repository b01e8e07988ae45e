import pytest
from in_process import run

from unbinder.config import Settings
from unbinder.discovery.finding import discover
from unbinder.predict.pages.encoder import encoder_info
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_training.demo.pile import generate_pile

RELEASED_ENCODERS = "19ec05c5752a38406483"
"""The identity that release 0.1.0 gave its default encoders, in every model that it made with them."""


def with_architecture(name):
    return Settings(pages={"encoders": {"image_architecture": name}})


@pytest.fixture
def ws(tmp_path):
    """Labelled and clustered with ResNet-18, by a release whose settings did not name it."""
    pile = generate_pile(tmp_path / "pile", documents=3, labelled=3, scanned=0)
    with Workspace(tmp_path / "ws") as ws:
        ws.settings = with_architecture("resnet18")
        runtime = run(ws, pile.pdf)
        api.import_labels(ws, pile.labels)
        discover(ws, runtime)
        ws.labels.db.execute("PRAGMA user_version = 1")
    (ws.root / "unbinder.yaml").write_text("run: {workers: 1}  # a laptop")
    with Workspace(ws.root) as ws:
        yield ws


def assert_new_pages_are_set_against_the_clusters(ws, folder, seed):
    more = generate_pile(folder, documents=1, labelled=0, scanned=0, seed=seed)
    assert not [note for note in run(ws, more.pdf).progress.notes if "encoders" in note]
    assert None not in {row.cluster for row in ws.pages.with_status("ok")}


def test_clusters_found_with_resnet_go_on_taking_pages_before_and_after_training(ws, tmp_path):
    assert_new_pages_are_set_against_the_clusters(ws, tmp_path / "before", 1)
    for _ in range(2):
        api.train_pages(ws)
        assert encoder_info(ws.models.latest("pages") / "encoders").identity == RELEASED_ENCODERS
    assert_new_pages_are_set_against_the_clusters(ws, tmp_path / "after", 2)
    assert ws.settings.run.workers == 1 and "# a laptop" in (ws.root / "unbinder.yaml").read_text()
