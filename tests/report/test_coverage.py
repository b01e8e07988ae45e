"""A simulation: audits are drawn again and again from a collection whose true counts are known."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from unbinder.records.documents import PageId
from unbinder.report.answers import Answer
from unbinder.report.estimation import corrected_count, design_variance, enough_labelled, sampled_units
from unbinder.report.intervals import Estimate, combined, within
from unbinder.workspace.samples import Stratum

SHARES = {"report": 0.6, "invoice": 0.3, "memo": 0.09, "warrant": 0.01}
DOCUMENTS = 4000
AUDITS = 150
UNLABELLED = Answer(maybe=None)


@dataclass
class Collection:
    pages: list
    truth: dict
    spans: dict
    guesses: dict

    def count(self, name):
        return sum(name in answer.yes for answer in self.truth.values())

    def presumed(self, name):
        return {page for page, guess in self.guesses.items() if guess == name}


@cache
def collection(error):
    """The model mistakes a type, misses a start and adds a false one, each at about this rate."""
    random = np.random.default_rng(1)
    lengths = random.integers(1, 5, DOCUMENTS)
    types = np.repeat(random.choice(list(SHARES), DOCUMENTS, p=list(SHARES.values())), lengths)
    pages = [PageId("f", number) for number in range(1, len(types) + 1)]
    starts = np.isin(np.arange(len(pages)), np.cumsum(lengths) - lengths)
    found = np.flatnonzero(starts ^ (random.random(len(pages)) < error / 2) | (np.arange(len(pages)) == 0))
    guesses = {pages[at]: random.choice(list(SHARES)) if random.random() < error else types[at] for at in found}
    truth = {
        page: Answer(frozenset([kind] if start else []), by_person=True)
        for page, kind, start in zip(pages, types, starts, strict=True)
    }
    return Collection(pages, truth, {pages[a]: pages[a:b] for a, b in pairwise([*found, len(pages)])}, guesses)


def simulate(error, unit, size, by=None, done=1.0):
    """For each type, how often the interval held the truth, and the estimates' mean over the truth."""
    pile, random = collection(error), np.random.default_rng(2)
    spans = pile.spans if unit == "documents" else {}
    groups = {}
    for head in spans or pile.pages:
        groups.setdefault({"type": pile.guesses.get(head), "file": head.number // 100}.get(by), []).append(head)
    presumed, truths = {n: pile.presumed(n) for n in SHARES}, {n: pile.count(n) for n in SHARES}
    held, totals = dict.fromkeys(SHARES, 0), dict.fromkeys(SHARES, 0)
    for _ in range(AUDITS):
        strata = [
            Stratum("", len(heads), tuple(heads[at] for at in random.permutation(len(heads))[:size]))
            for heads in groups.values()
        ]
        seen = (head for stratum in strata for head in stratum.members[: round(done * size)])
        labels = {page: pile.truth[page] for head in seen for page in spans.get(head, [head])}
        units = sampled_units(strata, spans, lambda page, labels=labels: labels.get(page, UNLABELLED))
        assert enough_labelled(units)
        for name in SHARES:
            estimate = corrected_count(name, units, presumed[name], len(spans or pile.pages), len(pile.pages))
            held[name] += estimate.low <= truths[name] <= estimate.high
            totals[name] += estimate.count
    return {name: (held[name] / AUDITS, totals[name] / AUDITS / truths[name]) for name in SHARES}


@pytest.mark.parametrize(
    "design",
    [
        {"error": 0.15, "unit": "documents", "size": 200},
        {"error": 0.02, "unit": "documents", "size": 100},
        {"error": 0.15, "unit": "pages", "size": 300},
        {"error": 0.15, "unit": "documents", "size": 50, "by": "type"},
        {"error": 0.15, "unit": "documents", "size": 2, "by": "file"},
        {"error": 0.15, "unit": "documents", "size": 300, "done": 0.5},
    ],
    ids=lambda design: " ".join(map(str, design.values())),
)
def test_intervals_hold_the_true_count_about_95_times_in_100(design):
    results = simulate(**design)
    print(design, {name: f"held {held:.3f}, mean {ratio:.2f}" for name, (held, ratio) in results.items()})
    coverage = [held for held, _ in results.values()]
    assert min(coverage) >= 0.9
    assert np.mean(coverage) >= 0.94
    # Where errors are common enough to be seen, an interval that always held would be too wide.
    assert design["error"] < 0.1 or min(coverage) <= 0.98
    assert all(abs(ratio - 1) < (0.2 if name == "warrant" else 0.05) for name, (_, ratio) in results.items())


def audited(pile, members, labelled):
    labels = {page: pile.truth[page] for head in labelled for page in pile.spans[head]}
    strata = [Stratum("", len(pile.spans), tuple(members))]
    return sampled_units(strata, pile.spans, lambda page: labels.get(page, UNLABELLED))


def estimate(pile, units, name="memo"):
    return corrected_count(name, units, pile.presumed(name), len(pile.spans), len(pile.pages))


def test_a_sample_with_no_error_still_leaves_room_for_some():
    pile = collection(0)
    members = list(pile.spans)[:200]
    found = estimate(pile, audited(pile, members, members))
    assert found.low < found.count == pile.count("memo") < found.high


def test_labelling_everything_gives_the_exact_count():
    pile = collection(0.15)
    found = estimate(pile, audited(pile, pile.spans, pile.spans))
    assert found.low == found.count == found.high == pile.count("memo")


def test_members_that_were_passed_over_widen_the_interval_to_hold_any_answer():
    pile = collection(0.15)
    members = list(pile.spans)[:200]
    skipped = members[5:150:10]
    whole = estimate(pile, audited(pile, members, members))
    gappy = estimate(pile, audited(pile, members, set(members) - set(skipped)))
    assert gappy.low <= whole.low and gappy.high > whole.high


def test_labels_picked_from_all_over_an_audit_are_not_a_sample():
    pile = collection(0.15)
    members = list(pile.spans)[:200]
    assert not enough_labelled(audited(pile, members, members[::3]))
    assert not enough_labelled(audited(pile, members, members[:5]))


def test_two_audits_together_hold_the_true_count_in_a_narrower_interval():
    pile, random, name = collection(0.15), np.random.default_rng(3), "invoice"
    heads, truth, presumed = list(pile.spans), pile.count(name), pile.presumed(name)
    held, widths = 0, np.zeros(2)
    for _ in range(AUDITS):
        order = [heads[at] for at in random.permutation(len(heads))[:250]]
        first, second = tuple(order[:150]), tuple(order[150:])
        designs = (
            [Stratum("", len(heads), first)],
            [Stratum("", len(heads) - 150, second), Stratum("", 150, first, certain=True)],
        )
        found = [
            (corrected_count(name, units, presumed, len(heads), len(pile.pages)), design_variance(units, len(heads)))
            for units in (sampled_units(strata, pile.spans, pile.truth.get) for strata in designs)
        ]
        both = combined(found)
        held += both.low <= truth <= both.high
        widths += [each.high - each.low for each in (both, found[0][0])]
    assert held / AUDITS >= 0.92
    assert widths[0] < 0.85 * widths[1]


def test_an_estimate_stays_within_what_people_have_established():
    assert within(Estimate(1, 0, 3), range(4, 30)) == Estimate(4, 4, 6)
    assert within(Estimate(9, 2, 40), range(4, 30)) == Estimate(9, 4, 29)
    assert within(Estimate(28, 26, 31), range(29, 30)) == Estimate(29, 29, 29)
