"""`python -m unbinder_training KIND`: any trainer as a job for a scheduler, which reports in plain lines."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args

from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError, WorkspaceBusy
from unbinder.execution.workers import Workers
from unbinder.pipeline.run import refresh
from unbinder.progress import Progress
from unbinder.workspace import Workspace
from unbinder_models.placement import local_runtime, place
from unbinder_training.recipes import load_recipe
from unbinder_training.trainers import TRAINERS


class _Log(Progress):
    def note(self, message: str) -> None:
        print(message, flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m unbinder_training", description="Train a workspace's model.")
    parser.add_argument("kind", choices=TRAINERS)
    parser.add_argument("-w", "--workspace", type=Path, required=True)
    parser.add_argument("--config", type=Path, help="a YAML recipe")
    parser.add_argument("--device", choices=get_args(DeviceChoice), default="auto")
    args = parser.parse_args(arguments)
    try:
        with Workspace(args.workspace) as ws:
            _train(ws, args.kind, args.config, args.device)
            bundle = ws.models.versions(args.kind)[-1]
    except UnbinderError as error:
        parser.exit(2, f"unbinder: {error}\n")
    print((bundle / "card.md").read_text(encoding="utf-8"), f"Saved {bundle}", sep="\n")


def _train(ws: Workspace, kind: str, config: Path | None, device: DeviceChoice) -> None:
    train, defaults = TRAINERS[kind]
    recipe = load_recipe(defaults(ws.settings), config)
    with (
        Workers(ws.settings.run.workers, ws.settings.run.page_seconds) as pool,
        local_runtime(pool, place(device, pool.count), _Log()) as runtime,
    ):
        with suppress(WorkspaceBusy):
            refresh(ws, runtime)
        train(ws, recipe, runtime, device)


if __name__ == "__main__":
    main()
