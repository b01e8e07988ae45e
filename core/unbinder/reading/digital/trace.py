"""MuPDF's text trace as arrays: every character that a page paints, spaces included, in the order it is painted."""

import re
import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MIN_OPACITY = 0.02
_FILLED, _STROKED = 0, 1
_BOLD_FLAG = 16
_BOLD_NAME = re.compile("bold|black|heavy|demi", re.IGNORECASE)

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]
Indexes = NDArray[np.int64]
Span = Mapping[str, Any]


class Glyphs(NamedTuple):
    """Each array has an entry for each character. Places are on the page without its rotation."""

    code: Numbers
    glyph: Numbers
    x: Numbers
    y: Numbers
    """Of its origin, on the baseline."""
    width: Numbers
    height: Numbers
    """Of the box around it, whichever way it is turned."""
    span: Indexes


class Styles(NamedTuple):
    """Each array has an entry for each span."""

    dx: Numbers
    dy: Numbers
    """The direction of writing, as a unit vector."""
    size: Numbers
    order: Indexes
    tone: Numbers
    opacity: Numbers
    painted: Flags
    font: Indexes
    """Indexes into the sorted names of the page's fonts."""
    bold: Flags


def glyphs_of(spans: Sequence[Span]) -> Glyphs:
    # Packing is twice as fast as any way that NumPy has of reading nested tuples.
    pack = struct.Struct("6d").pack
    rows = [
        pack(code, glyph, x, y, x1 - x0, y1 - y0)
        for span in spans
        for code, glyph, (x, y), (x0, y0, x1, y1) in span["chars"]
    ]
    code, glyph, x, y, width, height = np.frombuffer(b"".join(rows)).reshape(-1, 6).T.copy()
    span = np.repeat(np.arange(len(spans)), [len(span["chars"]) for span in spans])
    return Glyphs(code, glyph, x, y, width, height, span)


def styles_of(spans: Sequence[Span], fonts: Sequence[str]) -> Styles:
    numbers = {name: number for number, name in enumerate(fonts)}
    bold_fonts = set(filter(_BOLD_NAME.search, fonts))
    opacity = np.array([span["opacity"] for span in spans], float)
    return Styles(
        dx=np.array([span["dir"][0] for span in spans], float),
        dy=np.array([span["dir"][1] for span in spans], float),
        size=np.array([span["size"] for span in spans], float),
        order=np.array([span["seqno"] for span in spans], np.int64),
        tone=np.array([_tone(span["color"]) for span in spans], float),
        opacity=opacity,
        painted=np.array([span["type"] in (_FILLED, _STROKED) for span in spans], bool) & (opacity > MIN_OPACITY),
        font=np.array([numbers[span["font"]] for span in spans], np.int64),
        bold=np.array([span["font"] in bold_fonts or span["flags"] & _BOLD_FLAG for span in spans], bool),
    )


def _tone(colour: Sequence[float]) -> float:
    """The brightness of a grey or RGB colour, from 0 to 255."""
    return 255 * (0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] if len(colour) == 3 else max(colour, default=0))
