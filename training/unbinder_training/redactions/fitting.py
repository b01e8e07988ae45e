"""Fitting the detector's networks to examples."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray

from unbinder.reading.redactions.classifier import LAYERS, MOST_DEVIATIONS, OTHER, classify
from unbinder.reading.redactions.detector import WORTH_READING
from unbinder.reading.redactions.features import Legend, Table
from unbinder_training.redactions.examples import UNCLEAR, PageExamples

Weights = dict[str, Table]

NETWORKS, WIDTHS, BATCH = 5, (64, 32, 3), 256
JITTER, HIDDEN_SHARE = 0.2, 0.06
"""Noise on the features, and the share of them that is hidden. Real pages differ from these in ways unknown."""
MISREADINGS: dict[Legend, dict[Legend, float]] = {
    "code": {"code": 0.7, "possible code": 0.04, "key": 0.03, "scrap": 0.11, "text": 0.03, "not read": 0.09},
    "possible code": {"possible code": 0.75, "key": 0.03, "scrap": 0.12, "text": 0.02, "not read": 0.08},
    "key": {"key": 0.75, "scrap": 0.1, "not read": 0.15},
    "scrap": {"scrap": 0.7, "key": 0.08, "possible code": 0.02, "not read": 0.2},
    "text": {"text": 0.72, "scrap": 0.07, "key": 0.01, "not read": 0.2},
    "not read": {"not read": 0.96, "scrap": 0.025, "key": 0.015},
}
"""Examples are never put through OCR, so its faults are drawn from this table."""


def fit(pages: Sequence[PageExamples], epochs: int, seed: int = 0) -> Weights:
    """A rough first fit says which boxes the detector would read. The second learns both of its looks."""
    random, classes = np.random.default_rng(seed), np.concatenate([page.classes for page in pages])
    torch.manual_seed(seed)
    unread = np.vstack([_first_look(page) for page in pages])
    rough = _train(unread, classes, 2)
    read = np.vstack([second_look(page, rough, random) for page in pages])
    # Most candidates are plainly nothing, and learning from each of those twice would only take time.
    differs = (read != unread).any(axis=1) & (classify(unread, rough)[:, OTHER] < 1 - WORTH_READING / 5)
    return _train(np.vstack([unread, read[differs]]), np.concatenate([classes, classes[differs]]), epochs)


def second_look(page: PageExamples, weights: Weights, random: Generator) -> Table:
    """The features once the likelier boxes have been read."""
    priors = 1 - classify(_first_look(page), weights)[:, OTHER]

    def misread(legend: Legend) -> Legend:
        return list(MISREADINGS[legend])[random.choice(len(MISREADINGS[legend]), p=[*MISREADINGS[legend].values()])]

    pairs = zip(page.legends, priors, strict=True)
    return page.appearance.with_legends(
        [misread(each) if prior >= WORTH_READING else "not read" for each, prior in pairs]
    )


def _first_look(page: PageExamples) -> Table:
    return page.appearance.with_legends(["not read"] * len(page.classes))


def _train(features: Table, classes: NDArray[np.int64], epochs: int) -> Weights:
    """All the networks at once, each on its own order of the rows."""
    features, classes = features[classes != UNCLEAR], classes[classes != UNCLEAR]
    mean, deviation = (
        features.mean(axis=0),
        np.maximum(features.std(axis=0), 0.2 * np.ptp(features, axis=0).clip(0.01, 1)),
    )
    rows = torch.from_numpy(((features - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))
    targets, sizes = torch.from_numpy(classes), (features.shape[1], *WIDTHS)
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
            torch.nn.functional.cross_entropy(values.flatten(0, 1), targets[batch].flatten()).backward()
            optimiser.step()
            schedule.step()
    layers = {"weights": weights, "biases": biases}
    learned = {f"{name}{at}": each.detach().numpy() for name, own in layers.items() for at, each in enumerate(own)}
    return {"mean": mean, "deviation": deviation, **learned}
