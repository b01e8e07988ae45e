"""Exemption codes printed in the margin, and the boxes that they belong to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.codes import exemption_code, is_key, is_unmistakable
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

    @property
    def height(self) -> float:
        """Of one code."""
        return self.words[0].box.height

    def distance(self, redaction: Redaction) -> float:
        """How far it is from the box's rows, in the height of a code; 0 when they are level."""
        return max(0.0, -self.box.y_overlap(redaction.box)) / max(self.height, 1e-6)


def find_margin_codes(reading: Reading) -> list[MarginCode]:
    """The codes that stand alone at either end of a line. Entries under a heading are a table's values instead."""
    page = reading.frame.upright
    centre, body_reach = page.cx, (0.5 - MARGIN_SHARE) * page.width
    words = [word for word in reading.words if not word.redacted]
    outer = (word for word in words if abs(word.box.cx - centre) > body_reach)
    phrases = (_phrase_from(word, words, page) for word in outer if _code(word.text))
    stacks: list[MarginCode] = []
    for phrase in sorted(filter(None, phrases), key=lambda phrase: phrase.box.y0):
        if _is_under_text(phrase, words, stacks):
            continue
        for at, stack in enumerate(stacks):
            if stack.box.padded(0, STACK_GAP * phrase.height).shared_area(phrase.box):
                box = enclose((stack.box, phrase.box))
                stacks[at] = MarginCode(stack.codes + phrase.codes, box, stack.words + phrase.words)
                break
        else:
            stacks.append(phrase)
    return stacks


def with_margin_codes(
    redactions: Sequence[Redaction], cited: Sequence[MarginCode]
) -> tuple[list[Redaction], set[Word]]:
    """The redactions with their margin codes, and the words of the codes that found a box.

    Agencies cite a code once for all the boxes around it, so a box with none beside it takes the nearest.
    """
    if not (redactions and cited):
        return list(redactions), set()
    beside: list[list[MarginCode]] = [[] for _ in redactions]
    for code in cited:
        distances = [code.distance(redaction) for redaction in redactions]
        nearest = min(distances)
        for codes, distance in zip(beside, distances, strict=True):
            if distance == nearest <= REACH:
                codes.append(code)
    coded = [_with_codes(redaction, codes, cited) for redaction, codes in zip(redactions, beside, strict=True)]
    return coded, {word for code in chain.from_iterable(beside) for word in code.words}


def _with_codes(redaction: Redaction, beside: Sequence[MarginCode], cited: Sequence[MarginCode]) -> Redaction:
    if redaction.code_source == "person" or (redaction.code and not beside):
        return redaction
    stacks = beside or [min(cited, key=lambda code: code.distance(redaction))]
    text = _joined([*redaction.code.split(", "), *(code for stack in stacks for code in stack.codes)])
    return replace(redaction, code=text, code_source="margin" if beside else "nearest margin code")


def _is_under_text(phrase: MarginCode, words: Sequence[Word], stacks: Sequence[MarginCode]) -> bool:
    """Whether a word that is no margin code stands just above the phrase."""
    above = phrase.box._replace(y0=phrase.box.y0 - COLUMN_GAP * phrase.height, y1=phrase.box.y0)
    near = (word for word in words if len(word.text) > 1 and word.box.shared_area(above))
    return any(all(word not in code.words for code in (phrase, *stacks)) for word in near)


def _phrase_from(first: Word, words: Sequence[Word], page: Box) -> MarginCode | None:
    """The phrase that starts with this word, if it is a citation with nothing between it and the page's edge."""
    gap, on_right = WORD_GAP * first.box.height, first.box.cx > page.cx
    line = sorted((word for word in words if first.box.y0 < word.box.cy < first.box.y1), key=lambda word: word.box.x0)
    line = [word for word in line if word is first or any(map(str.isalnum, word.text))]
    if first not in line:
        return None
    start = end = line.index(first)
    while end + 1 < len(line) and line[end + 1].box.x0 - line[end].box.x1 < gap:
        end += 1
    phrase = line[start : end + 1]
    is_outermost = end == len(line) - 1 if on_right else start == 0
    if not is_outermost or (start and first.box.x0 - line[start - 1].box.x1 < gap):
        return None
    code = _code(" ".join(word.text for word in phrase))
    if line[end + 1 :] and is_key(code) and not is_unmistakable(code):
        return None  # a bare number that opens a line numbers a heading or a paragraph
    qualifiers = [word.text for word in phrase[1:]]
    if not code and on_right and all(map(_QUALIFIER.fullmatch, qualifiers)):
        code = " ".join([_code(first.text), *qualifiers])
    return MarginCode((code,), enclose(word.box for word in phrase), tuple(phrase)) if code else None


def _code(text: str) -> str:
    text = _MISREAD.get(text, text)
    return exemption_code(text) if any(map(str.isdigit, text)) else ""


def _joined(codes: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, codes)))
