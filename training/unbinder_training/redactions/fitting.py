"""Fitting the detector's networks to examples."""

from collections.abc import Sequence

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
PLAIN, PLAIN_KEPT, USUAL_COUNT = 0.01, 0.12, 6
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
    """A rough first fit says which boxes the detector would read. The second learns both of its looks."""
    random, classes = np.random.default_rng(seed), np.concatenate([page.classes for page in pages])
    torch.manual_seed(seed)
    unread = np.vstack([_first_look(page) for page in pages])
    worth = np.concatenate([worth_by_page(page.classes) for page in pages])
    rough = _train(unread, classes, worth, 2)
    read = np.vstack([second_look(page, rough, random) for page in pages])
    # Most candidates are plainly nothing, so a few of those stand for them all.
    plain = (classes == OTHER) & (classify(unread, rough)[:, OTHER] > 1 - PLAIN)
    kept, worth = ~plain | (random.random(len(plain)) < PLAIN_KEPT), np.where(plain, worth / PLAIN_KEPT, worth)
    rows = np.vstack([unread[kept], read[kept]])
    return _train(rows, np.tile(classes[kept], 2), np.tile(worth[kept], 2), epochs)


def worth_by_page(classes: NDArray[np.int64]) -> NDArray[np.float64]:
    """What each of a page's examples counts for. Forty boxes in one manner teach less than forty pages with one."""
    withheld = classes > OTHER
    return np.where(withheld, (USUAL_COUNT / max(1, withheld.sum())) ** 0.4, 1.0)


def second_look(page: PageExamples, weights: Weights, random: Generator) -> Floats:
    """The features once the likelier boxes have been read."""
    read = set(worth_reading(page.features, weights))

    def misread(kind: TextKind) -> TextKind:
        return list(MISREADINGS[kind])[random.choice(len(MISREADINGS[kind]), p=[*MISREADINGS[kind].values()])]

    text_kinds = [misread(each) if at in read else "not read" for at, each in enumerate(page.text_kinds)]
    return page.features.with_text_kinds(text_kinds)


def _first_look(page: PageExamples) -> Floats:
    return page.features.unread()


def _train(features: Floats, classes: NDArray[np.int64], worth: NDArray[np.float64], epochs: int) -> dict[str, Floats]:
    """All the networks at once, each on its own order of the rows."""
    features, classes, worth = (each[classes != UNCLEAR] for each in (features, classes, worth))
    mean, deviation = (
        features.mean(axis=0),
        np.maximum(features.std(axis=0), 0.2 * np.ptp(features, axis=0).clip(0.01, 1)),
    )
    rows = torch.from_numpy(((features - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))
    targets, sizes = torch.from_numpy(classes), (features.shape[1], *WIDTHS)
    counts = torch.from_numpy(worth).float()
    weights = [(torch.randn(NETWORKS, *sizes[at : at + 2]) / sizes[at] ** 0.5).requires_grad_() for at in range(LAYERS)]
    biases = [torch.zeros(NETWORKS, 1, width, requires_grad=True) for width in WIDTHS]
    optimiser = torch.optim.AdamW([*weights, *biases], weight_decay=0.05)
    steps = -(-len(rows) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=epochs * steps)
    noise = JITTER * torch.randn(64 * BATCH, sizes[0])
    shown = (torch.rand_like(noise) > HIDDEN_SHARE).float()
    for _ in range(epochs):
        for batch in torch.stack([torch.randperm(len(rows)) for _ in range(NETWORKS)]).split(BATCH, dim=1):
            drawn = slice(start := int(torch.randint(len(noise) - BATCH, ())), start + batch.shape[1])
            values = (rows[batch] + noise[drawn]) * shown[drawn]
            for at in range(LAYERS):
                values = torch.baddbmm(biases[at], values.relu() if at else values, weights[at])
            optimiser.zero_grad()
            losses = torch.nn.functional.cross_entropy(values.flatten(0, 1), targets[batch].flatten(), reduction="none")
            (losses * counts[batch].flatten()).mean().backward()
            optimiser.step()
            schedule.step()
    layers = {"weights": weights, "biases": biases}
    learned = {f"{name}{at}": each.detach().numpy() for name, own in layers.items() for at, each in enumerate(own)}
    return {"mean": mean, "deviation": deviation, **learned}
