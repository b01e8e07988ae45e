"""The ways in which agencies withhold things. One page is done in one way, as a release is."""

from dataclasses import replace

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder_training.redactions.canvas import BLACK, WHITE, Canvas, Colour, Withheld

CODES = (
    *("(b)(6)", "(b)(6)", "(b)(5)", "(b)(7)(C)", "(b)(6), (b)(7)(C)", "b7E", "5.1.2.e", "5.1.2e", "5.1.2e", "10.2.g"),
    *("s.40(2)", "s47F", "B6", "Non-responsive", "buiten verzoek", "REDACTED", "Exemption 5", "7(1)(b)"),
    *("2", "4", "1"),
)
MARGIN_CODES = ("B6", "B5", "b6", "b7C", "B7(E)", "(b)(6)", "1.4(D)")
MANNERS = {"black": 22, "grey": 17, "coloured": 6, "outline": 31, "dots": 7, "marker": 10, "hatch": 6, "pixels": 5}
"""How often each is used."""
CODED_MANNERS = ("black", "grey", "coloured", "outline", "dots")
COVERED = 0.4


class Redactor:
    """Covers boxes on a canvas in one manner, with one code and one degree of care."""

    def __init__(self, canvas: Canvas, manner: str = "") -> None:
        self.canvas = c = canvas
        weights = np.array(list(MANNERS.values()))
        self.manner = manner or str(c.random.choice(list(MANNERS), p=weights / weights.sum()))
        self.paint = self._paint()
        self.code = c.pick(CODES) if self.manner in CODED_MANNERS and c.chance(0.48) else ""
        self.in_margin = not self.code and c.chance(0.55 if self.manner == "outline" else 0.1)
        self.code_size, self.centred = c.size * c.between(0.45, 1.1), c.chance(0.5)
        self.code_fills, self.code_font = c.chance(0.2), c.pick(("helv", "helv", "hebo", "tiro", "cour"))
        self.code_colour = self._code_colour()
        self.line, self.line_colour = c.pick((1, 1, 1, 2, 2, 3)), c.colour(0, c.pick((0, 60, 150)))
        self.edged, self.broken, self.speckled = c.chance(0.15), c.chance(0.15), c.chance(0.12)
        self.slant = c.between(-0.02, 0.02) if c.chance(0.2) else 0.0
        self.looseness = c.size * (c.pick((0.03, 0.15, 0.3, 0.4)) if self.manner == "outline" else c.pick((0, 0, 0.15)))
        self.padding = c.size * c.between(-0.1, 0.25), c.size * c.between(0, 0.25)

    def withhold(self, box: Box) -> None:
        c = self.canvas
        grown = box.padded(self.padding[1], self.padding[0])
        x0, y0, x1, y1 = (
            edge + sign * c.between(0, self.looseness) for edge, sign in zip(grown, (-1, -1, 1, 1), strict=True)
        )
        box = Box(*map(round, (max(x0, 2), max(y0, 2), min(x1, c.box.x1 - 2), min(y1, c.box.y1 - 2))))
        if min(box.width, box.height) < 8:
            return
        by_hand = {"marker": self._marker, "hatch": self._hatch, "pixels": self._pixelate}
        is_blank = not any(box.holds_centre(each.box) for each in c.printed)
        if self.manner in by_hand and not is_blank and (box.height < 2.5 * c.size or self.manner != "marker"):
            see_through = by_hand[self.manner](box)
        else:
            see_through = False
            (self._outline if self.manner == "outline" else self._fill)(box)
        c.printed = [each for each in c.printed if not _is_covered(each.box, box)]
        c.withheld.append(Withheld(box, see_through))
        self._cite(box)

    def _paint(self) -> Colour:
        c = self.canvas
        if self.manner == "coloured":
            return c.colour(60, 215)
        tone = c.count(95, 228) if self.manner in ("grey", "dots") else c.pick((0, 0, 0, c.count(0, 60)))
        return WHITE if self.manner == "outline" else (tone, tone, tone)

    def _code_colour(self) -> Colour:
        c = self.canvas
        if c.in_colour and c.chance(0.4):
            return 255, 0, 0
        if min(self.paint) < 80:
            return c.pick((WHITE, WHITE, (150, 150, 150)))
        return WHITE if self.manner == "grey" and min(self.paint) < 205 and c.chance(0.5) else BLACK

    def _corners(self, box: Box) -> np.ndarray:
        corners = np.array([(box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1)], float)
        return corners + self.slant * (corners - (box.cx, box.cy))[:, ::-1] * (-1, 1)

    def _fill(self, box: Box) -> None:
        c = self.canvas
        if self.slant and self.manner != "dots":
            c.polygon(self._corners(box), self.paint)
            return
        c.shade(box, self.paint, dotted=self.manner == "dots")
        if self.edged:
            c.outline(box, self.line, self.line_colour)
        elif self.speckled and self.manner == "black":
            self._speckle(box, WHITE)

    def _outline(self, box: Box) -> None:
        c = self.canvas
        c.fill(box, WHITE)
        if self.speckled and c.chance(0.3):
            c.grain(box, c.between(0, 0.03))
        if self.slant:
            c.path(self._corners(box), max(1, self.line - 1), self.line_colour, closed=True)
        else:
            c.outline(box, self.line, self.line_colour)
        for _ in range(c.count(0, 4) if self.broken else 0):
            x, y = c.between(box.x0, box.x1), c.pick((box.y0, box.y1))
            c.fill(Box(x, y - 4, x + c.between(1, 0.6 * c.size), y + 4), WHITE)
        if self.speckled:
            self._speckle(box, BLACK)

    def _speckle(self, box: Box, colour: Colour) -> None:
        c = self.canvas
        for _ in range(min(400, int(box.area / c.size**2 * c.between(0.2, 2.5)))):
            x, y = c.between(box.x0, box.x1 - 3), c.between(box.y0, box.y1 - 3)
            c.fill(Box(x, y, x + c.count(1, 3), y + c.count(1, 3)), colour)

    def _marker(self, box: Box) -> bool:
        c = self.canvas
        part = c.part(box.padded(0.3 * c.size))
        height, width = part.shape[:2]
        x, y = np.arange(width), np.arange(height)[:, None]
        waves = (
            np.sin(x / c.size * c.between(0.3, 2) + c.between(0, 6)) * c.size * c.between(0.02, 0.15) for _ in "tb"
        )
        top, bottom = (edge + wave for edge, wave in zip((0.3 * c.size, height - 0.3 * c.size), waves, strict=True))
        stroke = (y > top) & (y < bottom) & (abs(x - width / 2) < box.width / 2 + c.between(0, 0.2) * c.size)
        if c.chance(0.5):
            stroke = cv2.morphologyEx(stroke.view(np.uint8), cv2.MORPH_OPEN, _round(0.7 * c.size)) > 0
        tone = c.pick((c.count(5, 45), c.count(40, 125)))
        streaks = 1 + c.between(0, 0.25) * cv2.resize(c.random.normal(size=(6, 4)), (width, height))[stroke]
        part[stroke] = (part[stroke].T * (streaks * tone / 255).clip(0, 1)).T
        return tone > 22

    def _hatch(self, box: Box) -> bool:
        c = self.canvas
        part, step = c.part(box), c.size * c.between(0.16, 0.5)
        y, x = np.ogrid[: part.shape[0], : part.shape[1]]
        lean, weight = c.between(0.3, 1.3), max(1.3, step * c.between(0.22, 0.6))
        lines = (x + lean * y) % step < weight
        part[lines | ((x - lean * y) % step < weight) if c.chance(0.8) else lines] = c.count(0, 50)
        if self.edged:
            c.outline(box, self.line)
        return True

    def _pixelate(self, box: Box) -> bool:
        part, side = self.canvas.part(box), self.canvas.size * self.canvas.between(0.28, 0.6)
        blocks = cv2.resize(part, (int(box.width / side) + 1, int(box.height / side) + 1), interpolation=cv2.INTER_AREA)
        part[:] = cv2.resize(blocks, part.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        return True

    def _cite(self, box: Box) -> None:
        c = self.canvas
        if self.in_margin and c.chance(0.7):
            code, y = c.pick(MARGIN_CODES), box.y0 + c.between(-0.5, 0.5) * c.size
            x = c.box.x1 * c.between(0.97, 0.995) - c.width_of(code, font="helv")
            if not any(each.box.shared_area(Box(x, y, c.box.x1, y + c.size)) for each in c.printed):
                c.write(code, x, y, font="helv")
        if not self.code or c.chance(0.06):
            return
        size = min(box.height * c.between(0.8, 1.0), 5 * c.size) if self.code_fills else min(self.code_size, box.height)
        size = min(size, size * (box.width - 4) / c.width_of(self.code, size, self.code_font))
        if size >= 6:
            spare = box.width - c.width_of(self.code, size, self.code_font), box.height - 1.15 * size
            x, y = (spare[0] / 2, spare[1] / 2) if self.centred else (min(spare[0], c.count(2, 5)), min(spare[1], 2))
            c.write(self.code, box.x0 + x, box.y0 + y, size, self.code_font, self.code_colour)
            c.printed[-1] = replace(c.printed[-1], box=c.printed[-1].box.padded(-1))


def _is_covered(text: Box, box: Box) -> bool:
    # Nearly every word is on another line, which is quicker to rule out than to measure.
    return text.y0 < box.y1 and text.y1 > box.y0 and text.share_inside(box) >= COVERED


def _round(side: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(side) | 1,) * 2)
