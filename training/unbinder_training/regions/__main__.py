"""`python -m unbinder_training.regions`: training as a batch job, which reports in plain lines."""

import argparse
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.progress import Progress
from unbinder.workspace import Workspace
from unbinder_training.regions.train import load_recipe, train_regions


class _Log(Progress):
    def note(self, message: str) -> None:
        print(message, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m unbinder_training.regions", description="Train a region tagger.")
    parser.add_argument("-w", "--workspace", type=Path, required=True)
    parser.add_argument("--config", type=Path, help="a YAML recipe")
    parser.add_argument("--model", choices=["auto", "crf", "layoutlm"])
    parser.add_argument("--per-type", action=argparse.BooleanOptionalAction, help="a tagger for each document type")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    args = parser.parse_args()
    try:
        with Workspace(args.workspace) as ws:
            settings = load_recipe(ws, args.config, model=args.model, per_type=args.per_type)
            print(*train_regions(ws, settings, args.device, _Log()), sep="\n")
    except UnbinderError as error:
        parser.exit(2, f"unbinder: {error}\n")


if __name__ == "__main__":
    main()
