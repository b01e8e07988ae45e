"""Whether a mention in English prose is affirmed, denied or left in doubt."""

import re

from unbinder.records.fields import Truth

CONTEXT = 200
"""Characters on each side of a mention."""

_ARTICLE = r"(?:an?|the|one|two|three|four|five|several|some|his|her|their|there|he|she|they|we|I|\d+)"
_CLAUSE_END = re.compile(
    rf"[.!?;](?:[\"'”’)]*\s|$)|\b(?:but|however|although|though|except|besides|(?:other|rather) than|apart from|while"
    rf"|because|until|when|whereas)\b|(?:,|\band) (?={_ARTICLE}\b|$)",
    re.IGNORECASE,
)
_NOTICED = r"(?:see|saw|seen|observed?|find|found|locate[d]?|encounter(?:ed)?|noticed?|hear[d]?|have|had|involved?)"
_LISTED = r"(?:[\w-]+(?: [\w-]+)?(?:, (?:n?or |and )?| n?or |/))*"
_QUALITY = r"(?:(?:any|other|known|young|small|minor|more|additional|visible|(?:signs?|evidence|indications?) of) )*"
_DENIED_BEFORE = re.compile(
    rf"(?:\b(?:no|zero|without|neither|nor|none of(?: the)?|absence of|free of)"
    rf"|(?:\bnot|n['’]t|\bnever) (?:{_NOTICED} )?(?:an?|any)|(?:\bnot|n['’]t|\bnever) {_NOTICED}) "
    rf"{_QUALITY}{_LISTED}{_QUALITY}$",
    re.IGNORECASE,
)
_THERE = r"(?:present|there|(?:at )?home|inside|seen|found|observed|located|involved|(?:on|at) (?:the )?scene|in the)"
_DENIED_AFTER = re.compile(
    rf"\w* (?:(?:was|were|is|are)(?: not|n['’]t| never| no longer)|not) {_THERE}\b"
    r"|\w* (?:was|were|is|are) (?:absent|away)"
    rf"|\w*(?: {_THERE})?\s?[:?-]\s?(?:none|no|nil|0)\b",
    re.IGNORECASE,
)
_DOUBT_BEFORE = re.compile(
    r"\b(?:no|not|never|nobody|none|cannot|without|den(?:y|ied|ies)|if|whether|possibl[ey]|might|could|unknown|unclear"
    r"|unable|asked|(?:check|search|look)(?:ed|ing)?\b.*\bfor)\b|n['’]t\b|(?-i:\bmay\b)",
    re.IGNORECASE,
)
_DOUBT_AFTER = re.compile(
    r"\w* (?:may|might|could|(?:was|were) (?:possibly|thought|believed|suspected))\b|[^.!]*\?", re.I
)


def stance(text: str, start: int, end: int) -> Truth:
    """`unknown` where a negation or a hedge is near but may bear on something else."""
    before, after = _CLAUSE_END.split(text[max(0, start - CONTEXT) : start])[-1], text[end : end + CONTEXT]
    if _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after):
        return "false"
    return "unknown" if _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(after) else "true"
