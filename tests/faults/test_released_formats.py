import csv
import json
import shutil
from dataclasses import replace

import pymupdf
import pytest
from faults.released import unpack_release
from in_process import run

from unbinder.export.archive import restore_archive
from unbinder.labelling.label_export import write_label_sheets
from unbinder.pipeline import stages
from unbinder.workspace import Workspace
from unbinder.workspace.samples import get_sample
from unbinder.workspace.search import search
from unbinder_serving import api
from unbinder_training.demo.pile import generate_pile

KEPT = {
    "files": ("file", "fileid", "sha1", "sha256", "pages", "status", "stem"),
    "pages": ("file", "page", "status", "width", "height", "page_type", "starts_document", "docid", "cluster"),
    "documents": ("docid", "type", "first_page", "last_page", "narrative_codes", "billed"),
}


@pytest.fixture(params=["0.1.0", "0.2.0"])
def release(tmp_path, request):
    return unpack_release(tmp_path, request.param)


@pytest.fixture
def ws(release):
    with Workspace(release / "ws") as ws:
        yield ws


def lose_originals(ws, release):
    """The workspace also knows where they were when it was made, and a copy may still be there."""
    shutil.rmtree(release / "originals")
    for file in list(ws.files):
        ws.files.update(replace(file, path=str(release / "originals" / file.name)))


def rows(path, columns):
    with path.open(encoding="utf-8", newline="") as file:
        return [[row[column] for column in columns] for row in csv.DictReader(file)]


def assert_exports_as_it_did(ws, release, tables):
    api.export(ws, "csv", release / "today")
    for name, columns in tables.items():
        assert rows(release / f"today/{name}.csv", columns) == rows(release / f"export/{name}.csv", columns)


def test_every_label_is_there_with_who_gave_it_and_when(ws, release):
    assert write_label_sheets(ws, release / "today") == {"pages": 8, "regions": 24, "links": 1, "codes": 1}
    for sheet in (release / "labels").iterdir():
        columns = sheet.read_text().splitlines()[0].split(",")
        assert rows(release / "today" / sheet.name, columns) == rows(sheet, columns)
    assert sum(len(stratum.members) for stratum in get_sample(ws, 1).strata) == 2


def test_the_results_are_whole_without_the_originals(ws, release):
    lose_originals(ws, release)
    words = ("file", "page", "text", "x0", "y0", "x1", "y1", "label")
    assert_exports_as_it_did(ws, release, KEPT | {"pages": (*KEPT["pages"], "text"), "words": words})
    assert rows(release / "today/fields.csv", ["value"])
    assert search(ws, "invoice").total >= 3


def test_a_run_keeps_the_documents_and_the_models_read_new_pages(ws, release):
    run(ws)
    assert_exports_as_it_did(ws, release, KEPT)
    more = generate_pile(release / "more", documents=3, labelled=3, scanned=0, seed=1)
    run(ws, more.pdf)
    (new,) = ws.files.at(more.pdf)
    found = [(document.type, len(document.pages)) for document in ws.pages.documents(new.fileid)]
    assert found == [(document.type, document.pages) for document in more.documents]
    assert "heading" in {region.label for region in ws.results.get(stages.TAGS, next(new.page_ids)).regions}


def test_the_archive_restores(tmp_path):
    release = unpack_release(tmp_path)
    assert not restore_archive(release / "archive.zip", release / "restored.pdf").failed
    with pymupdf.open(release / "restored.pdf") as pdf:
        texts = json.loads((release / "restored.json").read_text())
        assert [page.get_text().split() for page in pdf] == [text.split() for text in texts]
        assert pdf[0].get_pixmap().pixel(500, 700) == pytest.approx((255, 0, 0), abs=30)


def test_a_run_without_the_originals_keeps_the_earlier_reading(ws, release):
    lose_originals(ws, release)
    run(ws)
    assert_exports_as_it_did(ws, release, KEPT | {"pages": (*KEPT["pages"], "text")})
