import numpy as np
import pytest

from unbinder.labelling.rules.label_model import fit_label_model, unfitted


def test_accuracies_are_recovered_from_agreement_alone():
    random, true = np.random.default_rng(0), (0.95, 0.8, 0.6)
    classes = random.integers(3, size=6000)
    votes = [np.where(random.random(6000) < a, classes, (classes + random.integers(1, 3, 6000)) % 3) for a in true]
    fired = np.column_stack([vote == answer for vote in votes for answer in range(3)])
    model = fit_label_model(list("abc") * 3, fired, {})
    assert model.accuracies == pytest.approx(np.repeat(true, 3), abs=0.04)


def test_labels_outrank_the_rules_and_settle_their_conflicts():
    fired = np.ones((9, 2), bool)
    model = fit_label_model(["a", "b"], fired[:8], dict.fromkeys(range(8), "b"))
    assert model.accuracies == pytest.approx((1.4 / 10, 9.4 / 10))
    assert model.guesses(fired)[8].answer == "b"


def test_no_votes_and_tied_votes_suggest_nothing():
    none, tied, alone = unfitted(["a", "b"]).guesses(np.array([[0, 0], [1, 1], [1, 0]], bool))
    assert (none, tied, alone) == (None, None, ("a", pytest.approx(0.7)))


def test_a_rule_that_proves_wrong_suggests_nothing():
    fired = np.ones((6, 1), bool)
    assert fit_label_model(["a"], fired, dict.fromkeys(range(5), "b")).guesses(fired) == [None] * 6
