"""Checkboxes that are form widgets, characters or drawn squares."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import pymupdf

from unbinder.geometry import Box, Frame, enclose
from unbinder.reading.digital.annotations import is_shown
from unbinder.reading.digital.characters import Characters
from unbinder.reading.digital.covers import flat_tone
from unbinder.reading.digital.drawing import Drawing
from unbinder.reading.digital.trace import Flags
from unbinder.reading.pixels import window
from unbinder.reading.scans.checkboxes import MAX_ASPECT, is_ticked
from unbinder.records.reading import Checkbox, PageImage, Word

SIDE_IN_FONT_SIZES = (0.5, 2.0)
MAX_SQUARES = 1000
"""More are the points of a chart."""
FRAME_LEVEL = 215
MIN_SIDE = 6
"""In pixels."""
INKED_SIDE = 0.8
"""The share of each side of a square that has ink."""
SAME_SQUARE = 0.3
"""The overlap of two boxes that are drawings of one square."""
LABEL_REACH = 12
"""In font sizes."""
TICKS = frozenset("xX✓✔✗✘✕✖×√■●")

_UNICODE = dict.fromkeys("☐□▢◻❏❐❑❒", False) | dict.fromkeys("☑☒⊠🗹🗷", True)
_WINGDINGS = dict.fromkeys(b"opqr\xa8", False) | dict.fromkeys(b"x\xfd\xfe", True)
_WINGDINGS_2 = dict.fromkeys(b"\xa3*", False) | dict.fromkeys(b"QRST", True)
_DINGBATS = dict.fromkeys(b"opqr", False)
_FONTS = {"wingdings2": _WINGDINGS_2, "wingdings3": {}, "wingdings": _WINGDINGS, "dingbats": _DINGBATS}


def glyph_checkboxes(characters: Characters, seen: Flags, shown: PageImage) -> dict[int, Checkbox]:
    """The checkboxes that are set as characters, by the index of each."""
    names = ["".join(filter(str.isalnum, name.lower())) for name in characters.fonts]
    tables = [next((table for font, table in _FONTS.items() if font in name), None) for name in names]
    if _UNICODE.keys().isdisjoint(characters.text) and not any(tables):
        return {}
    found = {}
    for index in np.flatnonzero(seen).tolist():
        character, table = characters.text[index], tables[characters.font[index]] or {}
        # Picture fonts are mapped either as they are or to the private area from F000.
        state = _UNICODE.get(character, table.get(ord(character) % 0xF000))
        if state is None and table and character == "\ufffd":
            state = _state_by_look(Box(*characters.boxes[index]), shown)
        if state is not None:
            found[index] = Checkbox(Box(*characters.boxes[index]).rounded(), state)
    # A solid square of unknown code is a bullet, unless hollow ones stand with it.
    if all(checkbox.checked for checkbox in found.values()):
        return {index: checkbox for index, checkbox in found.items() if characters.text[index] != "\ufffd"}
    return found


def _state_by_look(box: Box, shown: PageImage) -> bool | None:
    """Whether the square in a box is ticked; None when the box shows no square."""
    ink = (shown.pixels[window(box.scaled(shown.scale))] < FRAME_LEVEL).astype(np.uint8)
    x, y, width, height = cv2.boundingRect(ink) if ink.size else (0, 0, 0, 0)
    if min(width, height) < max(MIN_SIDE, 0.5 * box.height * shown.scale):
        return None
    square = ink[y : y + height, x : x + width]
    edge = max(2, width // 4)
    sides = (square[:edge].any(0), square[-edge:].any(0), square[:, :edge].any(1), square[:, -edge:].any(1))
    if min(side.mean() for side in sides) < INKED_SIDE:
        return None
    return is_ticked(square, Box(0, 0, width, height).padded(-1))


def widget_checkboxes(page: pymupdf.Page, frame: Frame) -> Iterator[Checkbox]:
    """The page's fillable checkboxes and radio buttons."""
    kinds = [pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON]
    for widget in page.widgets(kinds) if page.first_widget else ():
        if is_shown(page, widget.xref):
            state = page.parent.xref_get_key(widget.xref, "AS")[1]
            value = widget.field_value if state == "null" else state.lstrip("/")
            yield Checkbox(frame.to_upright(Box(*widget.rect)).rounded(), value not in ("Off", "", None, False))


def drawn_checkboxes(drawing: Drawing, words: Sequence[Word], size: float, shown: PageImage) -> Iterator[Checkbox]:
    """Small squares that stand alone, with a label beside them and no more than a tick in them."""
    least, most = (share * size for share in SIDE_IN_FONT_SIZES)
    filled = [patch.box for patch in drawing.patches if patch.kind == "rectangle"]
    squares = [
        box
        for box in dict.fromkeys([*drawing.outlines, *filled, *_ruled_squares(drawing.strokes, most)])
        if least <= box.width <= min(most, MAX_ASPECT * box.height) and least <= box.height <= MAX_ASPECT * box.width
    ]
    for box in squares if len(squares) <= MAX_SQUARES else ():
        # Squares in a row are a grid or a comb of letters.
        if any(other.iou(box) < SAME_SQUARE and other.shared_area(box.padded(1)) for other in squares):
            continue
        level = (word for word in words if word.box.y_overlap(box) > 0)
        beside = [word for word in level if word.box.x_overlap(box) > -LABEL_REACH * size]
        if not beside or any(box.holds_centre(word.box) and not _is_tick(word) for word in beside):
            continue
        # A square of flat colour is a bullet or a chart's key, and a frame that runs on is a table's cell.
        if (tone := flat_tone(shown, box.padded(-0.1 * box.width))) is not None and tone < FRAME_LEVEL:
            continue
        touching = filter(box.padded(0.5).shared_area, drawing.strokes)
        if any(max(rule.width, rule.height) > 2 * most for rule in touching):
            continue
        if (state := _state_by_look(box.padded(1), shown)) is not None:
            yield Checkbox(box.rounded(), state)


def _ruled_squares(rules: Sequence[Box], most: float) -> Iterator[Box]:
    """Corners where a short horizontal rule and a short vertical one start together."""
    short = [rule for rule in rules if max(rule.width, rule.height) <= most]
    vertical = {(round(rule.x0 / 2), round(rule.y0 / 2)): rule for rule in short if rule.height > rule.width}
    for top in (rule for rule in short if rule.width > rule.height):
        corners = ((round(top.x0 / 2) + dx, round(top.y0 / 2) + dy) for dx in (0, -1, 1) for dy in (0, -1, 1))
        if left := next(filter(None, map(vertical.get, corners)), None):
            yield enclose((top, left))


def _is_tick(word: Word) -> bool:
    return len(word.text) == 1 and (word.text in TICKS or not word.text.isascii())


def merge_checkboxes(found: Sequence[Checkbox], words: Sequence[Word]) -> list[Checkbox]:
    """One checkbox where several forms of it coincide, checked if any says so or a tick is typed in it."""
    merged: list[Checkbox] = []
    ticks = [word.box for word in words if _is_tick(word)] if found else []
    for checkbox in found:
        if not any(earlier.box.holds_centre(checkbox.box) for earlier in merged):
            box = checkbox.box
            checked = any(other.checked and box.holds_centre(other.box) for other in found)
            merged.append(Checkbox(box, checked or any(map(box.holds_centre, ticks))))
    return merged
