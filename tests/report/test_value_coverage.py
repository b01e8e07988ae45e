"""The intervals of a column's audit, by simulation."""

import numpy as np
import pytest

from unbinder.labelling.values.auditing import sample_values
from unbinder.records.documents import PageId
from unbinder.records.labels import AuditMark
from unbinder.records.values import Anchor, Value
from unbinder.report.value_audits import error_rates

ROWS, DRAWS = 400, 60


def coverage(wrong_share, marked, skipping=False, draws=DRAWS):
    """How often the intervals hold the numbers wrong and missed, and a rare category's total."""
    chance = np.random.default_rng(0)
    truth = chance.choice(["common", "rare", ""], ROWS, p=[0.7, 0.1, 0.2])
    found = np.where(chance.random(ROWS) < wrong_share, chance.choice(["common", "rare", ""], ROWS), truth).tolist()
    values = [
        Value(Anchor("documents", PageId("f", at), "kind"), name, "present" if name else "missing", typed=name)
        for at, name in enumerate(found)
    ]
    mistaken, given = truth != found, np.array(found) != ""
    held = []
    for salt in range(draws):
        audit = sample_values(values, "documents", "kind", True, 100, str(salt))
        rows = dict(enumerate((item.anchor.page for item in audit.items[:marked]), 1))
        marks = {n: AuditMark(page, 0, n, not mistaken[page.number], truth[page.number]) for n, page in rows.items()}
        if skipping:  # a tired person passes over every other mistake
            marks = {n: mark for n, mark in marks.items() if mark.right or n % 2}
        if rates := error_rates(audit, marks, ["rare"]):
            counts = ((mistaken & given).sum(), (mistaken & ~given).sum(), (truth == "rare").sum())
            estimates = (rates.wrong, rates.missed, rates.totals["rare"])
            held.append([each.low <= count <= each.high for each, count in zip(estimates, counts, strict=True)])
    assert len(held) > draws / 2
    return np.mean(held, axis=0)


@pytest.mark.parametrize(
    ("wrong_share", "marked", "skipping"), [(0.03, 100, False), (0.3, 30, False), (0.2, 100, True)]
)
def test_intervals_hold_the_truth_about_as_often_as_they_say(wrong_share, marked, skipping):
    assert coverage(wrong_share, marked, skipping).min() >= 0.9
