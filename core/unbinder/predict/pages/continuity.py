"""Signs in a page and the one before: how this one opens, how that one closes, and whether they look alike."""

from collections.abc import Sequence

import numpy as np

from unbinder.predict.pages.repetition import Lookalikes
from unbinder.predict.pages.signs import Signs, Values, of_page_before
from unbinder.records.cues import PageCues

OPENING = (
    *("salutation", "message header", "names its kind", "dated", "letterhead", "large type", "logo", "body starts low"),
    *("starts with prose", "starts mid-sentence", "says it continues", "says it is attached"),
)
CLOSING = ("signed", "copied to", "encloses", "to be continued", "body runs to the foot", "ends mid-sentence")
SPARSE_WORDS = 60
LENGTH_PADDING = 20
"""Words added to both pages when their lengths are compared, so that two nearly empty ones are alike."""
USUAL_SHARE = 0.3
"""Where this share of a file's pages open as letters or titled papers do, one that does not is a later page."""
SHORT_PAGE = 0.65
PRINTED_COPIES = 3
"""What this many copies of a page say too is the printed wording of a form."""
TOLERANCES = {"pitch": 0.0005, "leading": 0.001, "left": 0.025, "specks": 0.7}
"""How far each measure of `Typography` differs between two pages of one document."""
SIZE_TOLERANCE = 0.003
WITHOUT_PROSE = 0.4
"""What a comparison of typography counts for where either page has no running text."""
CLOSEST_SHARE, CLOSEST_TIMES = 0.2, 3
"""A file's tolerance is at least so many times the difference within this share of its pairs of neighbours."""
ASSUMED_ALIKE = 5
"""Pairs added to those that are measured, since a short file cannot show that being alike is rare."""
FAR_APART = (5, 7, 11, 13, 17)
"""Pages this far apart are mostly of different documents, and show how alike those are in this file."""


def end_signs(pages: Sequence[PageCues], lookalikes: Lookalikes) -> Signs:
    """Signs from how each page opens, and how the one before it closes."""

    def shown(name: str) -> Values:
        return np.array([page.ends.get(name, 0.0) for page in pages])

    def before(name: str) -> Values:
        return of_page_before(shown(name))

    addressed = np.maximum(shown("salutation"), shown("message header") > 0.5)
    closed = np.maximum(shown("signed"), shown("copied to"))
    opens = np.maximum.reduce([addressed, shown("letterhead"), shown("dated") / 2])
    titled = np.maximum(opens, shown("names its kind"))
    # A form's printed instructions speak of attachments whether or not it has any.
    encloses = shown("encloses") * (1 - np.minimum(lookalikes.total(shown("encloses")) / PRINTED_COPIES, 1))
    words = np.array([page.words for page in pages], np.float64)
    growth = np.diff(np.log2(words + LENGTH_PADDING))
    return {
        **{name: shown(name) for name in OPENING},
        **{f"after: {name}": before(name) for name in CLOSING},
        "after a letter left unsigned": of_page_before(shown("salutation") * (1 - closed)),
        "signed but not addressed": shown("signed") * (1 - addressed),
        "lacks the usual opening": (1 - titled) * min(1, (titled > 0.5).sum() / (USUAL_SHARE * len(pages) + 1)),
        "may be the enclosure": of_page_before(encloses) * (1 - opens),
        "sentence carries on": before("ends mid-sentence") * shown("starts mid-sentence"),
        "table carries on": before("table at the foot") * shown("table at the top"),
        "after a short page": of_page_before(np.array([page.bottom < SHORT_PAGE for page in pages], np.float64)),
        "sparse": np.clip(1 - words / SPARSE_WORDS, 0, 1),
        "shorter than the page before": np.append(0, np.clip(-growth / 2, -1, 1)),
    }


def likeness_signs(pages: Sequence[PageCues]) -> Signs:
    """Signs from whether each page has the size and typography of the one before.

    Being alike counts for as much as the file's other pages are not. Being unlike always counts.
    """
    prose = np.array([page.typography.prose for page in pages])
    measured = np.array([page.typography.pitch > 0 for page in pages])
    comparable = measured * of_page_before(measured) * np.where(prose * of_page_before(prose), 1, WITHOUT_PROSE)
    shapes = np.log([page.aspect or 1 for page in pages])
    signs = _compared("page size", np.abs(shapes), SIZE_TOLERANCE, np.ones(len(pages)))
    for name, tolerance in TOLERANCES.items():
        signs |= _compared(name, np.array([getattr(page.typography, name) for page in pages]), tolerance, comparable)
    scanned = np.array([page.scanned for page in pages], np.float64)
    changes = {"scanning changes": scanned, "turned": (shapes > 0).astype(np.float64)}
    return signs | {name: np.append(0, np.abs(np.diff(values))) for name, values in changes.items()}


def _compared(name: str, values: Values, tolerance: float, comparable: Values) -> Signs:
    # Some scanners crop each page differently. The closest neighbours show how much one document's pages differ.
    if len(values) >= max(FAR_APART):
        tolerance = max(tolerance, CLOSEST_TIMES * float(np.quantile(np.abs(np.diff(values)), CLOSEST_SHARE)))

    def alike(distance: int) -> Values:
        return 1 / (1 + np.square((values[distance:] - values[:-distance]) / tolerance))

    by_chance = np.concatenate([np.ones(ASSUMED_ALIKE), *map(alike, FAR_APART)]).mean()
    same = alike(1)
    return {
        f"same {name}": np.append(0, same * (1 - by_chance)) * comparable,
        f"other {name}": np.append(0, np.square(1 - same)) * comparable,
    }
