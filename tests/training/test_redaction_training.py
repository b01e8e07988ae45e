import numpy as np

from unbinder.reading.redactions.classifier import OTHER, classify
from unbinder_training.redactions.examples import UNCLEAR, page_examples
from unbinder_training.redactions.fitting import fit


def test_the_shipped_weights_suit_the_features_and_training_learns_the_same_task():
    """The seeds are beyond those that the shipped weights were trained on."""
    pages = list(filter(None, map(page_examples, range(10**6, 10**6 + 12))))
    classes = np.concatenate([page.classes for page in pages])
    features = np.vstack([page.features.with_text_kinds(page.text_kinds) for page in pages])[classes != UNCLEAR]
    withheld = classes[classes != UNCLEAR] != OTHER
    for weights in (None, fit(pages, epochs=40)):
        found = classify(features, weights)[:, OTHER] < 0.5
        assert 2 * np.sum(found & withheld) / (found.sum() + withheld.sum()) > 0.75
