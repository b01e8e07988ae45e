import numpy as np
import torch

from unbinder.predict.pages.boundaries import prior
from unbinder.records.cues import PageCues
from unbinder.records.labels import PageLabel
from unbinder_models.pages.head import Fusion
from unbinder_training.pages.attachments import attachment_odds
from unbinder_training.pages.learner import learn, score_sample
from unbinder_training.pages.page_sample import PageSample
from unbinder_training.pages.recipe import PageRecipe


def odds(strange_pages):
    """In 300 pages, of which the first 100 are labelled as documents of five."""
    sample = PageSample([], [], np.zeros((300, len(prior()))), [], np.zeros(300, np.bool_))
    labels = [PageLabel(None, "a", at % 5 == 0) if at < 100 else None for at in range(300)]
    return attachment_odds(sample, np.isin(range(300), strange_pages), np.arange(-1, 299).clip(0), labels)


def test_strange_pages_are_attachments_if_labelled_documents_hold_their_share():
    assert odds(range(4, 300, 20)) > 0 > odds([]) > odds(range(104, 300, 10))


def test_one_document_that_is_taken_for_an_attachment_does_not_make_its_like_familiar():
    known, new = torch.eye(3)[:2]
    fused = torch.stack([known] * 4 + [new, known] * 3)
    signs = np.zeros((10, len(prior())), np.float32)
    signs[:, list(prior()).index("numbered 1")] = [2, 2, 2, 2, -2, 2, 2, 2, 2, 2]
    sample = PageSample([], [PageCues(readable=True)] * 10, signs, [slice(0, 10)], np.arange(10) == 0)
    labels = [PageLabel(None, "a", True)] * 3 + [None] * 7
    learned = learn(sample, Fusion((1, 1, 1), rank=1), fused, labels, PageRecipe())
    assert (score_sample(learned, sample, fused).strangeness > 0).tolist() == [False] * 4 + [True, False] * 3
