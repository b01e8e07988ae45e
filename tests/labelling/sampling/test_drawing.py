from collections import Counter

import numpy as np
import pytest

from unbinder.discovery import discover
from unbinder.errors import UnbinderError
from unbinder.labelling.sampling import draw, pages_to_review
from unbinder.labelling.sampling.mix import best_cover
from unbinder.labelling.sampling.targeted import margin
from unbinder.records.labels import PageLabel
from unbinder.workspace.samples import audit_samples, record_sample
from unbinder_serving.runtime import open_runtime


def truth(ws, pile):
    return dict(zip(ws.page_ids(), (each.type for each in pile.documents for _ in range(each.pages)), strict=True))


def test_every_strategy_repeats_itself_and_leaves_out_what_is_labelled(trained_ws):
    with open_runtime(trained_ws.settings, workers=1) as runtime:
        discover(trained_ws, runtime)
    for strategy in ("mix", "uniform", "stratified", "uncertain", "rare", "cluster"):
        for unit in ("pages", "documents"):
            sample = draw(trained_ws, strategy, 5, unit)
            assert sample == draw(trained_ws, strategy, 5, unit)
            assert len(set(sample.drawn)) == 5
            assert not trained_ws.labels.pages().keys() & pages_to_review(trained_ws, sample)
        everything = draw(trained_ws, strategy, 1000).drawn
        assert sorted(everything) == sorted(set(trained_ws.page_ids()) - trained_ws.labels.pages().keys())


def test_documents_are_drawn_whole(trained_ws):
    pages = pages_to_review(trained_ws, draw(trained_ws, "uniform", 8, "documents"))
    docids = Counter(trained_ws.pages.get(page).verdict.docid for page in pages)
    assert docids == {docid: len(trained_ws.pages.document(docid).pages) for docid in docids}
    assert len(docids) == 8


@pytest.mark.parametrize("strategy", ["uniform", "stratified"])
def test_an_audit_is_unbiased_though_the_labels_so_far_are_lopsided(read_ws, pile, strategy):
    kinds = truth(read_ws, pile)
    invoices = [page for page, kind in kinds.items() if kind == "invoice"]
    read_ws.labels.add([PageLabel(page, "invoice", None) for page in invoices[:-3]], "test")
    samples = [draw(read_ws, strategy, 10, salt=str(salt)) for salt in range(300)]
    estimates = [sum(1 / p for page, p in each.inclusions.items() if kinds[page] == "invoice") for each in samples]
    assert np.mean(estimates) == pytest.approx(len(invoices), abs=0.4)
    assert {each.population for each in samples} == {len(kinds)}
    assert {page for each in samples for page in each.inclusions} == set(kinds)


def test_pages_that_were_passed_over_do_not_head_the_next_audit(read_ws):
    first, *skipped = draw(read_ws, "uniform", 6).drawn
    read_ws.labels.add([PageLabel(first, "memo", None)], "test")
    assert draw(read_ws, "uniform", 5).drawn != skipped


def test_only_whole_probability_samples_are_audits_and_each_counts_once(trained_ws):
    audit = record_sample(trained_ws, draw(trained_ws, "uniform", 5))
    record_sample(trained_ws, draw(trained_ws, "uniform", 5))
    targeted = [
        draw(trained_ws, "mix", 5),
        draw(trained_ws, "uniform", 5, page_type="memo"),
        draw(trained_ws, "uniform", 5, skip=audit.drawn),
        draw(trained_ws, "uniform", 5, regions=True),
    ]
    assert not any(record_sample(trained_ws, sample).inclusions for sample in targeted)
    assert audit_samples(trained_ws) == [audit]


def test_strata_and_predicted_types_get_equal_shares(trained_ws, pile):
    kinds = truth(trained_ws, pile)
    for sample in (draw(trained_ws, "stratified", 2, by="type"), draw(trained_ws, "rare", 6)):
        assert Counter(kinds[page] for page in sample.drawn) == dict.fromkeys(kinds.values(), 2)
    with pytest.raises(UnbinderError, match="file, batch, type, cluster"):
        draw(trained_ws, "stratified", by="colour")


def test_uncertain_pages_come_in_order_of_margin(trained_ws):
    margins = [margin(trained_ws.pages.get(page).verdict.scores) for page in draw(trained_ws, "uncertain", 99).drawn]
    assert margins == sorted(margins)
    assert margin({"a": 0.5, "b": 0.3, "c": 0.2}) == pytest.approx(0.2)
    assert margin({"a": 0.45, "b": 0.0}) == pytest.approx(0.1)


def test_the_mix_finds_every_type_in_four_pages_with_no_model(read_ws, pile):
    kinds = truth(read_ws, pile)
    assert {kinds[page] for page in draw(read_ws, count=4).drawn} == set(kinds.values())


def test_the_mix_passes_over_copies_of_what_is_labelled_or_picked():
    kinds = [0] * 9 + [1] * 5 + [2]
    picks = best_cover(np.eye(3, dtype=np.float32)[[*kinds, 0]], np.ones(len(kinds), np.float32), 2)
    assert [kinds[pick] for pick in picks] == [1, 2]


@pytest.mark.parametrize(("strategy", "remedy"), [("uncertain", "train pages"), ("cluster", "discover")])
def test_a_strategy_says_what_it_lacks(read_ws, strategy, remedy):
    with pytest.raises(UnbinderError, match=remedy):
        draw(read_ws, strategy)
