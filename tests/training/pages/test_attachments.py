import numpy as np

from unbinder.predict.pages.boundaries import prior
from unbinder.predict.pages.model import PageScores
from unbinder.records.labels import PageLabel
from unbinder_training.pages.attachments import attachment_odds
from unbinder_training.pages.learner import decoded_chances
from unbinder_training.pages.page_sample import PageSample


def odds(strange_pages):
    """In 300 pages, of which the first 100 are labelled as documents of five."""
    sample = PageSample([], [], np.zeros((300, len(prior()))), [], np.zeros(300, np.bool_))
    labels = [PageLabel(None, "a", at % 5 == 0) if at < 100 else None for at in range(300)]
    return attachment_odds(sample, np.isin(range(300), strange_pages), np.arange(-1, 299).clip(0), labels)


def test_strange_pages_are_attachments_if_labelled_documents_hold_their_share():
    assert odds(range(4, 300, 20)) > 0 > odds([]) > odds(range(104, 300, 10))


def test_an_attachment_is_not_learned_as_a_page_of_its_documents_type():
    sample = PageSample([], [], np.zeros(0), [slice(0, 2)], np.zeros(2, np.bool_))
    sure_of_a = np.log([[0.99, 0.01]] * 2)
    scores = PageScores(sure_of_a, strangeness=np.array([-9, 9]), front_odds=np.array([9, -9]), attachment_odds=2)
    type_chances, _ = decoded_chances(sample, scores, ("a", "b"), [None, None])
    assert type_chances[0, 0] > 0.95 and type_chances[1, 0] < 0.2
