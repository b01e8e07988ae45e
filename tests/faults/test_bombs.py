"""Huge pages and small files that unpack without end, with each process held to 2 GB."""

import subprocess
import sys

import pytest
from drawing import typed
from faults import bombs
from faults.commands import CAPPED
from faults.released import unpack_release

from unbinder.export.archive import pack_pages, restore_archive
from unbinder.pipeline import parse_file
from unbinder.workspace import Workspace

HANDLED = {"entities.hocr": "&e12;", "box.hocr": "near\n\nfar", "tag.hocr": ""}
REMEDIES = ("print it to", "rescan it", "get another copy", "export it again", "give each page")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")


def capped(*arguments):
    command = [*CAPPED, sys.executable, "-m", "unbinder_serving", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture(scope="module")
def ws(huge, tmp_path_factory):
    root = unpack_release(tmp_path_factory.mktemp("bombed")) / "ws"
    assert capped("run", huge, "-w", root).returncode == 3
    with Workspace(root) as ws:
        yield ws


def outcome(ws, path):
    (file,) = ws.files.at(path)
    rows = [ws.pages.get(page) for page in file.page_ids]
    return file.reason or rows[0].reason, [ws.pages.text(row.id) for row in rows]


@pytest.mark.parametrize("name", sorted(bombs.PAGES.keys() - HANDLED.keys()))
def test_a_bomb_is_refused_with_a_remedy_and_the_next_page_is_read(ws, huge, name):
    reason, texts = outcome(ws, huge / name)
    assert any(remedy in reason for remedy in REMEDIES), reason
    assert texts[1:] == [bombs.SOUND] * name.endswith(".pdf")


@pytest.mark.parametrize("name", HANDLED)
def test_hocr_is_read_without_its_entities_and_whatever_its_boxes(ws, huge, name):
    assert outcome(ws, huge / name) == ("", [HANDLED[name]])


@pytest.mark.parametrize("name", bombs.POSTERS)
def test_a_page_of_two_hundred_inches_is_read(ws, huge, name):
    assert outcome(ws, huge / name) == ("", [bombs.POSTER, bombs.SOUND])


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("stray.xlsx", 2, "row 1,000,000 and column CU"),
        ("corner.xlsx", 2, "Delete the stray cells"),
        ("cells.xlsx", 2, "unpacks to more than"),
        ("merged.xlsx", 0, ""),
    ],
)
def test_tables_refuses_or_reads(huge, tmp_path, name, status, said):
    done = capped("tables", huge / name, "--to", tmp_path)
    assert (done.returncode, said in done.stderr) == (status, True), done.stderr


@pytest.mark.parametrize(
    ("name", "failed"), [("paths.pdf", 1), ("user-unit.pdf", 1), ("box.hocr", 1), ("strip.pdf", 0)]
)
def test_whatever_is_packed_can_be_restored(huge, tmp_path, name, failed):
    packed = pack_pages(huge / name, parse_file(huge / name), tmp_path / "a.zip")
    assert len(packed.failed) == failed
    assert restore_archive(tmp_path / "a.zip", tmp_path / "a.pdf").failed == packed.failed


@pytest.mark.parametrize("name", bombs.ARCHIVES)
def test_restore_refuses(huge, tmp_path, name):
    done = capped("restore", huge / name, "-o", tmp_path / "restored.pdf")
    assert (done.returncode, "get another copy" in done.stderr) == (2, True)


def test_parse_prints_the_sound_page(huge):
    done = capped("parse", huge / "letters.pdf", "--format", "markdown")
    assert (done.returncode, bombs.SOUND in done.stdout, "500,000 letters" in done.stderr) == (3, True, True)


def test_a_bomb_that_is_only_listed_among_a_pages_resources_does_not_fail_it(tmp_path):
    listed = bombs.pdf(bombs.text("Spared"), f"{bombs.FONT}/XObject<</X 7 0 R>>", bombs.huge_grey())
    (tmp_path / "listed.pdf").write_bytes(listed)
    assert next(parse_file(tmp_path / "listed.pdf")).layout.text == "Spared"


def test_damage_is_told_even_when_the_page_before_has_the_same(tmp_path):
    pdf = typed("Kept", "")
    pdf.update_object(broken := pdf.get_new_xref(), "<<>>")
    pdf.update_stream(broken, b"not compressed at all", compress=False)
    pdf.xref_set_key(broken, "Filter", "/FlateDecode")
    pdf.xref_set_key(pdf[0].xref, "Contents", f"[{pdf[0].get_contents()[0]} 0 R {broken} 0 R]")
    pdf.xref_set_key(pdf[1].xref, "Contents", f"{broken} 0 R")
    pdf.save(tmp_path / "twice.pdf")
    assert [page.reading.status for page in parse_file(tmp_path / "twice.pdf")] == ["ok", "failed"]
