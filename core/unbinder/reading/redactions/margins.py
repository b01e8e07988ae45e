"""Exemption codes printed in the margin, and the boxes that they belong to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.codes import exemption_code
from unbinder.records.reading import Reading, Redaction, Word

MARGIN_SHARE = 0.25
WORD_GAP, STACK_GAP, COLUMN_GAP, REACH = 1.0, 0.9, 2.0, 3.0
"""In the height of a code: between the words of a phrase, the codes of a stack, a column's entries, and to a box."""
_QUALIFIER = re.compile(r"[A-Z/-]{2,12}")
"""As in "B3 CIA PERS/ORG", which names the statute that the exemption rests on."""
_MISREAD = {"BS": "B5", "B§": "B5", "BG": "B6", "Bé": "B6", "bS": "b5", "bé": "b6"}


@dataclass(frozen=True, slots=True)
class MarginCode:
    """One code, or several that are stacked and cited together."""

    codes: tuple[str, ...]
    box: Box
    words: tuple[Word, ...]

    def distance(self, redaction: Redaction) -> float:
        """From the box's rows, in the height of a code; 0 when they are level."""
        return max(0.0, -self.box.y_overlap(redaction.box)) / max(self.words[0].box.height, 1e-6)


def find_margin_codes(reading: Reading) -> list[MarginCode]:
    """The codes that stand alone at either end of a line. Entries under a heading are a table's values instead."""
    page, words = reading.frame.upright, [word for word in reading.words if not word.redacted]
    outer = (word for word in words if abs(word.box.cx - page.cx) > (0.5 - MARGIN_SHARE) * page.width)
    phrases = (_phrase_from(word, words, page) for word in outer if _code(word.text))
    stacks: list[MarginCode] = []
    for phrase in sorted(filter(None, phrases), key=lambda phrase: phrase.box.y0):
        height, cited = phrase.words[0].box.height, {word for stack in stacks for word in stack.words}
        above = Box(phrase.box.x0, phrase.box.y0 - COLUMN_GAP * height, phrase.box.x1, phrase.box.y0)
        others = (word for word in words if word not in cited and word not in phrase.words)
        if any(len(word.text) > 1 and word.box.shared_area(above) for word in others):
            continue
        reached = (at for at, s in enumerate(stacks) if s.box.padded(0, STACK_GAP * height).shared_area(phrase.box))
        if (at := next(reached, None)) is None:
            stacks.append(phrase)
        else:
            box = enclose((stacks[at].box, phrase.box))
            stacks[at] = MarginCode(stacks[at].codes + phrase.codes, box, stacks[at].words + phrase.words)
    return stacks


def tied(redactions: Sequence[Redaction], cited: Sequence[MarginCode]) -> tuple[list[Redaction], set[Word]]:
    """The redactions with their margin codes, and the words of the codes that found a box.

    Agencies cite a code once for all the boxes around it, so a box with none beside it takes the nearest.
    """
    if not (redactions and cited):
        return list(redactions), set()
    own: list[list[MarginCode]] = [[] for _ in redactions]
    for code in cited:
        distances = [code.distance(redaction) for redaction in redactions]
        nearest = min(distances)
        for at in (at for at, distance in enumerate(distances) if distance == nearest <= REACH):
            own[at].append(code)
    coded, used = [], {code for codes in own for code in codes}
    for redaction, codes in zip(redactions, own, strict=True):
        if redaction.code_source == "person" or (redaction.code and not codes):
            coded.append(redaction)
            continue
        beside = codes or [min(cited, key=lambda code: code.distance(redaction))]
        text = _joined([*redaction.code.split(", "), *(each for code in beside for each in code.codes)])
        coded.append(replace(redaction, code=text, code_source="margin" if codes else "nearest margin code"))
    return coded, {word for code in used for word in code.words}


def _phrase_from(first: Word, words: Sequence[Word], page: Box) -> MarginCode | None:
    """The phrase that starts with this word, if it is a citation with nothing between it and the page's edge."""
    gap = WORD_GAP * first.box.height
    line = sorted((word for word in words if first.box.y0 < word.box.cy < first.box.y1), key=lambda word: word.box.x0)
    line = [word for word in line if word is first or any(map(str.isalnum, word.text))]
    if first not in line:
        return None
    start = end = line.index(first)
    while end + 1 < len(line) and line[end + 1].box.x0 - line[end].box.x1 < gap:
        end += 1
    own = line[start : end + 1]
    is_outermost = end == len(line) - 1 if first.box.cx > page.cx else start == 0
    if not is_outermost or (start and first.box.x0 - line[start - 1].box.x1 < gap):
        return None
    code = _code(" ".join(word.text for word in own))
    if not code and first.box.cx > page.cx and all(_QUALIFIER.fullmatch(word.text) for word in own[1:]):
        code = " ".join([_code(first.text), *(word.text for word in own[1:])])
    return MarginCode((code,), enclose(word.box for word in own), tuple(own)) if code else None


def _code(text: str) -> str:
    return exemption_code(_MISREAD.get(text, text)) if text in _MISREAD or any(map(str.isdigit, text)) else ""


def _joined(codes: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, codes)))
