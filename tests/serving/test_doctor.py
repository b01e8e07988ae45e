"""Checking a machine, and fetching its weights ahead of time."""

import json
from pathlib import Path

from unbinder.config import Settings
from unbinder_serving import api
from unbinder_serving.cli.machine import download
from unbinder_serving.doctor import check_machine


def test_the_doctor_really_runs_each_engine():
    findings = {finding.part: finding for finding in check_machine(Settings(), "cpu")}
    assert all(finding.ok for finding in findings.values())
    assert "2048" in findings["rapidocr"].text and "eng" in findings["Languages"].text


def test_the_doctor_names_a_language_that_nothing_can_read():
    (fault,) = (each for each in check_machine(Settings(reading={"languages": ["zzz"]}), "cpu") if not each.ok)
    assert "tesseract-ocr-zzz" in fault.text


def test_downloading_ahead_leaves_the_encoders_ready_for_a_run(tmp_path, capsys):
    small = {
        "regions": {"layoutlm": {"weights": str(tmp_path)}},
        "pages": {"encoders": {"image_architecture": "mobilenet_v3_large"}},
        "reading": {"handwriting": "never"},
    }
    (tmp_path / "unbinder.yaml").write_text(json.dumps(small))
    download(tmp_path)
    *weights, exported = (Path(line.rpartition(" in ")[2]) for line in capsys.readouterr().out.splitlines())
    assert [(folder / "model.safetensors").exists() for folder in weights] == [True, True, False]
    assert (exported / "image.onnx").exists()


def test_downloading_ahead_fetches_the_models_that_training_or_a_gpu_may_ask_for(monkeypatch):
    monkeypatch.setattr("unbinder_models.weights.pretrained_folder", Path)
    monkeypatch.setattr("unbinder_models.pages.stock.stock_encoders", lambda _: Path())
    names = " ".join(name for name, _ in api.download(Settings()))
    assert all(model in names for model in ("mobilenet", "MiniLM", "layoutlm", "siglip", "trocr"))
