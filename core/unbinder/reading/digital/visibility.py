"""Which characters a person can see.

The page is drawn twice, with and without its text. A character that changes no pixel cannot be seen, whatever hides
it: a box, an image, a clip, a blend or its own colour. Paint order settles the places where two texts overlap.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

from unbinder.reading.digital.characters import Characters, Flags, Numbers
from unbinder.reading.digital.drawing import Mark, Patch
from unbinder.records.reading import PageImage, Pixels

VISIBLE_CHANGE = 12
SAME_TONE = 20
"""In grey levels."""
LEGIBLE_CONTRAST = 0.22
"""The share of its contrast on white paper that text must keep under an overlay."""
MARKED_SHARE = 0.3
WATERMARK_SIZE = 2.5
"""Text this many times the page's usual size shows what is under it."""


@dataclass(frozen=True, slots=True)
class Visibility:
    """A row a character."""

    seen: Flags
    outside: Flags
    """Off the page, or cut off by a clip."""
    cover: NDArray[np.int64]
    """For a character that is not seen, the index of the patch that hides it, or -1."""


def find_visibility(
    page: pymupdf.Page,
    characters: Characters,
    patches: Sequence[Patch],
    marks: Sequence[Mark],
    shown: PageImage,
    ground: PageImage,
) -> Visibility:
    """`shown` and `ground` are the upright page in grey, with and without its text."""
    boxes, scale = characters.boxes, shown.scale
    centres, extents = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    # The middle of a character's box is clear of its neighbours' ink.
    halves = extents * np.where(characters.horizontal[:, None], (0.3, 0.4), 0.4)
    cores = np.hstack([centres - halves, centres + halves])
    difference = cv2.absdiff(shown.pixels, ground.pixels)
    changes = cv2.integral(cv2.threshold(difference, VISIBLE_CHANGE, 1, 0)[1])
    letters = np.fromiter(map(str.isalnum, characters.text), bool, len(boxes))
    changed = _mean(changes, np.where(letters[:, None], cores, boxes + extents[:, 1:] * (0, 0, 0, 0.1)) * scale) > 0
    camouflaged = np.abs(_mean(cv2.integral(ground.pixels), cores * scale) - characters.tone) < SAME_TONE
    contested = _overlapped(characters)
    seen = characters.painted & changed & ~(camouflaged & (contested | (characters.tone < 255 - 3 * SAME_TONE)))
    seen |= _lone_gaps(seen, characters.word) & characters.painted

    cover = np.full(len(boxes), -1)
    by_height = np.argsort(centres[:, 1])
    heights = centres[by_height, 1]
    first_painted = characters.order.min(initial=np.iinfo(np.int64).max)
    for index, (box, order, kind) in enumerate(patches):
        if order <= first_painted:
            continue
        near = by_height[heights.searchsorted(box.y0) : heights.searchsorted(box.y1)]
        under = near[(characters.order[near] < order) & (centres[near, 0] > box.x0) & (centres[near, 0] < box.x1)]
        if not under.size or not (under := under[characters.size[under] < 3 * box.height]).size:
            continue
        # Tops of letters may poke out of a box, so only what changes within it counts.
        inner = np.array(box.padded(-1.5 / scale))
        windows = np.hstack([np.maximum(cores[under, :2], inner[:2]), np.minimum(cores[under, 2:], inner[2:])])
        through = _shows_through(difference, windows * scale, characters.tone[under])
        voters = through[letters[under] & ~contested[under]]
        if voters.size and voters.mean() > 0.5:
            hidden = ~seen[under]
        elif kind == "shape" or not letters[under].any():
            hidden = ~seen[under] | (contested[under] & bool(voters.size))
        else:
            hidden = np.ones(len(under), bool)
        seen[under[hidden]], cover[under[hidden]] = False, index

    for box, _ in marks:
        shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
        inside = ((centres >= box[:2]) & (centres <= box[2:])).all(axis=1)
        seen &= ~inside & (shared <= MARKED_SHARE * extents.prod(axis=1))
    outside = np.asarray(((centres < 0) | (centres * scale > shown.pixels.shape[::-1])).any(axis=1))
    if (doubtful := characters.painted & letters & ~outside & (contested | ~seen)).any():
        outside |= _clipped(page, characters, np.isin(characters.word, characters.word[doubtful]))
    return Visibility(seen & ~outside, outside, cover)


def _shows_through(difference: Pixels, windows: Numbers, tones: Numbers) -> Flags:
    """Which characters can be read through what is painted over them. A box that is nearly opaque looks solid."""
    left, top = windows[:, :2].min(axis=0).clip(0).astype(int)
    right, bottom = np.ceil(windows[:, 2:].max(axis=0)).clip(0).astype(int)
    if not (part := difference[top:bottom, left:right]).size:
        return np.zeros(len(windows), bool)
    least = max(VISIBLE_CHANGE, LEGIBLE_CONTRAST * (255 - float(np.median(tones))))
    return _mean(cv2.integral(cv2.threshold(part, least, 1, 0)[1]), windows - (left, top, left, top)) > 0


def _mean(integral: NDArray[np.int32], windows: Numbers) -> Numbers:
    """The mean of each window of the image whose integral is given; 0 for a window off the image."""
    limits = np.array(integral.shape[::-1]) - 1
    x0, y0 = np.floor(windows[:, :2]).clip(0, limits).astype(np.intp).T
    x1, y1 = np.ceil(windows[:, 2:]).clip(0, limits).astype(np.intp).T
    total = integral[y1, x1] - integral[y0, x1] - integral[y1, x0] + integral[y0, x0]
    return np.where((x1 > x0) & (y1 > y0), total / ((x1 - x0) * (y1 - y0)).clip(1), 0)


def _lone_gaps(seen: Flags, word: NDArray[np.int64]) -> Flags:
    """Single characters beside seen ones of the same word. Their ink lies outside their box, as an accent's does."""
    joined = word[1:] == word[:-1]
    left, right = np.append(False, joined), np.append(joined, False)
    before, after = np.append(False, seen[:-1]), np.append(seen[1:], False)
    return (left | right) & (before | ~left) & (after | ~right) if seen.size else seen


def _overlapped(characters: Characters) -> Flags:
    """The characters of words that share their place with another painted word."""
    if not characters.text:
        return np.zeros(0, bool)
    starts = np.flatnonzero(np.diff(characters.word, prepend=-1))
    low, high = (
        np.minimum.reduceat(characters.boxes[:, :2], starts),
        np.maximum.reduceat(characters.boxes[:, 2:], starts),
    )
    inset = np.minimum(characters.size[starts, None] * (0.15, 0.3), (high - low) / 3)
    low, high = low + inset, high - inset
    ordinary = characters.painted[starts] & (characters.size[starts] < WATERMARK_SIZE * np.median(characters.size))
    words = np.flatnonzero(ordinary)
    words = words[np.argsort(low[words, 1])]
    overlapped = np.zeros(len(starts), bool)
    # Each word is compared with the next one down, then the one after, while any still starts above its foot.
    first, distance = np.arange(len(words)), 0
    while (first := first[first + (distance := distance + 1) < len(words)]).size:
        first = first[low[words[first + distance], 1] < high[words[first], 1]]
        one, other = words[first], words[first + distance]
        meet = (low[one, 0] < high[other, 0]) & (low[other, 0] < high[one, 0])
        overlapped[one[meet]] = overlapped[other[meet]] = True
    return overlapped[characters.word]


def _clipped(page: pymupdf.Page, characters: Characters, asked: Flags) -> Flags:
    """Which of the characters asked about MuPDF leaves out when it is told to respect clips."""

    # Listing characters is slow, so it is done only around those in question.
    points, margin = characters.origins[asked], 2 * characters.size[asked].max()
    around = pymupdf.Rect(*points.min(axis=0) - margin, *points.max(axis=0) + margin)
    whole, cut = (page.get_textpage(around, pymupdf.TEXT_INHIBIT_SPACES | flag) for flag in (0, pymupdf.TEXT_CLIP))

    def origins(text: pymupdf.TextPage) -> set[tuple[object, ...]]:
        lines = (line for block in text.extractRAWDICT()["blocks"] for line in block.get("lines", ()))
        found = (char for line in lines for span in line["spans"] for char in span["chars"])
        return {(*(round(at, 1) for at in char["origin"]), char["c"]) for char in found}

    lost = origins(whole) - origins(cut) if whole.extractText() != cut.extractText() else set()
    clipped = np.zeros(len(asked), bool)
    for index in np.flatnonzero(asked).tolist() if lost else ():
        clipped[index] = (*(round(at, 1) for at in characters.origins[index].tolist()), characters.text[index]) in lost
    return clipped
