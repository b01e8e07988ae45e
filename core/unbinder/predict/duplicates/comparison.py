"""Laying one page over another, to tell a copy from another filling of the same form."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from unbinder.layout.bands import text_height
from unbinder.records.reading import Checkbox, Reading, Redaction, Word

BOXES_AT_ONCE = 256
SAME_LINE = 0.3
"""The share of the lower box's height that two boxes on one line have in common."""
JOINED_WIDTH = 3
"""A word this many times as wide as its twin is several that OCR ran together."""
LEAST_ANCHORS = 5
RIM = 0.08
"""The share of the page, at each edge, in which a release puts stamps and codes of its own."""
SURE = 0.9
SIMILAR = 65
"""From 0 to 100: how alike two readings of one word are at least."""
SURE_SLIPS = 0.15
"""For each plain misreading, how many words two scans of one page may surely read otherwise."""
ADDED_WORDS = 10
"""As many as a stamp or two, and fewer than fill in a blank form."""
DOUBTFUL_WORDS = 4
FEW_WORDS = 20
"""So few, as on a slip sheet or a photograph, neither make two documents copies nor tell them apart."""

Finding = Literal["same", "misread", "withheld", "differs", "added", "doubtful"]
Boxes = NDArray[np.float64]

_CONFUSED = str.maketrans("oliszb", "011528")


@dataclass(frozen=True, slots=True)
class Overlay:
    """What became of one page's words on the other page."""

    findings: Counter[Finding] = field(default_factory=Counter)
    withheld: dict[int, list[Word]] = field(default_factory=dict)
    """The words under each of the other page's redactions, by its index."""


def withheld_by_each(pages: Iterable[tuple[Reading, Reading]]) -> tuple[bool, bool] | None:
    """Whether each side withholds words that the other shows; None unless each pair is two copies of a page."""
    agreed, first, second = 0, False, False
    for one, other in pages:
        onto_other, onto_one = overlay(one, other), overlay(other, one)
        if not (onto_other and onto_one):
            if min(_words_in_body(one), _words_in_body(other)) >= FEW_WORDS:
                return None
            continue
        if not _could_be_copies(onto_other.findings + onto_one.findings, one.source == other.source == "digital"):
            return None
        agreed += onto_other.findings["same"]
        first = first or bool(onto_one.withheld)
        second = second or bool(onto_other.withheld)
    return (first, second) if agreed >= FEW_WORDS else None


def _could_be_copies(found: Counter[Finding], exact: bool) -> bool:
    """Whether the findings, counted from both sides, are no more than two copies would give.

    Plain misreadings show how poor the scans are, and so how much to allow.
    """
    # The word beside a redaction is often cut by it, and a release may say "in part" where another says "in full".
    differing = 0 if exact else 1 + 2 * bool(found["withheld"]) + SURE_SLIPS * found["misread"]
    return (
        found["differs"] <= differing
        and found["added"] <= ADDED_WORDS
        and found["doubtful"] <= DOUBTFUL_WORDS + found["misread"]
    )


def _words_in_body(page: Reading) -> int:
    return sum(word.confidence >= SURE and not _on_rim(word, page) for word in _visible(page))


def overlay(page: Reading, other: Reading) -> Overlay | None:
    """What became of the page's words on the other; None if too few are in the same places to align the two."""
    words, theirs = _visible(page), _visible(other)
    if (transform := _transform(words, theirs)) is None:
        return None
    boxes = _moved(_boxes(words), transform)
    exact = page.source == other.source == "digital"
    near = _touching(boxes, _boxes(theirs), text_height(theirs) / 2)
    hidden = _touching(boxes, _boxes(other.redactions))
    unread = _touching(boxes, np.reshape(other.unread, (-1, 4)))
    result = Overlay()
    for word, there, covers, marks in zip(words, near, hidden, unread, strict=True):
        finding = _compare(word, [theirs[index] for index in there], exact)
        if finding != "same" and covers:
            result.withheld.setdefault(covers[0], []).append(word)
            result.findings["withheld"] += 1
        elif finding == "same" or not _on_rim(word, page):
            result.findings["doubtful" if finding == "added" and marks else finding] += 1
    result.findings["differs"] += _other_ticks(page, other, transform)
    return result


def _visible(page: Reading) -> list[Word]:
    return [word for word in page.words if not word.redacted and word.mark != "watermark" and _plain(word.text)]


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _boxes(things: Sequence[Word | Redaction | Checkbox]) -> Boxes:
    return np.array([each.box for each in things], np.float64).reshape(-1, 4)


def _transform(words: Sequence[Word], theirs: Sequence[Word]) -> Boxes | None:
    """The affine map that takes most of the words that occur once on each page to their twins."""
    ours, others = _occurring_once(words), _occurring_once(theirs)
    if len(shared := sorted(ours.keys() & others.keys())) < LEAST_ANCHORS:
        return None
    source, target = (np.array([(side[text].box.cx, side[text].box.cy) for text in shared]) for side in (ours, others))
    transform, fitted = cv2.estimateAffine2D(source, target, ransacReprojThreshold=text_height(theirs) / 2)
    return transform if transform is not None and fitted.sum() >= max(LEAST_ANCHORS, len(shared) / 2) else None


def _occurring_once(words: Sequence[Word]) -> dict[str, Word]:
    counts = Counter(word.text for word in words)
    return {word.text: word for word in words if counts[word.text] == 1}


def _moved(boxes: Boxes, transform: Boxes) -> Boxes:
    return (boxes.reshape(-1, 2) @ transform[:, :2].T + transform[:, 2]).reshape(-1, 4)


def _touching(boxes: Boxes, others: Boxes, slack: float = 0) -> Iterator[list[int]]:
    """For each box, the indexes of the others that share its line and touch it along that."""
    for start in range(0, len(boxes), BOXES_AT_ONCE):
        one, other = boxes[start : start + BOXES_AT_ONCE, None], others[None]
        across = np.minimum(one[..., 2], other[..., 2]) - np.maximum(one[..., 0], other[..., 0])
        down = np.minimum(one[..., 3], other[..., 3]) - np.maximum(one[..., 1], other[..., 1])
        lower = np.minimum(one[..., 3] - one[..., 1], other[..., 3] - other[..., 1])
        yield from (row.nonzero()[0].tolist() for row in (across > -slack) & (down > SAME_LINE * lower))


def _compare(word: Word, there: Sequence[Word], exact: bool) -> Finding:
    """How a word compares with those at its place on the other page, which OCR may have joined or parted otherwise."""
    there = sorted(there, key=lambda each: each.box.x0)
    text, found = _plain(word.text), "".join(_plain(each.text) for each in there)
    if exact:
        return "same" if any(text == _plain(each.text) for each in there) else "differs" if there else "added"
    if text in found:
        return "same"
    if not there:
        return "added" if word.confidence >= SURE or word.handwritten else "doubtful"
    twin = max(there, key=lambda each: each.box.x_overlap(word.box))
    sure = min(word.confidence, twin.confidence) >= SURE and twin.box.width < JOINED_WIDTH * word.box.width
    # One digit is all that tells two dates or amounts apart, so numbers that were both read surely must agree.
    if sure and re.search(r"\d", text):
        return "misread" if _digits_agree(text, found) else "differs"
    if fuzz.partial_ratio(text.translate(_CONFUSED), found.translate(_CONFUSED)) >= SIMILAR:
        return "misread"
    return "differs" if sure or word.handwritten else "doubtful"


def _digits_agree(text: str, found: str) -> bool:
    """Whether the digits are among those found, allowing for letters that OCR takes for digits."""
    strict = re.sub(r"\D", "", text) in re.sub(r"\D", "", found)
    return strict or text.translate(_CONFUSED) in found.translate(_CONFUSED)


def _on_rim(word: Word, page: Reading) -> bool:
    whole, box = page.frame.upright, word.box
    inside = RIM < box.cx / whole.width < 1 - RIM and RIM < box.cy / whole.height < 1 - RIM
    return not inside or bool(word.turn) or (box.height > 2 * box.width and len(word.text) > 3)


def _other_ticks(page: Reading, other: Reading, transform: Boxes) -> int:
    """How many checkboxes are ticked on one page and not on the other."""
    twins = _touching(_moved(_boxes(page.checkboxes), transform), _boxes(other.checkboxes))
    pairs = zip(page.checkboxes, twins, strict=True)
    return sum(box.checked != other.checkboxes[twin].checked for box, there in pairs for twin in there)
