"""The boundary model: a logistic regression over signs in each page, the one before it, and the rest of their file."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.pages.continuity import OPENING, USUAL_SHARE, end_signs, likeness_signs
from unbinder.predict.pages.numbering import number_signs
from unbinder.predict.pages.repetition import Lookalikes, same_heads, shared_word_signs
from unbinder.predict.pages.signs import Signs
from unbinder.predict.pages.stamp_signs import stamp_signs
from unbinder.records.cues import PageCues
from unbinder.records.stamps import PageStamps

PRIOR_FILE = Path(__file__).with_name("boundary_prior.json")
UNREADABLE = "unreadable"
LONG_FILE = 40
"""The shorter a file is than this many pages, the likelier it is one document."""
SURE_ODDS = 4
"""Log-odds that leave no doubt."""


@cache
def prior() -> Mapping[str, float]:
    """The weight of each sign before any label is seen. `unbinder_training.pages.prior` fits them."""
    return json.loads(PRIOR_FILE.read_bytes())


def sign_weights(shifts: Mapping[str, float] | None = None) -> NDArray[np.float32]:
    """The weight of each column of `front_signs`: its prior, plus what training has added."""
    return np.array([weight + (shifts or {}).get(name, 0) for name, weight in prior().items()], np.float32)


def front_signs(pages: Sequence[PageCues], stamps: Sequence[PageStamps], first: PageCues) -> NDArray[np.float32]:
    """A row of signs for each of a run of consecutive pages. `first` is the first page of their file.

    Blank and failed pages are looked through, so that the blank backs of a two-sided scan hide nothing.
    """
    names = list(prior())
    matrix = np.zeros((len(pages), len(names)), np.float32)
    matrix[:, names.index(UNREADABLE)] = 1
    if readable := [at for at, page in enumerate(pages) if page.readable]:
        signs, lookalikes = direct_signs([pages[at] for at in readable], [stamps[at] for at in readable], first)
        signs |= derived_signs(signs, lookalikes, prior())
        matrix[readable] = np.column_stack([signs[name] for name in names])
    return matrix


def direct_signs(run: Sequence[PageCues], stamps: Sequence[PageStamps], first: PageCues) -> tuple[Signs, Lookalikes]:
    """The signs that need no weights, for a run of readable pages."""
    lookalikes = Lookalikes(run, first)
    later = np.arange(len(run)) > 0
    signs = {
        "always": np.ones(len(run)),
        UNREADABLE: np.zeros(len(run)),
        "short file": later * max(0.0, 1 - np.log(len(run)) / np.log(LONG_FILE)),
    }
    stamped = {each.text.casefold() for page in stamps for each in page.stamps if each.role == "document"}
    signs |= number_signs(run) | end_signs(run, lookalikes) | likeness_signs(run) | shared_word_signs(run, stamped)
    signs |= stamp_signs(stamps) | lookalikes.signs()
    # A title and a date that come again over the next page number are a running head, and open nothing.
    running = signs["follows the number before"] * same_heads(run)
    return signs | {name: signs[name] * (1 - running) for name in (*OPENING, "like the first page")}, lookalikes


def derived_signs(direct: Signs, lookalikes: Lookalikes, weights: Mapping[str, float]) -> Signs:
    """The signs that rest on where the direct ones, so weighted, put the file's starts.

    What they say of a layout holds for its copies on which they were not read. And where nearly all documents open
    with a recurring layout or a page number, a page with neither is likelier an attachment, however new it looks.
    """
    odds = np.sum([weights[name] * values for name, values in direct.items()], axis=0)
    starts = np.exp(-np.logaddexp(0, -odds))
    recurring = np.minimum(lookalikes.total(starts), 1)
    one_off = 1 - np.maximum.reduce([recurring, direct["numbered 1"], direct["next page counts from here"]])
    one_off_share = (starts @ one_off + 1) / (starts.sum() + 1)
    # A letter is no oddity in a file of letters, however many of the others are form letters.
    addressed = np.maximum(direct["salutation"], direct["message header"])
    one_off *= 1 - addressed * min(1, starts @ addressed / (USUAL_SHARE * starts.sum() + 1))
    return {
        "as its lookalikes": lookalikes.mean(np.clip(odds / SURE_ODDS, -1, 1)),
        "one-off among recurring fronts": one_off * -np.log(one_off_share),
    }


def previous_readable(pages: Sequence[PageCues]) -> NDArray[np.intp]:
    """For each page, the index of the last readable one before it; its own where there is none."""
    indexes = np.arange(len(pages))
    latest = np.maximum.accumulate(np.where([page.readable for page in pages], indexes, -1))
    before = np.concatenate([[-1], latest[:-1]])
    return np.where(before < 0, indexes, before)
