"""The card that says what a model learned from and how well it did."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from pydantic_core import to_jsonable_python

from unbinder.workspace.models import CARD


def write_card(
    folder: Path, model: str, data: Mapping[str, object], scores: Mapping[str, float], method: str, recipe: object
) -> None:
    """Writes a model's card, as JSON and as Markdown. `method` says how the scores were measured."""
    trained = datetime.now(UTC).isoformat(timespec="seconds")
    card = to_jsonable_python(
        {"model": model, "trained": trained, "unbinder": version("unbinder")}
        | {"data": data, "scores": scores, "method": method, "recipe": recipe}
    )
    (folder / CARD).write_text(json.dumps(card, indent=2))
    lines = [f"# {model}", "", f"Trained {trained} by unbinder {card['unbinder']}. {method}"]
    for section in ("scores", "data", "recipe"):
        block = json.dumps(card[section], indent=2, ensure_ascii=False).splitlines()
        lines += ["", f"## {section.capitalize()}", "", *(f"    {line}" for line in block)]
    (folder / "card.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
