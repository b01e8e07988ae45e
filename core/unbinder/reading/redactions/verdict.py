"""Deciding which filled and outlined boxes are redactions: by the code in them, or else by their surroundings."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import cv2

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions import context
from unbinder.reading.redactions.codes import exemption_code, is_key
from unbinder.reading.redactions.fills import BLACK_BELOW, Fill, find_fills
from unbinder.reading.redactions.marks import PhraseReader, find_phrases
from unbinder.reading.redactions.outlines import Outline, find_outlines
from unbinder.reading.redactions.sheet import Sheet, crop, prepare
from unbinder.records.reading import PageImage, Pixels, Redaction

Style = Literal["black", "grey", "coloured", "outlined"]

MAX_PHRASES = 4
SAME_TONE = 10
COLOURED_ABOVE = 40
REPEATED = 3


@dataclass(frozen=True, slots=True)
class Candidate:
    box: Box
    style: Style
    tone: int
    holds: Literal["nothing", "code", "scrap", "text"]
    """A scrap is a few characters that are neither a known code nor a word."""
    text: str = ""


def find_redactions(image: PageImage, read_text: Callable[[Pixels], str]) -> list[Redaction]:
    """The redactions on an upright page, top to bottom, in page units. `read_text` reads one dark line on white."""
    sheet = prepare(image.pixels)
    reader = PhraseReader(sheet, read_text)
    found = _filled(sheet, reader, find_fills(sheet))
    for outlined in _outlined(sheet, replace(reader, patience=PhraseReader(sheet, read_text).patience)):
        if not any(outlined.box.shared_area(c.box) > 0.5 * min(outlined.box.area, c.box.area) for c in found):
            found.append(outlined)
    found.sort(key=lambda candidate: (candidate.box.y0, candidate.box.x0))
    return [Redaction(c.box.scaled(sheet.shrink / image.scale).rounded(), c.style, c.text) for c in found]


def _filled(sheet: Sheet, reader: PhraseReader, fills: Sequence[Fill]) -> list[Candidate]:
    areas = [
        [part for box in fill.boxes for part in _examine(sheet, reader, box, _style(sheet, box, fill.tone), fill.tone)]
        for fill in fills
    ]
    everything = [candidate for area in areas for candidate in area]
    found = []
    for area in areas:
        kept = [c for c in area if _cites_ground(c, everything) or _is_blot(sheet, c, area, everything)]
        boxes = [c.box for c in kept]
        if len(kept) > 1 and all(c.holds == "nothing" for c in kept) and context.is_passage(sheet, boxes):
            kept = [replace(kept[0], box=enclose(boxes))]
        found += kept
    return [_without_scrap(c, everything) for c in found]


def _outlined(sheet: Sheet, reader: PhraseReader) -> list[Candidate]:
    outlines = find_outlines(sheet)
    examined: list[tuple[Outline, Candidate]] = []
    for outline in outlines:
        if not outline.in_grid:
            tone = int(cv2.medianBlur(crop(sheet.tones, outline.inside), 3).max())
            parts = _examine(sheet, reader, outline.inside, "outlined", tone, divisible=False)
            examined.append((outline, replace(parts[0], box=outline.box)))
    everything = [candidate for _, candidate in examined]
    found = [_without_scrap(c, everything) for c in everything if _cites_ground(c, everything)]
    empty = [(outline, c) for outline, c in examined if c.holds == "nothing"]
    is_form = len(outlines) > len(found) + len(empty)
    if not is_form and (found or any(context.interrupts_text(sheet, outline) for outline, _ in empty)):
        found += [c for _, c in empty if not context.is_furniture(sheet, c.box)]
    return found


def _style(sheet: Sheet, box: Box, tone: int) -> Style:
    channels = cv2.mean(crop(sheet.original, box.scaled(sheet.shrink)))[: 1 if sheet.original.ndim == 2 else 3]
    if max(channels) - min(channels) > COLOURED_ABOVE:
        return "coloured"
    return "black" if tone < BLACK_BELOW else "grey"


def _examine(
    sheet: Sheet, reader: PhraseReader, box: Box, style: Style, tone: int, divisible: bool = True
) -> list[Candidate]:
    """The box with what it holds; several, if it is boxes run together that each have a code."""
    phrases = find_phrases(sheet, box, tone)
    if not phrases:
        return [Candidate(box, style, tone, "nothing")]
    texts = []
    for phrase in phrases:
        text = reader.read(phrase, box, tone)
        if text is None or (not exemption_code(text) and sum(map(str.isalpha, text)) > 2):
            return [Candidate(box, style, tone, "text")]
        texts.append(text)
    codes = [exemption_code(text) for text in texts]
    if not any(codes):
        return [Candidate(box, style, tone, "scrap", " ".join(texts))]
    if divisible and all(codes) and (parts := _divided(box, phrases, sheet.letter)):
        return [Candidate(part, style, tone, "code", code) for part, code in zip(parts, codes, strict=True)]
    return [Candidate(box, style, tone, "code", ", ".join(dict.fromkeys(filter(None, codes))))]


def _divided(box: Box, phrases: Sequence[Box], letter: float) -> list[Box]:
    """One line of the box for each code, if the codes stand one under another and leave no line without one."""
    stacked = all(above.y1 <= below.y0 for above, below in pairwise(phrases))
    step = box.height / len(phrases)
    if not stacked or step > context.MAX_LINE_IN_LETTERS * letter:
        return []
    return [box._replace(y0=box.y0 + i * step, y1=box.y0 + (i + 1) * step) for i in range(len(phrases))]


def _cites_ground(candidate: Candidate, everything: Sequence[Candidate]) -> bool:
    if candidate.holds != "scrap":
        return candidate.holds == "code"
    # A code cut short by a narrow box, or misread, is known by its company.
    alike = Counter(c.holds for c in everything if _same_paint(c, candidate))
    return alike["code"] > alike["text"] or _is_repeated_key(candidate, everything)


def _is_repeated_key(candidate: Candidate, everything: Sequence[Candidate]) -> bool:
    """Numbered headings count up, and cells of a table are equally wide; a key to a list of grounds does neither."""
    widths = [c.box.width for c in everything if c.style == "black" and c.text == candidate.text]
    repeated = len(widths) >= REPEATED and max(widths) > 1.2 * min(widths)
    return candidate.style == "black" and is_key(candidate.text) and repeated


def _without_scrap(candidate: Candidate, everything: Sequence[Candidate]) -> Candidate:
    unreadable = candidate.holds == "scrap" and not _is_repeated_key(candidate, everything)
    return replace(candidate, text="") if unreadable else candidate


def _is_blot(sheet: Sheet, candidate: Candidate, area: Sequence[Candidate], everything: Sequence[Candidate]) -> bool:
    """Whether an empty fill hides something."""
    box = candidate.box
    if candidate.holds != "nothing" or context.is_furniture(sheet, box) or any(c.holds == "text" for c in area):
        return False
    if not context.stands_out(sheet, box, candidate.tone, [c.box for c in area]):
        return False
    if context.is_bar(sheet, box, [c.box for c in everything]):
        return False
    alike = [c for c in everything if _same_paint(c, candidate)]
    if any(c.holds == "code" for c in alike):
        return True
    shading = [c.box for c in alike if c.holds != "nothing" and not _cites_ground(c, everything)]
    if candidate.style == "black":
        return not any(context.lines_up(sheet, box, other) for other in shading)
    if shading or context.fills_cell(sheet, box):
        return False
    return candidate.style == "grey" or any(context.in_sentence(sheet, c.box) for c in alike)


def _same_paint(one: Candidate, other: Candidate) -> bool:
    return one.style == other.style and (one.style == "black" or abs(one.tone - other.tone) <= SAME_TONE)
