"""Train the redaction detector on generated pages, and write its weights into the package."""

import argparse
from itertools import pairwise

import numpy as np

from unbinder.reading.redactions.classifier import OTHER, WEIGHTS, classify
from unbinder.reading.redactions.detector import DOUBTFUL, SURE
from unbinder_training.redactions.examples import UNCLEAR, PageExamples, page_examples
from unbinder_training.redactions.fitting import Weights, fit, second_look

HELD_OUT_SHARE = 0.08


def calibration(pages: list[PageExamples], weights: Weights) -> str:
    """For each band of confidence, how many candidates it has, and how many of those are redactions."""
    random, classes = np.random.default_rng(0), np.concatenate([page.classes for page in pages])
    confidences = 1 - classify(np.vstack([second_look(page, weights, random) for page in pages]), weights)[:, OTHER]
    lines = []
    for low, high in pairwise((0, DOUBTFUL, SURE, 0.9, 1.01)):
        band = classes[(confidences >= low) & (confidences < high) & (classes != UNCLEAR)]
        lines.append(f"confidence from {low:.2f}: {len(band):6,} candidates, {np.sum(band != OTHER):6,} are redactions")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m unbinder_training.redactions", description=__doc__)
    parser.add_argument("--pages", type=int, default=3000)
    parser.add_argument("--epochs", type=int, default=14)
    args = parser.parse_args()
    pages = list(filter(None, map(page_examples, range(args.pages))))
    held_out = max(1, round(HELD_OUT_SHARE * len(pages)))
    weights = fit(pages[held_out:], args.epochs)
    np.savez_compressed(
        WEIGHTS, allow_pickle=False, **{name: each.astype(np.float16) for name, each in weights.items()}
    )
    print(f"Wrote {WEIGHTS}. On {held_out} pages that were held out:\n{calibration(pages[:held_out], weights)}")


if __name__ == "__main__":
    main()
