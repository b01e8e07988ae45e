"""Fitting the detector's networks to examples."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray

from unbinder.reading.redactions.classifier import LAYERS, MOST_DEVIATIONS, OTHER, Weights, classify
from unbinder.reading.redactions.detector import worth_reading
from unbinder.reading.redactions.features import TextKind
from unbinder.reading.redactions.measured_page import Floats
from unbinder_training.redactions.examples import UNCLEAR, PageExamples

NETWORKS, WIDTHS, BATCH = 5, (96, 32, 3), 256
LEARNING_RATE, WEIGHT_DECAY, ROUGH_EPOCHS = 6e-3, 0.05, 2
EASY, EASY_SAMPLED = 0.01, 0.12
"""The probability below which a candidate is plainly no redaction, and the share of those that stand for them all."""
USUAL_COUNT = 6
"""Of redactions on a page."""
JITTER, HIDDEN_SHARE = 0.18, 0.05
"""Noise on the features, and the share of them that is hidden. Real pages differ from these in ways unknown."""
MISREADINGS: dict[TextKind, dict[TextKind, float]] = {
    "code": {"code": 0.7, "possible code": 0.04, "key": 0.03, "scrap": 0.11, "text": 0.03, "not read": 0.09},
    "possible code": {"possible code": 0.75, "key": 0.03, "scrap": 0.12, "text": 0.02, "not read": 0.08},
    "key": {"key": 0.75, "scrap": 0.1, "not read": 0.15},
    "scrap": {"scrap": 0.7, "key": 0.08, "possible code": 0.02, "not read": 0.2},
    "text": {"text": 0.72, "scrap": 0.07, "key": 0.01, "not read": 0.2},
    "not read": {"not read": 0.96, "scrap": 0.025, "key": 0.015},
}
"""Examples are never put through OCR, so its faults are drawn from this table."""


def fit(pages: Sequence[PageExamples], epochs: int, seed: int = 0) -> dict[str, Floats]:
    """Fit the networks to both of the detector's looks. A rough first fit says which boxes it would read."""
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    classes = np.concatenate([page.classes for page in pages])
    unread = np.vstack([page.features.unread() for page in pages])
    importance = np.concatenate([_importance(page.classes) for page in pages])
    rough = _train(unread, classes, importance, ROUGH_EPOCHS)
    read = np.vstack([second_look(page, rough, random) for page in pages])
    unlikely = np.concatenate([classify(page.features.unread(), rough)[:, OTHER] > 1 - EASY for page in pages])
    easy = unlikely & (classes == OTHER)
    sampled = ~easy | (random.random(len(easy)) < EASY_SAMPLED)
    importance = np.where(easy, importance / EASY_SAMPLED, importance)
    rows = np.vstack([unread[sampled], read[sampled]])
    return _train(rows, np.tile(classes[sampled], 2), np.tile(importance[sampled], 2), epochs)


def second_look(page: PageExamples, weights: Weights, random: Generator) -> Floats:
    """The features once the likelier boxes have been read, with OCR's faults."""
    kinds: list[TextKind] = ["not read"] * len(page.classes)
    for at in worth_reading(page.features, weights):
        shares = MISREADINGS[page.text_kinds[at]]
        kinds[at] = list(shares)[random.choice(len(shares), p=list(shares.values()))]
    return page.features.with_text_kinds(kinds)


def _importance(classes: NDArray[np.int64]) -> NDArray[np.float64]:
    """What each of a page's examples counts for. Forty boxes in one manner teach less than forty pages with one."""
    withheld = classes > OTHER
    return np.where(withheld, (USUAL_COUNT / max(1, withheld.sum())) ** 0.4, 1.0)


def _train(features: Floats, classes: NDArray[np.int64], importance: np.ndarray, epochs: int) -> dict[str, Floats]:
    """Train all the networks at once, each on its own order of the rows."""
    features, classes, importance = (each[classes != UNCLEAR] for each in (features, classes, importance))
    mean = features.mean(axis=0)
    # A feature that is nearly always the same would otherwise be magnified where it is not.
    deviation = np.maximum(features.std(axis=0), 0.2 * np.ptp(features, axis=0).clip(0.01, 1))
    rows = torch.from_numpy(((features - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))
    targets, multiples = torch.from_numpy(classes), torch.from_numpy(importance).float()
    sizes = (features.shape[1], *WIDTHS)
    weights = [(torch.randn(NETWORKS, *shape) / shape[0] ** 0.5).requires_grad_() for shape in pairwise(sizes)]
    biases = [torch.zeros(NETWORKS, 1, width, requires_grad=True) for width in WIDTHS]
    optimiser = torch.optim.AdamW([*weights, *biases], weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, epochs * math.ceil(len(rows) / BATCH))
    # Drawing noise afresh for each batch would take longer than the step itself.
    noise = JITTER * torch.randn(64 * BATCH, sizes[0])
    shown = (torch.rand_like(noise) > HIDDEN_SHARE).float()
    for _ in range(epochs):
        for batch in torch.stack([torch.randperm(len(rows)) for _ in range(NETWORKS)]).split(BATCH, dim=1):
            start = int(torch.randint(len(noise) - BATCH, ()))
            drawn = slice(start, start + batch.shape[1])
            values = (rows[batch] + noise[drawn]) * shown[drawn]
            for at in range(LAYERS):
                values = torch.baddbmm(biases[at], values.relu() if at else values, weights[at])
            optimiser.zero_grad()
            losses = torch.nn.functional.cross_entropy(values.flatten(0, 1), targets[batch].flatten(), reduction="none")
            (losses * multiples[batch].flatten()).mean().backward()
            optimiser.step()
            schedule.step()
    learned = {"mean": mean, "deviation": deviation}
    for at in range(LAYERS):
        learned |= {f"weights{at}": weights[at].detach().numpy(), f"biases{at}": biases[at].detach().numpy()}
    return learned
