"""Which characters a person can see.

The page is drawn twice, with and without its text. A character that changes no pixel cannot be seen, whatever hides
it: a box, an image, a clip, a blend or its colour. Paint order settles the places where two texts overlap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pymupdf

from unbinder.reading.digital.characters import Characters, enclose_runs
from unbinder.reading.digital.drawing import Patch, RedactionMark
from unbinder.reading.digital.trace import Flags, Indexes, Numbers
from unbinder.records.reading import PageImage

# In grey levels.
VISIBLE_CHANGE = 12
SAME_TONE = 20
PALE = 195
LEGIBLE_CONTRAST = 0.22
"""The share of its contrast on white paper that text must keep under an overlay."""
MARKED_SHARE = 0.3
WATERMARK_SIZE = 2.5
"""Text this many times the page's usual size shows what is under it."""
TALLEST_COVERED = 3
"""In heights of a patch: the largest font that it can hide."""
PATCH_EDGE = 1.5
"""In pixels."""
# As shares of a character's box.
CORE_WIDTH, CORE_HEIGHT = 0.6, 0.8
UNDERHANG = 0.1
OVERLAP_INSET = (0.15, 0.3)
"""In font sizes, across and down: how far words may reach into one another without sharing a place."""
COMPARED_AT_ONCE = 16


@dataclass(frozen=True, slots=True)
class Visibility:
    """A row a character."""

    seen: Flags
    outside: Flags
    """Off the page, or cut off by a clip."""
    cover: Indexes
    """For a character that is not seen, the index of the patch that hides it, or -1."""


@dataclass(frozen=True, slots=True)
class _Evidence:
    """What the test of each patch needs to know of the characters."""

    characters: Characters
    centres: Numbers
    cores: Numbers
    """The middle of each character's box, which is clear of its neighbours' ink."""
    letters: Flags
    contested: Flags
    """Another word is painted in the same place."""
    difference: PageImage
    """How much the text changes each pixel."""


def find_visibility(
    page: pymupdf.Page,
    characters: Characters,
    patches: Sequence[Patch],
    marks: Sequence[RedactionMark],
    shown: PageImage,
    background: PageImage,
) -> Visibility:
    """Which characters are seen. `shown` and `background` are the upright page in grey, with and without its text."""
    evidence = _gather(characters, shown, background)
    boxes, centres = characters.boxes, evidence.centres
    seen = _changes_pixels(evidence) & ~_is_camouflaged(evidence, background) & characters.painted
    seen |= _lone_gaps(seen, characters.word) & characters.painted

    cover = np.full(len(boxes), -1)
    for index, under in _painted_under(patches, evidence):
        hidden = under[_hidden_by(patches[index], under, evidence, seen)]
        seen[hidden] = False
        cover[hidden] = index
    for box, _ in marks:
        shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
        inside = ((centres >= box[:2]) & (centres <= box[2:])).all(axis=1)
        seen &= ~inside & (shared <= MARKED_SHARE * (boxes[:, 2:] - boxes[:, :2]).prod(axis=1))

    outside = np.asarray(((centres < 0) | (centres * shown.scale > shown.pixels.shape[::-1])).any(axis=1))
    doubtful = characters.painted & evidence.letters & ~outside & (evidence.contested | ~seen)
    if doubtful.any():
        outside |= _clipped(page, characters, np.isin(characters.word, characters.word[doubtful]))
    return Visibility(seen & ~outside, outside, cover)


def _gather(characters: Characters, shown: PageImage, background: PageImage) -> _Evidence:
    low, high = characters.boxes[:, :2], characters.boxes[:, 2:]
    centres, halves = (low + high) / 2, (high - low) / 2
    halves[:, 0] *= np.where(characters.horizontal, CORE_WIDTH, CORE_HEIGHT)
    halves[:, 1] *= CORE_HEIGHT
    return _Evidence(
        characters=characters,
        centres=centres,
        cores=np.hstack([centres - halves, centres + halves]),
        letters=np.frombuffer(bytes(map(str.isalnum, characters.text)), bool),
        contested=_overlapped(characters),
        difference=PageImage(cv2.absdiff(shown.pixels, background.pixels), shown.scale),
    )


def _changes_pixels(evidence: _Evidence) -> Flags:
    """Which characters leave a trace: a letter in its core, and punctuation anywhere in or just under its box."""
    windows = evidence.characters.boxes.copy(order="K")
    windows[:, 3] += UNDERHANG * (windows[:, 3] - windows[:, 1])
    np.copyto(windows, evidence.cores, where=evidence.letters[:, None])
    return _means(evidence.difference, windows, above=VISIBLE_CHANGE) > 0


def _is_camouflaged(evidence: _Evidence, background: PageImage) -> Flags:
    """Which characters have the tone of their background. Pale ones count only where the ink may be another word's."""
    tone = evidence.characters.tone
    return (np.abs(_means(background, evidence.cores) - tone) < SAME_TONE) & (evidence.contested | (tone < PALE))


def _painted_under(patches: Sequence[Patch], evidence: _Evidence) -> Iterator[tuple[int, Indexes]]:
    """The index of each patch that is painted over characters, and the indexes of those characters."""
    characters, (xs, ys) = evidence.characters, evidence.centres.T
    if not patches or not characters.text:
        return
    by_height = np.argsort(ys, kind="stable")
    heights = ys[by_height]
    for index, (box, order, _) in enumerate(patches):
        near = by_height[heights.searchsorted(box.y0) : heights.searchsorted(box.y1)]
        under = near[(characters.order[near] < order) & (xs[near] > box.x0) & (xs[near] < box.x1)]
        if under.size and (under := under[characters.size[under] < TALLEST_COVERED * box.height]).size:
            yield index, under


def _hidden_by(patch: Patch, under: Indexes, evidence: _Evidence, seen: Flags) -> Flags:
    """Which of the characters under a patch it hides. The letters say whether the patch is transparent."""
    letters, contested, cores = evidence.letters[under], evidence.contested[under], evidence.cores[under]
    # Tops of letters may poke out of a box, so only what changes within it counts.
    inner = np.array(patch.box.padded(-PATCH_EDGE / evidence.difference.scale))
    windows = np.hstack([np.maximum(cores[:, :2], inner[:2]), np.minimum(cores[:, 2:], inner[2:])])
    # A box that is nearly opaque looks solid.
    least = max(VISIBLE_CHANGE, LEGIBLE_CONTRAST * (255 - float(np.median(evidence.characters.tone[under]))))
    legible = (_means(evidence.difference, windows, above=least) > 0)[letters & ~contested]
    if legible.size and legible.mean() > 0.5:
        return ~seen[under]
    if patch.kind == "shape" or not letters.any():
        return ~seen[under] | (contested & bool(legible.size))
    return np.ones(len(under), bool)


def _means(image: PageImage, boxes: Numbers, above: float | None = None) -> Numbers:
    """The mean of the pixels in each box, or the share of them that are `above` a level; 0 for a box off the image."""
    height, width = image.pixels.shape
    edges = boxes.T * image.scale
    x0, x1 = np.floor(edges[0]).clip(0, width).astype(np.intp), np.ceil(edges[2]).clip(0, width).astype(np.intp)
    y0, y1 = np.floor(edges[1]).clip(0, height).astype(np.intp), np.ceil(edges[3]).clip(0, height).astype(np.intp)
    x1, y1 = np.maximum(x0, x1), np.maximum(y0, y1)
    left, top = x0.min(initial=width), y0.min(initial=height)
    if not (part := image.pixels[top : y1.max(initial=0), left : x1.max(initial=0)]).size:
        return np.zeros(len(boxes))
    sums = cv2.integral(part if above is None else cv2.threshold(part, above, 1, cv2.THRESH_BINARY)[1])
    upper, lower = (y0 - top) * sums.shape[1] - left, (y1 - top) * sums.shape[1] - left
    total = sums.take(lower + x1) - sums.take(upper + x1) - sums.take(lower + x0) + sums.take(upper + x0)
    return total / np.maximum((x1 - x0) * (y1 - y0), 1)


def _lone_gaps(seen: Flags, word: Indexes) -> Flags:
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
    boxes, size = enclose_runs(characters.boxes, starts), characters.size[starts]
    inset = np.minimum(size[:, None] * OVERLAP_INSET, (boxes[:, 2:] - boxes[:, :2]) / 3)
    boxes += np.hstack([inset, -inset])
    words = np.flatnonzero(characters.painted[starts] & (size < WATERMARK_SIZE * np.median(characters.size)))
    words = words[np.argsort(boxes[words, 1])]
    overlapped = np.zeros(len(starts), bool)
    overlapped[words] = _meet_another(boxes[words])
    return overlapped[characters.word]


def _meet_another(boxes: Numbers) -> Flags:
    """Which of some boxes, sorted by their tops, overlap another."""
    left, top, right, foot = boxes.T
    # Each box is compared with the next ones down that start above its foot, a few of them at a time.
    below = top.searchsorted(foot) - np.arange(len(boxes)) - 1
    meets = np.zeros(len(boxes), bool)
    for done in range(0, below.max(initial=0), COMPARED_AT_ONCE):
        waiting = np.flatnonzero(below > done)
        rows, steps = np.nonzero(below[waiting, None] > np.arange(done, done + COMPARED_AT_ONCE))
        ones = waiting[rows]
        others = ones + done + steps + 1
        meet = (left[ones] < right[others]) & (left[others] < right[ones])
        meets[ones[meet]] = meets[others[meet]] = True
    return meets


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
