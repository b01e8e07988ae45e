"""What an installation outside the checkout gets."""

from importlib import metadata
from pathlib import Path
from zipfile import ZipFile

from hatchling.build import build_wheel
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_every_file_of_the_packages(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        held = set(wheel.namelist())
    wanted = {
        file.relative_to(package.parent).as_posix()
        for package in (marker.parent for marker in ROOT.glob("*/unbinder*/py.typed"))
        for file in package.rglob("*.*")
        if "__pycache__" not in file.parts and not file.name.startswith(".")
    }
    assert {"unbinder_serving/review/static/index.html", "unbinder/report/report.html"} <= wanted
    assert not wanted - held


def test_nothing_that_is_installed_with_unbinder_needs_the_desktop_opencv():
    """It would overwrite the headless one, and fail to load on a server without libGL."""
    found, waiting = set(), ["unbinder"]
    while waiting:
        needs = map(Requirement, metadata.requires(waiting.pop()) or ())
        names = {canonicalize_name(n.name) for n in needs if not n.marker or n.marker.evaluate({"extra": ""})} - found
        assert {name for name in names if name.startswith("opencv")} <= {"opencv-python-headless"}
        found |= names
        waiting += names - {"onnxruntime"}  # its GPU build may stand in its place
    assert "rapidocr" in found
