import json
from functools import partial

import pytest
from conftest import copy_workspace
from drawing import picture, typed
from lxml import etree
from PIL import Image

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.labelling.label_studio import export_tasks, import_tasks
from unbinder.labelling.sampling.suggesting import suggested_labels
from unbinder.records.labels import LinkLabel, PageLabel, RegionLabel
from unbinder.workspace import Workspace
from unbinder_serving import api

KEY, VALUE = (Box(70.0, 120.25, 150.5, 134.0),), (Box(160.0, 120.0, 220.0, 134.0), Box(160.0, 140.0, 200.0, 154.0))


def label(ws):
    page = next(ws.page_ids())
    regions = [RegionLabel(page, KEY, "key", "1"), RegionLabel(page, VALUE, 'value <"&">', "2")]
    ws.labels.add([PageLabel(page, "report", False), *regions, LinkLabel(page, KEY, VALUE)], "test")
    return page


def standing(ws):
    return ws.labels.pages(), ws.labels.regions(), ws.labels.links()


def imported(ws, tmp_path, tasks):
    (path := tmp_path / "export.json").write_text(json.dumps(tasks))
    return import_tasks(ws, path, "test")


def answer(choice, **details):
    return {"result": [{"type": "choices", "from_name": "kind", "value": {"choices": [choice]}}], **details}


def test_labels_survive_the_trip_into_another_workspace(read_ws, tmp_path):
    with Workspace(copy_workspace(read_ws.root, tmp_path / "other")) as other:
        page = label(read_ws)
        export_tasks(read_ws, [page], tmp_path / "out")
        import_tasks(other, tmp_path / "out/tasks.json", "test")
        assert standing(other) == standing(read_ws)
    assert Image.open(tmp_path / f"out/images/{page.fileid}-1.jpg").size == (1275, 1650)
    assert etree.parse(tmp_path / "out/interface.xml").xpath("//Label/@value") == ["key", "other", 'value <"&">']


def test_deletions_come_back_and_work_done_here_meanwhile_is_kept(read_ws, tmp_path):
    page = label(read_ws)
    export_tasks(read_ws, [page], tmp_path / "out")
    read_ws.labels.add([PageLabel(page, "memo", True)], "test")
    (task,) = json.loads((tmp_path / "out/tasks.json").read_text())
    results = task["annotations"][0]["result"]
    results[:] = [r for r in results if r["type"] == "choices" or r.get("value", {}).get("rectanglelabels") == ["key"]]
    imported(read_ws, tmp_path, [task])
    assert standing(read_ws) == ({page: PageLabel(page, "memo", True)}, [RegionLabel(page, KEY, "key", "1")], [])


def test_predictions_never_become_labels(trained_ws, tmp_path):
    before = standing(trained_ws)
    export_tasks(trained_ws, list(trained_ws.page_ids())[-1:], tmp_path / "out", partial(suggested_labels, trained_ws))
    assert json.loads((tmp_path / "out/tasks.json").read_text())[0]["predictions"][0]["result"]
    import_tasks(trained_ws, tmp_path / "out/tasks.json", "test")
    assert standing(trained_ws) == before


def test_the_newest_submitted_annotation_counts(read_ws, tmp_path):
    annotations = [
        answer("memo", updated_at="2024-02-01T00:00:00Z"),
        answer("invoice", updated_at="2024-01-01T00:00:00Z"),
        answer("report", updated_at="2024-03-01T00:00:00Z", was_cancelled=True),
    ]
    done = imported(read_ws, tmp_path, [{"data": {"file": "pile.pdf", "page": "2"}, "annotations": annotations}])
    assert [(each.page.number, each.page_type) for each in read_ws.labels.pages().values()] == [(2, "memo")]
    assert done.passed_over == 1


def test_a_project_begun_in_label_studio_is_matched_by_its_uploads(tmp_path):
    picture(typed("A scanned form")[0], dpi=100).save(tmp_path / "form 1.png")
    turned = {"x": 50, "y": 10, "width": 20, "height": 10, "rotation": 90, "rectanglelabels": ["stamp"]}
    task = {
        "data": {"image": "/data/upload/3/57c82ae6-form%201.png"},
        "annotations": [{"result": [{"id": "a", "type": "rectanglelabels", "value": turned}]}],
    }
    with Workspace(tmp_path / "ws") as ws:
        api.run(ws, [tmp_path / "form 1.png"], ocr="never", workers=1)
        imported(ws, tmp_path, [task])
        assert [region.boxes for region in ws.labels.regions()] == [(Box(315, 110, 425, 280),)]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"data": {"file": "pile.pdf", "page": 999}, "annotations": [answer("memo")]}, "task 2: pile.pdf has no page"),
        ({"data": {"file": "pile.pdf"}, "annotations": [answer("memo")]}, "has no `page`"),
        ({"image": "pile.pdf", "choice": "memo"}, "not JSON-MIN"),
    ],
)
def test_a_fault_in_the_last_task_imports_nothing(read_ws, tmp_path, bad, message):
    with pytest.raises(UnbinderError, match=message):
        imported(read_ws, tmp_path, [{"data": {"file": "pile.pdf", "page": 1}, "annotations": [answer("memo")]}, bad])
    assert not read_ws.labels.counts()


def test_the_pictures_of_a_forgotten_file_are_deleted(read_ws, tmp_path):
    export_tasks(read_ws, [page := label(read_ws)], tmp_path / "out")
    (image,) = (tmp_path / "out/images").iterdir()
    api.forget(read_ws, [read_ws.files.name(page.fileid)])
    assert not image.exists()
