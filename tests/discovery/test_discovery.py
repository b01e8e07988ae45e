from collections import defaultdict

import numpy as np
import pytest

from unbinder.discovery import cluster_names, clusters, discover, finding, name_cluster
from unbinder.discovery.fitting import fit_clusters
from unbinder.errors import UnbinderError
from unbinder.labelling.sampling import suggestions
from unbinder.pipeline.run import refresh
from unbinder.predict.clusters import KIND, ClusterInfo, ClusterModel
from unbinder.queries.stored import stored_embeddings, stored_gallery
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.runtime import open_runtime
from unbinder_training.demo.pile import generate_pile


def discovered(ws, smallest=None):
    with open_runtime(ws.settings, workers=1) as runtime:
        return discover(ws, runtime, smallest)


def updated(ws):
    with open_runtime(ws.settings, workers=1) as runtime:
        refresh(ws, runtime)


def types_by_cluster(ws, pile, pages):
    found, truth = defaultdict(list), (each.type for each in pile.documents for _ in range(each.pages))
    for page, kind in zip(pages, truth, strict=True):
        found[ws.pages.get(page).cluster].append(kind)
    return found


def invoices(ws):
    return next(cluster for cluster in clusters(ws) if "invoice" in cluster.words)


@pytest.mark.parametrize("workspace", ["read_ws", "trained_ws"])
def test_clusters_keep_types_apart_with_a_model_or_without(request, pile, workspace):
    discovered(ws := request.getfixturevalue(workspace))
    found = types_by_cluster(ws, pile, ws.page_ids())
    assert len(found.pop(-1, [])) <= 3
    assert all(len(set(kinds)) == 1 for kinds in found.values())
    assert found[invoices(ws).id] == ["invoice"] * invoices(ws).size


def test_pages_outside_the_fitted_sample_are_placed_too(read_ws, pile, monkeypatch):
    monkeypatch.setattr(finding, "PAGES_FITTED", 26)
    discovered(read_ws, smallest=3)
    found = types_by_cluster(read_ws, pile, read_ws.page_ids())
    assert None not in found
    assert sum(len(kinds) for cluster, kinds in found.items() if cluster > 0 and len(set(kinds)) == 1) > 30


def test_clusters_with_no_labels_come_first(read_ws):
    largest = discovered(read_ws)[0]
    read_ws.labels.add([PageLabel(largest.typical[0], "form", None)], "test")
    assert [(each.id, each.labels) for each in clusters(read_ws)][-1] == (largest.id, {"form": 1})


def test_a_name_prefills_and_never_labels_and_outlives_the_numbers(read_ws):
    discovered(read_ws)
    pages = read_ws.clusters.members(invoices(read_ws).id)
    name_cluster(read_ws, invoices(read_ws).id, "bill", "test")
    assert name_cluster(read_ws, invoices(read_ws).id, "Supplier invoice", "test") == "bill"
    for _ in range(2):
        suggested = {(each.page_type, each.source) for each in suggestions(read_ws, pages)}
        assert suggested == {("Supplier invoice", "cluster")}
        discovered(read_ws, smallest=6)
    assert list(cluster_names(read_ws).values()) == ["Supplier invoice"]
    assert not read_ws.labels.counts()
    name_cluster(read_ws, invoices(read_ws).id, "", "test")
    discovered(read_ws)
    assert not cluster_names(read_ws)


def test_a_name_does_not_spread_to_a_much_larger_cluster(read_ws):
    name_cluster(read_ws, discovered(read_ws)[-1].id, "rare", "test")
    assert len(discovered(read_ws, smallest=25)) == 1
    assert not cluster_names(read_ws)


def test_new_pages_join_the_clusters_and_forgotten_ones_leave_no_words(read_ws, tmp_path):
    discovered(read_ws)
    more = generate_pile(tmp_path / "more", documents=3, labelled=3, scanned=0, seed=5)
    api.run(read_ws, [more.pdf], workers=1)
    updated(read_ws)
    added = next(file for file in read_ws.files if file.path == str(more.pdf))
    assert set(types_by_cluster(read_ws, more, added.page_ids)[invoices(read_ws).id]) == {"invoice"}
    for file in read_ws.files:
        read_ws.files.remove(file)
    updated(read_ws)
    assert not stored_gallery(read_ws).portraits


def test_an_embedding_alone_finds_its_cluster_and_a_strange_one_is_outside(trained_ws):
    discovered(trained_ws)
    model, cluster = ClusterModel.load(trained_ws.models.latest(KIND)), invoices(trained_ws)
    (known,) = stored_embeddings(trained_ws, cluster.typical[:1])
    near, far = model.nearest(np.stack([known, np.random.default_rng(0).permutation(known)]))
    assert (near.cluster, near.inside, far.inside) == (cluster.id, True, False)


@pytest.mark.parametrize(("pages", "cluster"), [(1, -1), (4, -1), (30, 1)])
def test_a_few_pages_make_no_cluster_and_many_copies_make_one(pages, cluster):
    copies = np.ones((pages, 16), np.float32)
    model = fit_clusters(ClusterInfo("test", 8), copies, [{}] * pages)
    assert {each.cluster for each in model.nearest(copies)} == {cluster}


def test_an_empty_workspace_is_told_what_to_do(tmp_path):
    with Workspace(tmp_path) as ws, pytest.raises(UnbinderError, match="unbinder run"):
        discovered(ws)


def test_a_new_name_outranks_the_model_until_labels_speak_against_it(trained_ws):
    discovered(trained_ws)
    cluster, labels = invoices(trained_ws), trained_ws.labels.pages()
    pages = trained_ws.clusters.members(cluster.id)
    unlabelled = [page for page in pages if page not in labels]
    name_cluster(trained_ws, cluster.id, "receipt", "test")
    assert {each.page_type for each in suggestions(trained_ws, unlabelled)} == {"invoice"}
    trained_ws.labels.add([], "test", withdraw=[labels[page] for page in pages if page in labels])
    assert {each.page_type for each in suggestions(trained_ws, pages)} == {"receipt"}


def test_clusters_are_described_again_only_when_they_have_grown(read_ws, tmp_path, monkeypatch):
    monkeypatch.setattr("unbinder.pipeline.clustering.GROWTH", 1000)
    discovered(read_ws)
    before = stored_gallery(read_ws)
    api.run(read_ws, [generate_pile(tmp_path / "more", documents=3, labelled=3, scanned=0, seed=5).pdf], workers=1)
    updated(read_ws)
    assert stored_gallery(read_ws) == before
    monkeypatch.undo()
    updated(read_ws)
    assert len({page.fileid for each in stored_gallery(read_ws).portraits for page in each.pages}) == 2
