"""Checkboxes that are form widgets, characters or drawn squares."""

from collections.abc import Iterator, Sequence

import numpy as np
import pymupdf

from unbinder.geometry import Box, Frame
from unbinder.reading.digital.characters import Characters, Flags
from unbinder.reading.pixels import window
from unbinder.reading.scans.checkboxes import MAX_ASPECT, is_ticked
from unbinder.records.reading import Checkbox, PageImage, Word

SIDE_IN_FONT_SIZES = (0.5, 2.0)
TICKS = frozenset("xX✓✔✗✘✕✖×√■●")

_UNICODE = dict.fromkeys("☐□▢◻❏❐❑❒", False) | dict.fromkeys("☑☒⊠🗹🗷", True)
_WINGDINGS = dict.fromkeys(b"opqr\xa8", False) | dict.fromkeys(b"x\xfd\xfe", True)
_WINGDINGS_2 = dict.fromkeys(b"\xa3*", False) | dict.fromkeys(b"QRST", True)
_DINGBATS = dict.fromkeys(b"opqr", False)
_FONTS = {"wingdings2": _WINGDINGS_2, "wingdings3": {}, "wingdings": _WINGDINGS, "dingbats": _DINGBATS}


def glyph_checkboxes(characters: Characters, seen: Flags) -> dict[int, Checkbox]:
    """By the index of the character."""
    names = ["".join(filter(str.isalnum, name.lower())) for name in characters.fonts]
    tables = [next((table for font, table in _FONTS.items() if font in name), None) for name in names]
    if _UNICODE.keys().isdisjoint(characters.text) and not any(tables):
        return {}
    found = {}
    for index in np.flatnonzero(seen).tolist():
        character, table = characters.text[index], tables[characters.font[index]] or {}
        # Picture fonts are mapped either as they are or to the private area from F000.
        state = _UNICODE.get(character, table.get(ord(character) % 0xF000))
        if state is not None:
            found[index] = Checkbox(Box(*characters.boxes[index]).rounded(), state)
    return found


def widget_checkboxes(page: pymupdf.Page, frame: Frame) -> Iterator[Checkbox]:
    unseen = pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW
    for widget in page.widgets([pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON]):
        flags, state = (page.parent.xref_get_key(widget.xref, key)[1] for key in ("F", "AS"))
        if not (flags.isdigit() and int(flags) & unseen):
            value = widget.field_value if state == "null" else state.lstrip("/")
            yield Checkbox(frame.to_upright(Box(*widget.rect)).rounded(), value not in ("Off", "", None, False))


def drawn_checkboxes(
    squares: Sequence[Box], words: Sequence[Word], size: float, shown: PageImage
) -> Iterator[Checkbox]:
    """Small squares with bare paper around them, a label beside them, and no more than a tick in them."""
    least, most = (share * size for share in SIDE_IN_FONT_SIZES)
    for box in dict.fromkeys(squares):
        shorter, longer = sorted((box.width, box.height))
        if shorter < least or longer > min(most, MAX_ASPECT * shorter):
            continue
        # Squares in a row are a grid or a comb of letters.
        if any(other.iou(box) < 0.3 and other.shared_area(box.padded(1)) for other in squares if other.width < most):
            continue
        beside = [word for word in words if word.box.y_overlap(box) > 0]
        if not beside or any(box.holds_centre(word.box) and not is_tick(word) for word in beside):
            continue
        patch = shown.pixels[window(box.padded(2).scaled(shown.scale))]
        if patch.size and (ink := patch < 0.75 * patch.max()).any():
            frame = box.shifted(2 - box.x0, 2 - box.y0).scaled(shown.scale)
            inside = patch[window(frame.padded(-0.2 * frame.width))]
            # A square of flat colour is a chart's key.
            if inside.size and not (np.ptp(inside) < 20 and 60 < inside.mean() < 0.85 * patch.max()):
                yield Checkbox(box.rounded(), is_ticked(ink.astype(np.uint8), frame))


def is_tick(word: Word) -> bool:
    return len(word.text) == 1 and (word.text in TICKS or not word.text.isascii())


def settle_checkboxes(found: Sequence[Checkbox], words: Sequence[Word]) -> list[Checkbox]:
    """One checkbox where several forms of it coincide, checked if any says so or a tick is typed in it."""
    settled: list[Checkbox] = []
    ticks = [word.box for word in words if is_tick(word)] if found else []
    for checkbox in found:
        if not any(kept.box.holds_centre(checkbox.box) for kept in settled):
            box = checkbox.box
            checked = any(other.checked and box.holds_centre(other.box) for other in found)
            settled.append(Checkbox(box, checked or any(map(box.holds_centre, ticks))))
    return settled
