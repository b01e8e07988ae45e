import numpy as np

from unbinder.predict.pages.boundaries import prior
from unbinder.records.labels import PageLabel
from unbinder_training.pages.attachments import attachment_odds
from unbinder_training.pages.page_sample import PageSample


def odds(strange_pages):
    """In 300 pages, of which the first 100 are labelled as documents of five."""
    pile = PageSample([], [], np.zeros((300, len(prior()))), [], np.zeros(300, np.bool_))
    labels = [PageLabel(None, "a", at % 5 == 0) if at < 100 else None for at in range(300)]
    return attachment_odds(pile, np.isin(range(300), strange_pages), np.arange(-1, 299).clip(0), labels)


def test_strange_pages_are_attachments_if_labelled_documents_hold_their_share():
    assert odds(range(4, 300, 20)) > 0 > odds([]) > odds(range(104, 300, 10))
