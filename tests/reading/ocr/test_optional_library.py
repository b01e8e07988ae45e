"""Tesseract's library is an extra."""

import sys

import pytest

from unbinder.config.reading import ReadingSettings
from unbinder.errors import UnbinderError
from unbinder.reading.page import describe_engines


def test_only_the_settings_that_need_the_library_ask_for_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "tesserocr", None)
    assert "ONNX Runtime" in describe_engines(ReadingSettings(), "cpu")
    with pytest.raises(UnbinderError, match="`tesseract` extra"):
        describe_engines(ReadingSettings(engine="tesseract"), "cpu")
