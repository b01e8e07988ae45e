"""Numbers as people write them: grouped, with a decimal comma, in brackets, with a currency."""

import re
import unicodedata

POINT, COMMA = 0, 1

_SIGN = "[-+−–]"
_CURRENCY = "[$€£¥]"
NUMBER_SHAPE = re.compile(
    r"(?P<before>[($€£¥+\-−– ]{0,5})(?P<digits>[.,]?\d(?:[\d.,．，'’ ]{0,40}\d)?(?:[eE][-+]?\d{1,3})?)"
    r"(?P<after>[)%$€£¥\-− ]{0,4})"
)
_AFFIXES = re.compile(rf"{_SIGN}?{_CURRENCY}?#|{_CURRENCY}{_SIGN}#|{_SIGN}?#[%$€£¥]|{_CURRENCY}?#[%$€£¥]?[-−]")
"""The signs and units that may stand around a number, which is written `#`."""
_BRACKETS = re.compile(rf"\({_CURRENCY}?#\)|{_CURRENCY}\(#\)|\(#[%$€£¥]\)|\(#\)[%$€£¥]")
_DIGITS = [
    re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}'’ ])\d{{3}}(?:\2\d{{3}})*)(?:[{mark}](\d+))?([eE][-+]?\d+)?")
    for group, mark in ((",", "."), (".", ","))
]
"""By decimal mark."""
_NO_UNITS = str.maketrans("", "", "$€£¥%")


def plain_number(text: str, decimal: int) -> str | None:
    """The number with a decimal point, a leading minus and no grouping. It loses no digit, nor its unit."""
    shape = NUMBER_SHAPE.fullmatch(text if text.isascii() else unicodedata.normalize("NFKC", text))
    digits = shape and _DIGITS[decimal].fullmatch(shape["digits"])
    if not shape or not digits:
        return None
    whole, separator, fraction, exponent = digits.groups("")
    number = whole.replace(separator, "") + (fraction and "." + fraction) + exponent
    if not shape["before"] and not shape["after"]:
        return number
    affixes = f"{shape['before']}#{shape['after']}".replace(" ", "")
    if not _AFFIXES.fullmatch(affixes) and not _BRACKETS.fullmatch(affixes):
        return None
    bare = re.sub(r"[-+−–()]", "", affixes)
    negative = "-" if bare != affixes else ""
    return ("+" if "+" in affixes else negative) + bare.replace("#", number)


def amount(text: str, decimal: int) -> float:
    """The number's size, or NaN if the text is no number under that decimal mark."""
    plain = plain_number(text, decimal)
    return float("nan" if plain is None else plain.translate(_NO_UNITS))
