"""Train the redaction detector on generated pages, and write its weights into the package."""

import argparse
from collections.abc import Sequence
from itertools import pairwise, starmap
from pathlib import Path
from random import Random

import numpy as np

from unbinder.config.reading import ReadingSettings
from unbinder.reading.ocr.choice import choose_engines
from unbinder.reading.redactions.classifier import OTHER, WEIGHTS, Weights, classify
from unbinder.reading.redactions.detector import DOUBTFUL, SURE
from unbinder.reading.scans.scan import crop_reader
from unbinder_training.redactions.adjusting import fit_adjustment
from unbinder_training.redactions.corpus import LABELLED_BOXES, corpus_examples
from unbinder_training.redactions.examples import UNCLEAR, PageExamples, page_examples
from unbinder_training.redactions.fitting import fit, second_look
from unbinder_training.redactions.pages import GENERATORS

HELD_OUT_SHARE = 0.04
ADJUSTING_STEP = 3
"""Every so many generated pages join the real ones in the adjustment."""


def calibration(pages: list[PageExamples], weights: Weights) -> str:
    """For each band of confidence, how many candidates it has, and how many of those are redactions."""
    random = np.random.default_rng(0)
    classes = np.concatenate([page.classes for page in pages])
    confidences = 1 - classify(np.vstack([second_look(page, weights, random) for page in pages]), weights)[:, OTHER]
    lines = []
    for low, high in pairwise((0, DOUBTFUL, SURE, 0.9, 1.01)):
        band = classes[(confidences >= low) & (confidences < high) & (classes != UNCLEAR)]
        lines.append(f"confidence from {low:.2f}: {len(band):6,} candidates, {np.sum(band != OTHER):6,} are redactions")
    return "\n".join(lines)


def generated_examples(count: int) -> list[PageExamples]:
    """The examples on about so many generated pages, shuffled."""
    jobs = [(seed, generate) for generate, share in GENERATORS.items() for seed in range(round(share * count))]
    Random(0).shuffle(jobs)
    return list(filter(None, starmap(page_examples, jobs)))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m unbinder_training.redactions", description=__doc__)
    parser.add_argument("--corpus", type=Path, help="real pages to adjust to, as the shipped weights are")
    parser.add_argument("--pages", type=int, default=6000, help="how many pages to generate")
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument("--to", type=Path, default=WEIGHTS, help="the file to write, if not the shipped one")
    args = parser.parse_args(arguments)
    if args.corpus and not (args.corpus / LABELLED_BOXES).is_file():
        parser.error(f"{args.corpus} has no {LABELLED_BOXES}; name the corpus's top folder")
    pages = generated_examples(args.pages)
    split = max(1, round(HELD_OUT_SHARE * len(pages)))
    held_out, training = pages[:split], pages[split:]
    print(f"Fitting to {sum(len(page.classes) for page in training):,} candidates on {len(training):,} pages.")
    weights = fit(training, args.epochs)
    if args.corpus:
        real = list(corpus_examples(args.corpus, weights, crop_reader(choose_engines(ReadingSettings(), "cpu"))))
        print(f"Adjusting to {len(real):,} real pages.")
        weights["adjustment"] = fit_adjustment(real, training[::ADJUSTING_STEP], weights)
    halved = {name: each.astype(np.float16) for name, each in weights.items()}
    np.savez_compressed(args.to, allow_pickle=False, **halved)
    print(f"Wrote {args.to}. On {len(held_out)} pages that were held out:\n{calibration(held_out, weights)}")


if __name__ == "__main__":
    main()
