"""Start-up is kept quick by what is not imported, which unlike a time is the same on every machine."""

import subprocess
import sys

import pytest
import typer

from unbinder_serving.cli import app

READING = {"pymupdf", "cv2", "tesserocr", "onnxruntime", "tokenizers"}
NEVER_IN_A_RUN = {"torch", "transformers", "sklearn", "scipy", "pyarrow", "bentoml", "fastapi", "xlrd"}


def imported(program):
    probe = f"import sys\n{program}\nprint(*sys.modules, file=sys.stderr)"
    return set(subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stderr.split())


def command_names(command, words=()):
    yield [*words]
    for name, each in getattr(command, "commands", {}).items():
        yield from command_names(each, (*words, name))


def test_no_commands_help_imports_the_library():
    commands = list(command_names(typer.main.get_command(app)))
    assert ["train", "pages"] in commands
    loaded = imported(
        f"from unbinder_serving.cli import app\nfor words in {commands}: app([*words, '--help'], standalone_mode=False)"
    )
    assert not loaded & {"numpy", "unbinder.config", "rich", "yaml", *READING, *NEVER_IN_A_RUN}


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("unbinder_serving.api, unbinder_serving.cli.summary", READING | NEVER_IN_A_RUN),
        ("unbinder.pipeline.run", NEVER_IN_A_RUN),
    ],
    ids=["before the first worker starts", "before the first page is read"],
)
def test_a_run_imports_only_what_it_needs_so_far(modules, unwanted):
    assert not imported(f"import {modules}") & unwanted
