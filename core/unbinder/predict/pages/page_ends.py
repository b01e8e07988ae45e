"""What one page shows of opening or closing a document. Each finding is a sign for the boundary model to weigh."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.geometry import Box
from unbinder.layout.bands import Band
from unbinder.prose import is_running_line
from unbinder.records.cues import Typography
from unbinder.records.layout import Layout
from unbinder.records.reading import Reading, Word

PROSE_WORDS = 7
TOP = 0.3
"""The share of the page's height that holds a letterhead or a title."""
BANNER = 0.055
"""The share, at top and bottom, in which a release or a fax machine adds a line of its own."""
LOW_START = (0.15, 0.35)
"""Between these depths on the page, the body's first line goes from starting high to starting low."""
FULL_PAGE = (0.7, 0.82)
"""Between these, its last line goes from stopping short to reaching the foot."""
TABLE_TOP, TABLE_FOOT = 0.2, 0.75
EDGE_LINES, HEADING_LINES, HEADER_LINES = 4, 5, 8
TELLING_LINES = 3
"""This many lines of a message header or of an address leave no doubt of it."""
LEGIBLE = 0.7
SHORT_WORD = 3
"""A word of so few letters says little of the size of its type."""
SLIGHTLY_LARGER = 0.3
"""In doublings. Type that is no larger than this beside the body's is no heading."""
SHORTEST_TITLE = 7
CAPITALS_TO_SMALL = 0.75
"""A title in capitals is this much narrower in small letters."""

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*[.,]?"
_DATE = re.compile(rf"{_MONTH} ?\d\d?\w*[.,]? ?\d{{4}}|\d\d? {_MONTH} \d{{2,4}}|\b\d\d?[/.-]\d\d?[/.-]\d\d", re.I)
_SALUTATION = re.compile(
    r"\W*(?:(?:my )?dear\b|gentlemen|ladies|sirs?\b|madam|to whom|hello|hi\b|geachte|sehr geehrte|ch[eè]re?\b|estimad)",
    re.I,
)
_HEADER = re.compile(r"(?:^|\| )\W*(to|from|subject|subj|re|date|sent|cc|attn|attention|ref)\b ?(?:[:;.|]|$)", re.I)
_KIND = re.compile(
    r"memo|inter.?office|correspondence|facsimile|\bfax\b|telex|invoice|\breport\b|minutes|agenda|notice|statement"
    r"|agreement|contract|\border\b|application|(?:press|news) release",
    re.I,
)
_ADDRESS = re.compile(
    r"\b(?:street|avenue|road|boulevard|suite|p\.? ?o\.? box|tele?(?:phone)?|inc|company|corporation|university"
    r"|institute|department|office)\b|\d{3}[-.]\d{4}\b|[a-z][a-z.,] +\d{5}\b",
    re.I,
)
_VALEDICTION = re.compile(
    r"sincerely|truly|cordially|respectfully|faithfully|regards|best wishes|^\W*yours\b|hoogachtend|groet|grüßen"
    r"|atentamente|cordialement|\bsigned\b|signature|^/s/",
    re.I,
)
_COPIED = re.compile(r"\W*(?:(?i:b?cc?|xc|copies(?: to)?) ?[:;]|[A-Z]{2,4} ?[/:] ?\w{1,4}\W*$|/[a-z]{2,3}$)")
_ENCLOSES = re.compile(r"\b(?:encl?s?\b|enclos|attach)", re.I)
_IS_ATTACHED = re.compile(r"\b(?:attachment|exhibit|appendix|annex|enclosure|schedule|table|figure)\b", re.I)
_SENTENCE_END = re.compile(r"[.!?:][\"'”)]?(?: \||$)")
_CONTINUED = re.compile(r"\b(?:continued|continuation|cont'?d)\b|[-(] ?(?:more|over) ?[-)]", re.I)


@dataclass(frozen=True, slots=True)
class TextLine:
    text: str
    """Its fragments, with bars between them."""
    box: Box
    """As shares of the page."""
    words: Sequence[Word]

    @property
    def is_prose(self) -> bool:
        return len(self.words) >= PROSE_WORDS and is_running_line([word.text for word in self.words])

    @property
    def short_parts(self) -> list[str]:
        return [part for part in self.text.split(" | ") if part.count(" ") < PROSE_WORDS - 1]


def text_lines(reading: Reading, bands: Sequence[Band]) -> list[TextLine]:
    """The page's lines, without those that are only specks and the banners that a release or a fax machine adds."""
    page, lines = reading.frame.upright, []
    for band in bands:
        parts = [" ".join(reading.words[index].text for index in fragment.words) for fragment in band.fragments]
        if re.search(r"[^\W\d]{2}|\d[/.-]\d", text := " | ".join(parts)):
            x0, y0, x1, y1 = band.box
            box = Box(x0 / page.width, y0 / page.height, x1 / page.width, y1 / page.height)
            if BANNER < box.cy < 1 - BANNER:
                lines.append(TextLine(text, box, [reading.words[index] for index in band.words]))
    return lines


def page_ends(reading: Reading, layout: Layout, lines: Sequence[TextLine]) -> dict[str, float]:
    """The signs of opening or closing a document that the page shows, each from 0 to 1. Those at 0 are left out."""
    prose = [at for at, line in enumerate(lines) if line.is_prose]
    found = _opening(lines, prose) | _closing(lines, prose) | _from_layout(reading, layout)
    return {name: round(float(value), 2) for name, value in found.items() if value}


def _opening(lines: Sequence[TextLine], prose: Sequence[int]) -> dict[str, float]:
    # A letterhead's one long line is not yet the body.
    body = next((at for at in prose if at + 1 in prose or at + 2 in prose), prose[0] if prose else len(lines))
    above = [line for line in lines[:body] if line.box.cy < 2 * TOP]
    top = [line for line in above if line.box.cy < TOP]
    parts = [part for line in above for part in line.short_parts]
    labels = {label.casefold() for line in above[: min([HEADER_LINES, *prose])] for label in _HEADER.findall(line.text)}
    first = next((line for line in lines[:EDGE_LINES] if len(line.words) >= PROSE_WORDS), None)
    return {
        "salutation": any(_SALUTATION.match(line.text) for line in lines[: body + 1]),
        "message header": min(len(labels) / TELLING_LINES, 1),
        "names its kind": any(_KIND.search(part) for line in top for part in line.short_parts),
        "dated": any(map(_DATE.search, parts)),
        "letterhead": min(sum(bool(_ADDRESS.search(line.text)) for line in above) / TELLING_LINES, 1),
        "large type": _large_type(top, lines),
        "body starts low": bool(prose) and np.interp(lines[body].box.y0, LOW_START, (0, 1)),
        "starts with prose": bool(prose) and body <= 1,
        "starts mid-sentence": bool(first and first.is_prose and re.match(r"[a-z]{2}", first.text)),
        "says it continues": any(_CONTINUED.search(line.text) for line in lines[:EDGE_LINES]),
        "says it is attached": any(
            _IS_ATTACHED.match(part) for line in top[:HEADING_LINES] for part in line.short_parts
        ),
    }


def _large_type(top: Sequence[TextLine], lines: Sequence[TextLine]) -> float:
    def sizes(among: Sequence[TextLine]) -> list[float]:
        words = (word for line in among for word in line.words if word.box.width > 0)
        return [_pitch(word) for word in words if len(word.text) > SHORT_WORD and word.confidence > LEGIBLE]

    if not (at_top := sizes(top)):
        return 0
    return float(np.clip(np.log2(max(at_top) / np.median(sizes(lines))) - SLIGHTLY_LARGER, 0, 1))


def _pitch(word: Word) -> float:
    return word.box.width / len(word.text)


def _closing(lines: Sequence[TextLine], prose: Sequence[int]) -> dict[str, float]:
    lower = [line for line in lines[len(lines) // 3 :] if not line.is_prose]
    # A footer of one line is not the end of the body.
    last = next((at for at in reversed(prose) if at - 1 in prose), None)
    after_body = [line for line in lines[prose[-1] if prose else 0 :] if line.box.cy > TOP]
    ending = lines[last : last + 2] if last is not None else []
    bottom = ending[0].box.y1 if ending else 0
    return {
        "signed": any(_VALEDICTION.search(part) for line in lower for part in line.short_parts),
        "copied to": any(_COPIED.match(part) for line in after_body for part in line.short_parts),
        "encloses": any(_ENCLOSES.search(line.text) for line in lines),
        "to be continued": any(_CONTINUED.search(line.text) for line in lines[-EDGE_LINES:]),
        "body runs to the foot": np.interp(bottom, FULL_PAGE, (0, 1)),
        "ends mid-sentence": bottom > FULL_PAGE[0] and not any(_SENTENCE_END.search(line.text) for line in ending),
    }


def _from_layout(reading: Reading, layout: Layout) -> dict[str, float]:
    height = reading.frame.upright.height
    pictures = [region.box for region in layout.regions if region.kind in ("photo", "drawing")]
    return {
        "logo": any(box.y1 < TOP * height for box in (*pictures, *reading.pictures)),
        "table at the top": any(table.box.y0 < TABLE_TOP * height for table in layout.tables),
        "table at the foot": any(table.box.y1 > TABLE_FOOT * height for table in layout.tables),
    }


def title(reading: Reading, bands: Sequence[Band]) -> str:
    """The largest short text near the top of the page."""
    best = (0.0, "")
    foot = TOP * reading.frame.upright.height
    for fragment in (fragment for band in bands if band.box.cy < foot for fragment in band.fragments):
        words = [reading.words[index] for index in fragment.words]
        text = " ".join(word.text for word in words)
        # A stamp of receipt can be larger than the title, but has a date.
        if len(text) >= SHORTEST_TITLE and len(words) <= 2 * PROSE_WORDS and not re.search(r"\d\d", text):
            size = sum(word.box.width for word in words) / sum(len(word.text) for word in words)
            best = max(best, (size * (CAPITALS_TO_SMALL if text.isupper() else 1), text))
    return best[1]


def typography(reading: Reading, lines: Sequence[TextLine]) -> Typography:
    """The measures of the page's running text, or of all its text where it has little of that."""
    prose = [line for line in lines if line.is_prose]
    body = prose if len(prose) >= 2 else lines
    words = [word for line in body for word in line.words if len(word.text) > SHORT_WORD and not word.redacted]
    if len(body) < 2 or not words:
        return Typography()
    page = reading.frame.upright
    widths = np.array([_pitch(word) for word in words]) / page.width
    return Typography(
        pitch=round(float(np.median(widths)), 5),
        leading=round(float(np.quantile(np.diff([line.box.cy for line in body]), 0.3)), 5),
        left=round(float(np.quantile([line.box.x0 for line in body], 0.25)), 5),
        specks=round(float(np.log1p(len(reading.unread))), 5),
        prose=len(prose) >= 2,
    )
