"""The epochs of a LayoutLM run: early stopping, checkpoints and resuming."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from unbinder.config.hub import pinned
from unbinder.payload import key_of
from unbinder.predict.regions.assembly import Assembler
from unbinder.progress import Progress
from unbinder_training.regions.examples import Example
from unbinder_training.regions.network import Tuner
from unbinder_training.regions.scoring import DocumentTallies, pooled, tally_documents


@dataclass(slots=True)
class History:
    merits: list[float] = field(default_factory=list)
    """The held-out score after each finished epoch."""

    @property
    def epochs_since_best(self) -> int:
        """How many epochs ago the score was best.

        A tie goes to the later epoch: a few held-out pages are soon all right, long before the rest are.
        """
        return self.merits[::-1].index(max(self.merits)) if self.merits else 0


def tune(
    tuner: Tuner, held_out: Sequence[Example], assembler: Assembler, checkpoints: Path, progress: Progress
) -> DocumentTallies:
    """Trains until the held-out documents stop improving, and leaves the network at its best epoch."""
    recipe, prepared = tuner.recipe, [tuner.prepare(example) for example in held_out]

    def held_out_tallies() -> DocumentTallies:
        pairs = zip(held_out, map(tuner.emissions, prepared), strict=True)
        return tally_documents(
            held_out, (assembler.assemble(example.pages, scores, tuner.chain) for example, scores in pairs)
        )

    data = [example.digest() for example in (*tuner.examples, *prepared)]
    checkpoint = checkpoints / f"{key_of(recipe, pinned(recipe.weights), tuner.seed, tuner.scheme, data)}.safetensors"
    history, best = History(), _weights(tuner)
    if checkpoint.exists():
        history, best = _restore(checkpoint, tuner)
        progress.note(f"Resuming LayoutLM after epoch {len(history.merits)}.")
    progress.start("Training LayoutLM", (recipe.epochs - len(history.merits)) * tuner.steps_per_epoch)
    while len(history.merits) < recipe.epochs and history.epochs_since_best < recipe.patience:
        loss = tuner.train_epoch(len(history.merits), progress)
        tally = pooled(held_out_tallies())
        history.merits.append(tally.selection_score)
        if not history.epochs_since_best:
            best = _weights(tuner)
        _save(checkpoint, tuner, history, best)
        progress.note(f"Epoch {len(history.merits)} of at most {recipe.epochs}: loss {loss:.3f}; held out: {tally}")
    tuner.network.load_state_dict(best, strict=False)
    return held_out_tallies()


def _weights(tuner: Tuner) -> dict[str, Tensor]:
    trained = ((name, weights) for name, weights in tuner.network.named_parameters() if weights.requires_grad)
    return {name: weights.detach().to("cpu", copy=True) for name, weights in trained}


def _save(path: Path, tuner: Tuner, history: History, best: dict[str, Tensor]) -> None:
    parts = {"best": best, "last": _weights(tuner), **tuner.optimizer.state_dict()["state"]}
    tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    save_file(tensors, draft := path.with_suffix(".draft"), metadata={"history": json.dumps(asdict(history))})
    draft.replace(path)


def _restore(path: Path, tuner: Tuner) -> tuple[History, dict[str, Tensor]]:
    parts: dict[str, dict[str, Tensor]] = {}
    for key, tensor in load_file(path).items():
        part, name = key.split("/")
        parts.setdefault(part, {})[name] = tensor.clone()
    best = parts.pop("best")
    tuner.network.load_state_dict(parts.pop("last"), strict=False)
    state = {int(number): moments for number, moments in parts.items()}
    tuner.optimizer.load_state_dict(tuner.optimizer.state_dict() | {"state": state})
    with safe_open(path, "pt") as file:
        return History(**json.loads(file.metadata()["history"])), best
