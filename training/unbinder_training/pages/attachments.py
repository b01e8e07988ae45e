"""Whether a strange page with no sign of its own is likelier an attachment, or a document of a type never labelled.

That depends on the collection. Labelled documents show how often they hold such pages. If the other pages hold many
more, the rest must be documents that nobody labelled.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.pages.boundaries import sign_weights
from unbinder.records.labels import PageLabel
from unbinder_training.pages.page_sample import PageSample

SETTLED_ODDS = 3.0
"""Signs this strong, such as a page number, leave no doubt to settle."""
USUAL_SHARE = 0.4
USUAL_WEIGHT = 2.0
"""How many strange pages the usual share counts for."""
MOST_SHARE = 0.8
"""Odd documents are the first to be labelled, so the labels overstate how common attachments are."""


def attachment_odds(
    sample: PageSample, strange: NDArray[np.bool_], before: NDArray[np.intp], labels: Sequence[PageLabel | None]
) -> float:
    """The log-odds that such a page is an attachment. No page may have vouched for its own document in `strange`."""
    doubtful = strange & ~strange[before] & (np.abs(sample.signs @ sign_weights()) < SETTLED_ODDS)
    starts = [label.starts_document if label else None for label in labels]
    known = np.array([each is not None for each in starts])
    carries_on = np.array([each is False for each in starts])
    # How many would lie among the labelled pages, if those were a fair sample.
    expected = max(doubtful.mean() * known.sum(), (doubtful & known).sum())
    share = min(((doubtful & carries_on).sum() + USUAL_SHARE * USUAL_WEIGHT) / (expected + USUAL_WEIGHT), MOST_SHARE)
    return float(np.log(share / (1 - share)))
