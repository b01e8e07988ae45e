import io
import json
import zipfile

import pymupdf
import pytest
from drawing import saved, typed
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.export.archive import pack_pages, restore_archive
from unbinder.pipeline import parse_file

PAGE = "pages/000001.json"


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    folder, pdf = tmp_path_factory.mktemp("sound"), typed("One small page", "And another")
    pdf[0].draw_circle((300, 300), 8, fill=(1, 0, 0))
    pdf[0].draw_line((72, 100), (300, 100))
    original = saved(pdf, folder / "in.pdf")
    pack_pages(original, parse_file(original), folder / "in.zip")
    with zipfile.ZipFile(folder / "in.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def restore(data, folder):
    (folder / "in.zip").write_bytes(data)
    return restore_archive(folder / "in.zip", folder / "out.pdf")


def assert_whole_or_refused(data, folder):
    try:
        restored = restore(data, folder)
    except UnbinderError as error:
        assert "in.zip" in str(error)
        assert not (folder / "out.pdf").exists()
    else:
        assert pymupdf.open(folder / "out.pdf").page_count == restored.pages == 2


def picture_name(members):
    return next(name for name in members if name.endswith(".png"))


def test_a_missing_page_is_refused_by_name(members, tmp_path):
    with pytest.raises(UnbinderError, match=r"000002\.json is missing"):
        restore(zipped({name: data for name, data in members.items() if "000002" not in name}), tmp_path)


def test_a_newer_format_asks_for_an_upgrade(members, tmp_path):
    manifest = json.dumps({"format": "unbinder-archive", "version": 2, "sheets": []})
    with pytest.raises(UnbinderError, match=r"format 2.*upgrade"):
        restore(zipped(members | {"manifest.json": manifest}), tmp_path)


def test_members_that_name_other_places_are_never_written(members, tmp_path):
    (folder := tmp_path / "target").mkdir()
    restore(zipped(members | {"../escaped": b"x", str(tmp_path / "absolute"): b"x"}), folder)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["in.zip", "out.pdf", "target"]


def test_an_archive_that_unpacks_to_too_much_is_refused(members, tmp_path):
    with pytest.raises(LimitExceeded, match="bytes"):
        restore(zipped(members | {PAGE: b" " * 40_000_000}), tmp_path)


def test_compression_with_unbounded_output_is_refused(members, tmp_path):
    with pytest.raises(UnbinderError, match="not deflated"):
        restore(zipped(members, zipfile.ZIP_BZIP2), tmp_path)


def test_a_huge_picture_is_refused_before_it_is_decoded(members, tmp_path):
    Image.new("1", (11_000, 11_000)).save(huge := io.BytesIO(), "PNG")
    with pytest.raises(LimitExceeded, match="pixels on page 1"):
        restore(zipped(members | {picture_name(members): huge.getvalue()}), tmp_path)


@settings(max_examples=150)
@given(data=st.data())
def test_an_archive_with_any_byte_changed_or_cut_is_restored_whole_or_refused(members, tmp_path_factory, data):
    name = data.draw(st.sampled_from([None, picture_name(members)]))
    content = bytearray(members[name] if name else zipped(members))
    place = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[place:]
    else:
        content[place] = data.draw(st.integers(0, 255))
    archive = zipped(members | {name: bytes(content)}) if name else bytes(content)
    assert_whole_or_refused(archive, tmp_path_factory.mktemp("changed"))


ODD_VALUES = st.one_of(
    st.sampled_from([None, True, [], {}, -1, 0, 1e-300, 1e300, 10**30, float("nan"), "tiff", "../x", ") Tj ("]),
    st.text(max_size=5),
    st.floats(-1e7, 1e7),
)


@settings(max_examples=200)
@given(data=st.data())
def test_a_page_with_any_value_replaced_is_restored_whole_or_refused(members, tmp_path_factory, data):
    def places(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    name = data.draw(st.sampled_from([PAGE, PAGE, PAGE, "manifest.json"]))
    every = list(places(tree := json.loads(members[name])))
    node, key = every[data.draw(st.integers(0, len(every) - 1))]
    node[key] = data.draw(ODD_VALUES)
    assert_whole_or_refused(zipped(members | {name: json.dumps(tree)}), tmp_path_factory.mktemp("replaced"))
