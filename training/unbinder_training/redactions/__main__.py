"""Train the redaction detector on generated pages, and write its weights into the package."""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from unbinder.config.reading import ReadingSettings
from unbinder.reading.ocr.choice import choose_engines
from unbinder.reading.redactions.classifier import OTHER, WEIGHTS, Weights, classify
from unbinder.reading.redactions.detector import DOUBTFUL, SURE
from unbinder.reading.scans.scan import crop_reader
from unbinder_training.redactions.adjusting import fit_adjustment
from unbinder_training.redactions.corpus import corpus_examples
from unbinder_training.redactions.examples import UNCLEAR, PageExamples, page_examples
from unbinder_training.redactions.fitting import fit, second_look
from unbinder_training.redactions.pages import generate_faint_print, generate_look_alike, generate_note, generate_record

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
    parser.add_argument("--corpus", type=Path, help="real pages to adjust to, as the shipped weights are")
    parser.add_argument("--pages", type=int, default=3000, help="whole pages to generate")
    parser.add_argument("--notes", type=int, default=1600, help="short letters to generate")
    parser.add_argument("--epochs", type=int, default=12)
    args = parser.parse_args()
    pages = list(filter(None, map(page_examples, range(args.pages))))
    pages += filter(None, (page_examples(seed, generate_note) for seed in range(args.notes)))
    pages += filter(None, (page_examples(seed, generate_look_alike) for seed in range(args.notes // 2)))
    pages += filter(None, (page_examples(seed, generate_record) for seed in range(args.notes // 2)))
    pages += filter(None, (page_examples(seed, generate_faint_print) for seed in range(args.notes // 5)))
    held_out = max(1, round(HELD_OUT_SHARE * len(pages)))
    weights = fit(pages[held_out:], args.epochs)
    if args.corpus:
        real = list(corpus_examples(args.corpus, weights, crop_reader(choose_engines(ReadingSettings(), "cpu"))))
        weights["adjustment"] = fit_adjustment(real, pages[held_out::3], weights)
    np.savez_compressed(
        WEIGHTS, allow_pickle=False, **{name: each.astype(np.float16) for name, each in weights.items()}
    )
    print(f"Wrote {WEIGHTS}. On {held_out} pages that were held out:\n{calibration(pages[:held_out], weights)}")


if __name__ == "__main__":
    main()
