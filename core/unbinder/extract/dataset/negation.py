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
_QUALITY = r"(?:(?:any|known|visible|(?:signs?|evidence|indications?) of) )*"
_DENIED_BEFORE = re.compile(
    rf"(?:\b(?:no|zero|without|neither|nor|absence of|free of)"
    rf"|(?:\bnot|n['’]t|\bnever) (?:{_NOTICED} )?(?:an?|any)|(?:\bnot|n['’]t|\bnever) {_NOTICED}) "
    rf"{_QUALITY}{_LISTED}{_QUALITY}$",
    re.IGNORECASE,
)
_BE = r"(?:was|were|is|are)"
_SCENE = r"(?:(?:in|inside|on|at) (?:the )?(?:scene|house|home|residence|premises|address|property|building))"
_THERE = rf"(?:present|there|home|inside|involved|{_SCENE})"
_FOUND = r"(?:seen|found|observed|located|noted|reported|recovered|used|sustained)"
_AND_NO_MORE = rf"(?: {_SCENE})?(?: at (?:the|that|any) time)?(?:[\"'”’)]*(?:[.!;]|$)|,? (?:and|so) {_ARTICLE}\b)"
_OTHERS = r"(?:(?:,| n?or|, n?or) (?:\w+ )??\w+(?<!ed)){0,8}"
_PLAIN_REST = re.compile(rf"\w*{_OTHERS}(?:(?: {_BE})? (?:{_THERE}|{_FOUND}))?{_AND_NO_MORE}", re.IGNORECASE)
_NOT = rf"(?:{_BE}(?: not|n['’]t| never)|not)"
_DENIED_AFTER = re.compile(
    rf"\w* (?:{_NOT} {_THERE}|{_BE} (?:absent|away)){_AND_NO_MORE}"
    rf"|\w*(?: {_THERE})?\s?[:?-]\s?(?:none|no|nil|0)\b(?-i:(?! [a-z]))",
    re.IGNORECASE,
)
_FOR_A_TIME = re.compile(r"\b(?:until|till|at first|initially|except|besides|other than|apart from)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?;][\"'”’)]*\s")
_DOUBT_BEFORE = re.compile(
    r"\b(?:no|not|never|nobody|none|cannot|without|den(?:y|ied|ies)|if|whether|possibl[ey]|might|could|unknown|unclear"
    r"|unable|asked|(?:check|search|look)(?:ed|ing)?\b.*\bfor)\b|n['’]t\b|(?-i:\bmay\b)",
    re.IGNORECASE,
)
_DOUBT_AFTER = re.compile(
    r"\w* (?:may|might|could|(?:was|were) (?:possibly|thought|believed|suspected))\b|[^.!]*\?"
    rf"|\w* (?:(?:{_NOT}|{_BE} no longer) (?:{_THERE}|{_FOUND}|in|on|at)|{_BE} (?:absent|away))\b"
    rf"|\w*(?: {_THERE})?\s?[:-]\s?(?:none|no|nil|0|unknown)\b",
    re.IGNORECASE,
)


def stance(text: str, start: int, end: int) -> Truth:
    """Whether the mention at `text[start:end]` is affirmed (`true`), denied (`false`) or in doubt (`unknown`).

    Only a plain denial is `false`: one that says the thing was not there, and limits that in no way. "No children were
    hurt" and "the child was not found until noon" deny something else.
    """
    context, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    before = _CLAUSE_END.split(context)[-1]
    denial = _DENIED_BEFORE.search(before)
    if _PLAIN_REST.match(after) if denial else _DENIED_AFTER.match(after):
        hedged = _DOUBT_BEFORE.search(before[: denial.start()] if denial else before)
        return "unknown" if hedged or _FOR_A_TIME.search(_SENTENCE_END.split(context)[-1]) else "false"
    return "unknown" if denial or _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(after) else "true"
