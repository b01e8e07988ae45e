import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

from unbinder_training.demo.pile import generate_pile

TUTORIAL = Path(__file__).parents[1] / "docs" / "guide" / "tutorial.md"


def test_the_tutorials_commands_give_the_true_child_present_column(tmp_path):
    commands = re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(), re.DOTALL)
    script = "\n".join([f'unbinder() {{ {shlex.quote(sys.executable)} -m unbinder_serving "$@"; }}', *commands])
    result = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    with (tmp_path / "demo" / "dataset" / "documents.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    said = {True: "true", False: "false", None: "unknown"}
    truth = generate_pile(tmp_path / "truth", scanned=0).documents
    assert [row["child_present"] for row in rows] == [
        said[drawn.child_present] if drawn.type == "incident_report" else "" for drawn in truth
    ]
    assert all(row["date"] for row in rows)
