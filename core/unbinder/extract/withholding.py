"""Reading what a page says is withheld: slip sheets, release stamps, and codes that have no box."""

import re
from dataclasses import replace

from unbinder.reading.redactions.codes import exemption_code, is_unmistakable
from unbinder.reading.redactions.margins import find_margin_codes
from unbinder.records.layout import Layout
from unbinder.records.reading import Reading
from unbinder.records.withholding import Withholding

MOST_WORDS_ON_A_SLIP = 150
"""A cover letter also says how many pages were withheld, but stands for none of them."""
MOST_PAGES = 1_000_000
LONGEST_CITATION = 40
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")

_NUMBER = r"\d{1,3}(?:,\d{3})(?![\d,])|\d{1,9}(?!\d)"
_PAGE = rf"(?:[a-z]{{2,12}}[-_ ]?(?=0))?(?:{_NUMBER})"
_TO = r" ?(?:through|thru|to|t/m|[-–—]) ?(?:page )?"
_RANGE = rf"{_PAGE}(?:{_TO}{_PAGE})?"
_PAGES = r"page(?:s|\(s\))?"
_WITHHELD = (
    r"(?: of (?:this|the) \w+| inclusive)?(?: (?:is|are|was|were|ha(?:s|ve) been|being))*"
    r"(?: (?:fully|entirely|wholly))?:? (?:withheld|denied|deleted|removed|redacted|exempt(?:ed)?)\b(?! in part)"
)
_RANGES = rf"{_RANGE}(?:(?:, and|,| and) {_RANGE}){{0,40}}"
_LISTED = re.compile(rf"\b(?:{_PAGES}|pp\.|bates(?: numbers?| nos?\.)?) ({_RANGES}){_WITHHELD}")
_TOTAL = rf"(?:(?:withheld|deleted|denied) {_PAGES}|{_PAGES} (?:withheld|deleted)(?: in full)?) ?[:=] ?"
_COUNTED = (
    re.compile(rf"\b({_NUMBER}|{'|'.join(NUMBER_WORDS)})\)? (?:\w+ )?{_PAGES}{_WITHHELD}"),
    re.compile(rf"\b{_TOTAL}({_NUMBER})\b(?!{_TO}\d)"),
)
_ENDS_A_RANGE = re.compile(r"\d ?(?:[-–—]|of|through|to) ?$")
_THIS_PAGE = re.compile(rf"\b(?:this page{_WITHHELD}|page (?:withheld|denied)\b(?! in part))")
_IN_PART = re.compile(
    r"\b(?:(?:released?|withheld|denied|redacted) in part|partial(?:ly)? (?:released?|withheld|redacted)"
    r"|portions? (?:withheld|redacted))\b|\[redacted\]"
)
_FEDERAL = re.compile(r"\(b\) ?\(\d\)(?: ?\([a-f]\))?|\bb7[a-f]\b", re.IGNORECASE)


def find_withholding(reading: Reading, layout: Layout) -> Withholding:
    """How many boxes the page has, and what its words say is withheld."""
    boxes = Withholding(redactions=len(reading.redactions), doubtful=len(reading.doubtful))
    printed = _printed(reading, layout)
    if pages := slip_sheet_pages(reading, layout):
        codes = dict.fromkeys(map(exemption_code, _FEDERAL.findall(printed)))
        return replace(boxes, pages_withheld=pages, slip_codes=", ".join(codes))
    said = _IN_PART.search(printed.lower())
    loose_code = "" if reading.redactions else _loose_code(reading, layout)
    return replace(boxes, says=said[0] if said else "", loose_code=loose_code)


def slip_sheet_pages(reading: Reading, layout: Layout) -> int:
    """How many withheld pages this one stands for, or 0."""
    is_short = sum(len(region.words) for region in layout.regions) <= MOST_WORDS_ON_A_SLIP
    return pages_withheld(_printed(reading, layout)) if is_short else 0


def _printed(reading: Reading, layout: Layout) -> str:
    shown = (reading.words[index] for region in layout.regions for index in region.words)
    return " ".join(word.text for word in shown if not word.redacted)


def pages_withheld(text: str) -> int:
    """How many pages the words of a slip sheet account for, or 0."""
    text = " ".join(text.lower().split())
    counted = next(filter(None, (pattern.search(text) for pattern in _COUNTED)), None)
    # In "14 of 31 pages withheld" and "14 - 31 pages withheld", the number before "pages" is not the count.
    if counted and not _ENDS_A_RANGE.search(text[: counted.start(1)]):
        return NUMBER_WORDS.index(counted[1]) + 1 if counted[1] in NUMBER_WORDS else _number(counted[1])
    spans = {span for listed in _LISTED.findall(_without_totals(text)) for span in re.findall(_RANGE, listed)}
    if not spans:
        return 1 if _THIS_PAGE.search(text) else 0
    total = sum(map(_length, spans))
    return total if total < MOST_PAGES else 0


def _without_totals(text: str) -> str:
    return re.sub(r"(?<=\d) of \d+", "", text)


def _length(span: str) -> int:
    """How many pages a number or a range of numbers names."""
    first, *last = (digits.replace(",", "") for digits in re.findall(_NUMBER, span))
    # "Pages 114-31" leaves out the digits that stay the same.
    end = first[: max(0, len(first) - len(last[-1]))] + last[-1] if last else first
    return max(0, int(end) - int(first) + 1)


def _number(digits: str) -> int:
    number = int(digits.replace(",", ""))
    return number if number < MOST_PAGES else 0


def _loose_code(reading: Reading, layout: Layout) -> str:
    """The first exemption code that has a line to itself, or stands in the margin."""
    alone = (
        exemption_code(line.text) for line in layout.lines if len(line.text) < LONGEST_CITATION and "(" in line.text
    )
    in_margin = (code for each in find_margin_codes(reading) for code in each.codes)
    return next(filter(is_unmistakable, alone), "") or next(in_margin, "")
