"""What the wording of a phrase says about its part in a table."""

import re
from functools import lru_cache

_AMOUNT = re.compile(r"[-+−–<>≤≥~*]?\s?[$€£¥]?\s?[-−–]?[.,]?\d[\d\s.,:/%*†±+−–-]*(?:[a-zA-Z€$]{1,2})?(?:\s?\(.*\))?\**")
_BRACKETED_AMOUNT = re.compile(r"[$€£¥]?\s?[(\[][-−$€£¥]?[\d\s.,%]*\d[\d\s.,%]*[)\]]\**")
_NO_VALUE = re.compile(r"[-–—−.…*#†‡]{1,3}|n[./]?a\.?", re.IGNORECASE)
_PERIOD = re.compile(r"(?:19|20)\d\d(?:\s?[-–/]\s?\d{1,4})?\W*(?:\(.*\))?")
_BULLET = re.compile("[•·▪■□●○◦‣►➢❖✓\ue000-\uf8ff]")
_CAPTION = re.compile(
    r"(?:table|tab\.|tableau|tabelle|tabel|tabla|figure|fig\.|chart|exhibit)\s*[A-Z]{0,3}[-.]?\s?[\dIVX]"
    r"|(?:sources?|notes?)\s?[:.]",
    re.IGNORECASE,
)
_MARKER = re.compile(r"[^\w\s\[]{1,3}|[oe]|\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]{1,4})[.)]|\[\d+\]|\(\s?\)")
_LABEL = re.compile(r"[^:]{0,40}[^\d:]:(?:\s|$)")
_LEGIBLE = re.compile(r"[^\W\d_]{3}|^[A-Z]{1,2}$|^x$|\d{2}")
_UNFINISHED = re.compile(r"(?:[,/&(]|\w-|\b(?:and|or|of|for|the|to|in|on|with|by|from|at|per|than))$")


@lru_cache(maxsize=4096)
def is_amount(text: str) -> bool:
    """Whether it is a number, sum, date or time, or the sign that stands for a missing one."""
    return bool(_AMOUNT.fullmatch(text) or _NO_VALUE.fullmatch(text))


@lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    """Whether it is an amount, even in brackets."""
    return is_amount(text) or bool(_BRACKETED_AMOUNT.fullmatch(text))


def is_period(text: str) -> bool:
    """Whether it is a year or a range of years, which heads a column as often as it fills one."""
    return bool(_PERIOD.fullmatch(text))


def is_caption(text: str) -> bool:
    """Whether it starts a caption, or the notes under a table."""
    return bool(_CAPTION.match(text))


def is_marker(text: str) -> bool:
    """Whether it is a bullet, or the number of an item or a footnote."""
    return bool(_MARKER.fullmatch(text))


def is_bullet(text: str) -> bool:
    """Whether it is a bullet. Symbol fonts put theirs in the private use area."""
    return bool(_BULLET.fullmatch(text))


def is_label(text: str) -> bool:
    """Whether it is a form's label, with or without its value."""
    return bool(_LABEL.match(text))


def is_legible(text: str) -> bool:
    """Whether it is a value or a word, which the scraps that OCR makes of a drawing seldom are."""
    return is_value(text) or bool(_LEGIBLE.search(text))


def runs_on(above: str, below: str) -> bool:
    """Whether the wording alone shows that one line carries on the other."""
    return bool(_UNFINISHED.search(above)) or below[:1] == "(" or (below[:1].islower() and not above[:1].islower())
