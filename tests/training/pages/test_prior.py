from random import Random

import pytest

from unbinder.predict.pages.boundaries import prior
from unbinder.records.cues import PageCues
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_training.pages.generated_files import generate_file
from unbinder_training.pages.prior import fit_prior, rearranged

UNSEEN_SEED = 1000


def test_fitting_weighs_the_very_signs_that_the_shipped_prior_does():
    front, back = PageCues("front", ends={"salutation": 1}, readable=True), PageCues("back", readable=True)
    weights = fit_prior(list(rearranged([[front], [front, back], [front, back, back]] * 3, Random(0))))
    assert list(weights) == list(prior())
    assert weights["salutation"] > 0


@pytest.mark.parametrize("labelled", [0, 10])
def test_letters_and_memos_of_one_type_are_split_with_or_without_labels(tmp_path, labelled):
    pdf, starts = generate_file(UNSEEN_SEED, 20, ("letter", "memo"))
    pdf.save(tmp_path / "pile.pdf")
    with Workspace(tmp_path / "ws") as ws:
        api.run(ws, [tmp_path / "pile.pdf"], workers=1)
        if labelled:
            given = zip(ws.page_ids(), starts[:labelled], strict=False)
            ws.labels.add([PageLabel(page, "record", start) for page, start in given], "test")
            api.train_pages(ws)
            api.apply(ws)
        assert [ws.pages.get(page).verdict.starts_document for page in ws.page_ids()] == starts
