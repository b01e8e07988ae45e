"""The software, files and settings that the results came from."""

import platform
from importlib import metadata

import yaml

from unbinder.payload import key_of
from unbinder.report.inputs import ReportInputs
from unbinder.workspace import Workspace

LIBRARIES = ("unbinder", "pymupdf", "tesserocr", "rapidocr", "onnxruntime", "onnxruntime-gpu", "torch", "scikit-learn")
UNREPORTED_SETTINGS = {"serve", "run"}
"""They describe the machine, and change no result."""


def context(inputs: ReportInputs) -> dict[str, object]:
    ws = inputs.ws
    return {
        "versions": _versions(),
        "withheld": inputs.withheld,
        "fingerprint": key_of(sorted(file.sha256 for file in ws.files.with_pages())),
        "labels": ws.labels.counts(),
        "settings": _settings(ws),
    }


def _versions() -> dict[str, str]:
    found = {name: each.version for name in LIBRARIES for each in metadata.distributions(name=name)}
    return found | {"Python": platform.python_version()}


def _settings(ws: Workspace) -> dict[str, str]:
    sections = ws.settings.model_dump(mode="json", exclude=UNREPORTED_SETTINGS)
    return {
        name: yaml.safe_dump(values, default_flow_style=True, sort_keys=False, allow_unicode=True).strip()[1:-1]
        for name, values in sections.items()
        if values
    }
