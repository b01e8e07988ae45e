"""Redactions that are drawn as vectors, and shading that is not a redaction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import cv2

from unbinder.geometry import Box, enclose
from unbinder.reading.digital.drawing import Drawing, Patch
from unbinder.reading.pixels import window
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.word_index import WordIndex
from unbinder.records.reading import PageImage, Redaction, Word

# In grey levels.
BLACK = 70
WHITE = 247
FLAT = 24
HATCHED = 190
# In font sizes.
MIN_HEIGHT = 0.6
MIN_WIDTH = 1.0
MIN_CHARACTER_WIDTH = 0.5
MAX_LINE_HEIGHT = 2.2
MAX_HATCHED_HEIGHT = 8.0
WORD_SPACE = 1.0
LINE_REACH = 30
# Counts.
FEW_OUTLINES = 12
MAX_CODE_WORDS = 8
MIN_SENTENCE_WORDS = 3
MIN_PASTED = 5
"""In points."""
PRINT_SHARE = 0.04
"""Of a box's pixels."""
MAX_PAGE_SHARE = 0.9
SAME_BOX, INSIDE = 0.7, 0.9
"""The overlap of two boxes that are one, and the share of a box that lies inside another."""
BAR_ASPECT = 1.5


@dataclass(frozen=True, slots=True)
class Covers:
    """What a page's vector drawing hides or shades."""

    redactions: list[Redaction]
    shades: list[Box]
    doubtful: bool
    """Whether there is a box that only its look among its surroundings can tell from a bar or a shaded cell."""
    hatched: tuple[Box, ...]
    """The words that lie on dense strokes or a pattern."""


@dataclass(slots=True)
class _Boxes:
    """A page's flat boxes while they are sorted. Shades and empty boxes come with their tones."""

    redactions: list[Redaction] = field(default_factory=list)
    shades: dict[Box, int] = field(default_factory=dict)
    empty: list[tuple[Box, int]] = field(default_factory=list)
    doubtful: bool = False


def flat_tone(background: PageImage, box: Box, stray: float = 1 / 8) -> int | None:
    """The grey level of a box that is of one tone but for its edge and a `stray` share of its pixels."""
    patch = background.pixels[window(_middle(box).scaled(background.scale))]
    if not patch.size:
        return None
    tone = int(patch[len(patch) // 3, patch.shape[1] // 3])
    others = patch.size - cv2.countNonZero(cv2.inRange(patch, tone - FLAT, tone + FLAT))
    return tone if others < stray * patch.size else None


def _middle(box: Box) -> Box:
    return box.padded(-box.width / 8, -box.height / 5)


def find_covers(
    drawing: Drawing, seen: Sequence[Word], hidden: Sequence[Word], size: float, background: PageImage
) -> Covers:
    """The page's drawn redactions and shades.

    `hidden` are the words that were painted and cannot be seen, and `size` is the page's usual font size.
    """
    shown = WordIndex(seen)
    boxes = _sort_boxes(_flat_patches(drawing, size, background), shown, WordIndex(hidden), size)
    _sort_empty(boxes, shown, size)
    redactions = boxes.redactions + _blacked_out(hidden, boxes.redactions, background)
    doubtful = boxes.doubtful or any(_outlines_a_code(box, shown, redactions) for box in drawing.outlines)
    hatched = _hatched_words(drawing, shown, size, background)
    doubtful = doubtful or bool(hatched) or _has_bare_outline(drawing, shown, size)
    shades = sorted(box.rounded() for box in boxes.shades)
    return Covers(redactions, shades, doubtful, hatched)


def _flat_patches(drawing: Drawing, size: float, background: PageImage) -> Iterator[tuple[Patch, int]]:
    """The patches of one tone that could hide a word, each with its tone.

    Smallest first, so that a word is put down to the box that fits it and not to the panel under that.
    """
    page_area = background.pixels.size / background.scale**2
    for patch in sorted(drawing.patches, key=lambda patch: patch.box.area):
        fits = patch.box.height >= MIN_HEIGHT * size and patch.box.area <= MAX_PAGE_SHARE * page_area
        if fits and (tone := flat_tone(background, patch.box)) is not None:
            yield patch, tone


def _sort_boxes(patches: Iterable[tuple[Patch, int]], shown: WordIndex, unseen: WordIndex, size: float) -> _Boxes:
    """Sorts the patches by the words that are over and under them."""
    boxes = _Boxes()
    for (box, _, kind), tone in patches:
        known = [redaction.box for redaction in boxes.redactions]
        under = [word for word in unseen.within(box) if not any(other.holds_centre(word.box) for other in known)]
        if (tone > WHITE and not under) or any(other.iou(box) > SAME_BOX for other in known):
            continue
        over = shown.within(box)
        code = _code_of(over)
        if over and not code:
            if tone <= WHITE and kind == "rectangle":
                boxes.shades[box] = tone
        elif under or (tone < BLACK and code):
            boxes.redactions.append(_redaction(box, tone, code))
        elif code:
            boxes.doubtful = True
        elif _is_wide_enough(box, size) and kind != "shape":
            boxes.empty.append((box, tone))
    return boxes


def _is_wide_enough(box: Box, size: float) -> bool:
    """Whether the box could cover a word or, if it is as tall as a line, one character."""
    return box.width >= (MIN_CHARACTER_WIDTH if box.height > size else MIN_WIDTH) * size


def _sort_empty(boxes: _Boxes, shown: WordIndex, size: float) -> None:
    """Sort the empty boxes: one with the tone of a shade is a shade, and a black bar in a sentence a redaction."""
    tones = set(boxes.shades.values())
    for box, tone in boxes.empty:
        # A picture that lies around a redaction seems to have its tone.
        if any(_middle(box).share_inside(known.box) > INSIDE for known in boxes.redactions):
            continue
        if tone >= BLACK and tone in tones:
            boxes.shades[box] = tone
            continue
        in_sentence = _in_sentence(box, shown, size)
        if tone < BLACK and in_sentence and box.width > BAR_ASPECT * box.height and not _abuts(box, list(boxes.shades)):
            boxes.redactions.append(Redaction(box.rounded(), "black"))
        else:
            boxes.doubtful |= tone < BLACK or in_sentence


def _outlines_a_code(box: Box, shown: WordIndex, known: Sequence[Redaction]) -> bool:
    over = shown.within(box)
    return bool(_code_of(over)) and not any(redaction.box.holds_centre(over[0].box) for redaction in known)


def _has_bare_outline(drawing: Drawing, shown: WordIndex, size: float) -> bool:
    """Whether an empty outline may be a redaction. On a form, which has many, only one in a sentence may."""
    bare = [box for box in drawing.outlines if box.width > 2 * size and box.height > size / 2 and not shown.within(box)]
    return 0 < len(bare) <= FEW_OUTLINES or any(_in_sentence(box, shown, size) for box in bare)


def _hatched_words(drawing: Drawing, shown: WordIndex, size: float, background: PageImage) -> tuple[Box, ...]:
    """The boxes of the words that lie on dense strokes or a pattern."""
    drawn = [*drawing.curves, *(patch.box for patch in drawing.patches)]
    low = dict.fromkeys(box.rounded(0) for box in drawn if MIN_HEIGHT * size <= box.height <= MAX_HATCHED_HEIGHT * size)
    words = {word for box in low for word in shown.within(box.padded(size, 0))}
    return tuple(word.box for word in words if len(word.text) > 2 and _is_hatched(background, word.box))


def _is_hatched(background: PageImage, box: Box) -> bool:
    patch = background.pixels[window(box.scaled(background.scale))]
    return bool(patch.size and BLACK / 2 < cv2.mean(patch)[0] < HATCHED and patch.std() > FLAT)


def _code_of(words: Sequence[Word]) -> str:
    return exemption_code(" ".join(word.text for word in words)) if 0 < len(words) <= MAX_CODE_WORDS else ""


def _blacked_out(hidden: Sequence[Word], known: Sequence[Redaction], background: PageImage) -> list[Redaction]:
    """Each run of hidden words under black that is no box, such as a marker's stroke or a page painted over."""
    runs: list[Box] = []
    for word in hidden:
        tone = flat_tone(background, word.box, stray=1 / 2)
        if tone is not None and tone < BLACK and not any(r.box.holds_centre(word.box) for r in known):
            if runs and runs[-1].padded(WORD_SPACE * word.size, 0).shared_area(word.box) > 0:
                runs[-1] = enclose((runs[-1], word.box))
            else:
                runs.append(word.box)
    return [Redaction(box.rounded(), "black") for box in runs]


def pasted_over_print(
    boxes: Sequence[Box], seen: Sequence[Word], background: PageImage, bare: PageImage
) -> list[Redaction]:
    """The boxes drawn on a scan that still holds print under them. `bare` is the page with its images alone."""
    shown, found = WordIndex(seen), []
    for box in boxes:
        tone = flat_tone(background, box)
        if tone is None or min(box.width, box.height) < MIN_PASTED or flat_tone(bare, box, PRINT_SHARE) is not None:
            continue
        over = " ".join(word.text for word in shown.within(box))
        # A white label under a stamp withholds nothing.
        if not over or exemption_code(over):
            found.append(_redaction(box, tone, exemption_code(over)))
    return found


def _redaction(box: Box, tone: int, code: str) -> Redaction:
    return Redaction(box.rounded(), "black" if tone < BLACK else "white" if tone > WHITE else "grey", code)


def _in_sentence(box: Box, words: WordIndex, size: float) -> bool:
    """Whether the box stands in a line of prose, a space away from a word. A chart's bar stands beside a number."""
    line = words.within(box.padded(LINE_REACH * size, 0)) if box.height <= MAX_LINE_HEIGHT * size else []
    return len(line) >= MIN_SENTENCE_WORDS and any(
        word.box.x_overlap(box) > -WORD_SPACE * size and sum(map(str.isalpha, word.text)) > 1 for word in line
    )


def _abuts(box: Box, others: Sequence[Box]) -> bool:
    return any(box.padded(1).shared_area(other) and box.share_inside(other) < 1 for other in others)
