"""The coefficients that ship still suit the features, on generated pages that they were not fitted on."""

import pytest

from unbinder.logistic import shipped_models
from unbinder_training import field_labels, tables
from unbinder_training.logistic import fit_logistic

SEED = 7


def accuracy(model, examples):
    return sum((model.probability(features) >= 0.5) == label for features, label in examples) / len(examples)


@pytest.mark.parametrize("name", ["phrase", "first_colon", "later_colon"])
def test_labels_are_told_from_other_words(name):
    assert accuracy(shipped_models("unbinder.extract")[name], field_labels.examples(name, 80, SEED)) > 0.9


def test_tables_are_told_from_their_look_alikes():
    assert accuracy(shipped_models("unbinder.layout.tables")["table"], list(tables.examples(120, SEED))) > 0.88


def test_a_feature_keeps_the_sign_that_it_is_given():
    examples = [({"a": a, "b": a}, bool(a)) for a in (0, 1) * 20]
    model = fit_logistic(examples, 0.1, {"b": -1})
    assert model.weights["a"] > 0 == model.weights["b"]
