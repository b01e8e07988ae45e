import pymupdf
import pytest
import typer
from drawing import picture, saved, typed
from typer.testing import CliRunner

from unbinder.errors import UnbinderError
from unbinder_serving.cli.archive import pack, restore

app = typer.Typer()
app.command()(pack)
app.command()(restore)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_pack_reports_its_measures_and_restore_needs_only_the_archive(tmp_path):
    original = saved(typed("First page of the report", "Second page"), tmp_path / "in.pdf")
    packed = run("pack", original, "-o", tmp_path / "in.zip", "--workers", 1)
    assert packed.exit_code == 0
    assert "2 pages, size ratio" in packed.output
    assert "ink overlap 1.000" in packed.output
    original.unlink()
    assert run("restore", tmp_path / "in.zip", "-o", tmp_path / "new/out.pdf").exit_code == 0
    assert pymupdf.open(tmp_path / "new/out.pdf")[1].get_text().split() == ["Second", "page"]


def test_a_failed_page_keeps_its_place_and_is_named_both_ways(tmp_path):
    first, second = (picture(page, dpi=50) for page in typed("", "Lost"))
    first.save(tiff := tmp_path / "in.tif", save_all=True, append_images=[second])
    tiff.write_bytes(tiff.read_bytes()[:-5000])
    packed = run("pack", tiff, "-o", tmp_path / "in.zip", "--workers", 1)
    restored = run("restore", tmp_path / "in.zip", "-o", tmp_path / "out.pdf")
    assert [(result.exit_code, "page 2" in result.stderr) for result in (packed, restored)] == [(3, True)] * 2
    assert [page.get_text().strip() for page in pymupdf.open(tmp_path / "out.pdf")] == ["", "Page 2 could not be read."]


def test_no_file_is_replaced_unasked_or_by_a_failed_restore(tmp_path):
    (archive := tmp_path / "in.zip").write_bytes(b"not a zip")
    (original := tmp_path / "in.pdf").write_bytes(b"the original")
    for extra, message in ([(), "--force"], [("--force",), "damaged"]):
        with pytest.raises(UnbinderError, match=message):
            run("restore", archive, "-o", original, *extra)
    with pytest.raises(UnbinderError, match="the input itself"):
        run("pack", original, "-o", original, "--force")
    assert original.read_bytes() == b"the original"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.pdf", "in.zip"]
