"""Fit the figure classifier on generated figures: `python -m unbinder_training.figures`."""

import argparse
import json
from collections import Counter
from importlib.resources import files
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from unbinder.layout.figures.classifier import Features, FigureKind, classify, measure
from unbinder.layout.figures.ink import Ink
from unbinder_training.generated.figures import DRAW, TEXT_HEIGHT, generate_figure

TRAINING_SEED = 0
HELD_OUT_SEED = 1


def examples(per_kind: int, seed: int) -> list[tuple[FigureKind, Features]]:
    random = np.random.default_rng(seed)
    drawn = ((kind, generate_figure(kind, random)) for kind in DRAW for _ in range(per_kind))
    return [(kind, measure(Ink.of(figure.image, figure.words, TEXT_HEIGHT), figure.box)) for kind, figure in drawn]


def fit(labelled: list[tuple[FigureKind, Features]]) -> dict:
    """Coefficients over the raw features, as the classifier reads them."""
    kinds, features = zip(*labelled, strict=True)
    table = np.array(features)
    mean, deviation = table.mean(axis=0), table.std(axis=0)
    # Strongly regularised: generated figures are tidier than real ones, and easily separated by accident.
    model = LogisticRegression(C=0.1, max_iter=1000).fit((table - mean) / deviation, kinds)
    weights = model.coef_ / deviation
    return {
        "kinds": model.classes_.tolist(),
        "features": list(Features._fields),
        "weights": weights.round(3).tolist(),
        "biases": (model.intercept_ - weights @ mean).round(3).tolist(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-kind", type=int, default=300, help="figures of each kind to train on")
    per_kind = parser.parse_args().per_kind
    target = Path(str(files("unbinder.layout.figures") / "coefficients.json"))
    target.write_text(json.dumps(fit(examples(per_kind, TRAINING_SEED)), indent=1) + "\n")
    held_out = examples(per_kind // 3, HELD_OUT_SEED)
    verdicts = Counter((kind, classify(features)) for kind, features in held_out)
    print(f"Wrote {target}")
    for kind in DRAW:
        print(f"{kind:8}", "  ".join(f"{guess} {verdicts[kind, guess]:3}" for guess in DRAW))
    print(f"Held-out accuracy: {sum(verdicts[kind, kind] for kind in DRAW) / len(held_out):.3f}")


if __name__ == "__main__":
    main()
