"""Deciding which filled and outlined boxes are redactions: by the code in them, or else by their surroundings."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from unbinder.geometry import enclose
from unbinder.reading.redactions import context
from unbinder.reading.redactions.candidates import Candidate, examine_fill, examine_outline
from unbinder.reading.redactions.codes import is_key, is_unmistakable
from unbinder.reading.redactions.fills import find_fills
from unbinder.reading.redactions.marks import PhraseReader
from unbinder.reading.redactions.outlines import find_outlines
from unbinder.reading.redactions.sheet import Sheet, prepare
from unbinder.records.reading import PageImage, Pixels, Redaction

REPEATED = 3
PALE_WITHIN = 45
"""A fill this near the paper's tone is the usual shading of forms and charts."""


def find_redactions(image: PageImage, read_text: Callable[[Pixels], str]) -> list[Redaction]:
    """The redactions on an upright page, top to bottom, in page units. `read_text` reads one dark line on white."""
    sheet = prepare(image.pixels)
    filled = sorted(_filled(sheet, PhraseReader(sheet, read_text)), key=lambda candidate: -candidate.box.area)
    found: list[Candidate] = []
    # A filled box may have an outline too, and the strokes of a huge code are fills themselves.
    for new in filled + _outlined(sheet, PhraseReader(sheet, read_text)):
        if not any(new.box.shared_area(c.box) > 0.5 * min(new.box.area, c.box.area) for c in found):
            found.append(new)
    found.sort(key=lambda candidate: (candidate.box.y0, candidate.box.x0))
    return [Redaction(c.box.scaled(sheet.shrink / image.scale).rounded(), c.style, c.text) for c in found]


def _filled(sheet: Sheet, reader: PhraseReader) -> list[Candidate]:
    areas = [[c for box in boxes for c in examine_fill(reader, box)] for boxes in find_fills(sheet)]
    everything = [candidate for area in areas for candidate in area]
    cited = _citing_grounds(sheet, everything)
    shading = [c for c in everything if c.holds != "nothing" and c not in cited]
    blots = []
    for area in areas:
        if not any(c in shading for c in area) and context.is_laid_over_paper(sheet, area, everything):
            empty = [c for c in area if c.holds == "nothing" and not _is_design(sheet, c, shading, everything)]
            if len(empty) == len(area) > 1 and context.is_passage(sheet, [c.box for c in empty]):
                empty = [replace(empty[0], box=enclose(c.box for c in empty))]
            blots += empty
    coded = [replace(c, text=code) for c, code in cited.items()]
    return coded + [blot for blot in blots if _is_vouched_for(sheet, blot, coded + blots)]


def _outlined(sheet: Sheet, reader: PhraseReader) -> list[Candidate]:
    outlines = find_outlines(sheet)
    free = [replace(examine_outline(reader, o.inside), box=o.box) for o in outlines if not o.in_grid]
    coded = [replace(c, text=code) for c, code in _citing_grounds(sheet, free).items()]
    empty = [c for c in free if c.holds == "nothing"]
    is_form = len(outlines) > 1.25 * (len(coded) + len(empty))
    if is_form or not (coded or any(context.interrupts_text(sheet, c.box) for c in empty)):
        return coded
    return coded + [c for c in empty if not context.is_furniture(sheet, c.box)]


def _citing_grounds(sheet: Sheet, candidates: Sequence[Candidate]) -> dict[Candidate, str]:
    """Those that hold a code, with the code; it is empty where it could not be read."""
    cited = {}
    for candidate in (c for c in candidates if c.holds in ("code", "scrap")):
        alike = [c for c in candidates if c.same_paint(candidate)]
        company = Counter(c.holds for c in alike)
        mostly_codes = company["code"] > company["text"]
        if candidate.holds == "code":
            if is_unmistakable(candidate.text) or company["code"] > company["text"] + company["scrap"]:
                cited[candidate] = candidate.text
        elif _is_repeated_key(candidate, alike):
            cited[candidate] = candidate.text
        elif (mostly_codes and any(is_unmistakable(c.text) for c in alike)) or _breaks_sentence(sheet, candidate):
            # A code cut short by a narrow box, or misread, is known by its company.
            cited[candidate] = ""
    return cited


def _breaks_sentence(sheet: Sheet, candidate: Candidate) -> bool:
    box = candidate.box
    return candidate.style == "black" and box.width > 3 * box.height and context.in_sentence(sheet, box)


def _is_repeated_key(candidate: Candidate, alike: Sequence[Candidate]) -> bool:
    """Numbered headings count up, and cells of a table are equally wide; a key to a list of grounds does neither."""
    widths = [c.box.width for c in alike if c.text == candidate.text]
    repeated = len(widths) >= REPEATED and max(widths) > 1.2 * min(widths)
    # The bowl of a bold P or R is a black box with a mark in it too, but never a long one.
    repeated = repeated and max(widths) > 2 * candidate.box.height
    return candidate.style == "black" and is_key(candidate.text) and repeated


def _is_design(sheet: Sheet, empty: Candidate, shading: Sequence[Candidate], everything: Sequence[Candidate]) -> bool:
    """Whether an empty fill belongs to the page's own pictures, charts or tables."""
    box = empty.box
    if not (context.is_plain(sheet, box) and context.has_corners(sheet, empty)):
        return True
    if context.is_bar(sheet, box, [c.box for c in everything]):
        return True
    backgrounds = [c.box for c in shading if c.same_paint(empty)]
    if empty.style == "black":
        return any(context.lines_up(sheet, box, other) for other in backgrounds)
    return bool(backgrounds) or context.fills_cell(sheet, box)


def _is_vouched_for(sheet: Sheet, blot: Candidate, found: Sequence[Candidate]) -> bool:
    """Pale boxes, coloured boxes and page-wide bars are usually decoration: they need a plainer case on the page."""
    alike = [c for c in found if c.same_paint(blot)]
    if context.is_page_wide_bar(sheet, blot.box):
        return any(context.continues(sheet, blot.box, c.box) for c in alike if c is not blot)
    if blot.style == "coloured" or sheet.paper - blot.tone < PALE_WITHIN:
        return any(c.holds == "code" or context.in_sentence(sheet, c.box) for c in alike)
    return True
