"""The last step of reading a page: with its words known, which candidates are redactions, and under which codes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.codes import exemption_code, is_unmistakable
from unbinder.reading.redactions.corrections import corrected, is_removed
from unbinder.reading.redactions.detector import DOUBTFUL, OVERLAPPING, POSSIBLE, SURE, top_to_bottom
from unbinder.reading.redactions.margins import MarginCode, find_margin_codes, with_margin_codes
from unbinder.reading.withheld import with_tokens
from unbinder.reading.word_index import WordIndex
from unbinder.records.labels import RedactionLabel
from unbinder.records.reading import CoveredText, Reading, Redaction

RULE_GAP = 12
"""Between a box and a rule that runs under it, in the rule's thickness."""
LINE_REACH, WITHIN = 1.5, 0.9
"""How far outside a box its outline may lie, in page units, and the share of a line that must lie that near."""
MOST_WORDS_IN_A_CODE = 6
ROOMY = 1.4
"""A box is at least this many times as large as its code. Bold print is a candidate too, but has no room to spare."""
CITED_ODDS = 30
"""How much likelier a code is to stand in or beside a redaction than any other box."""


def finalise_redactions(reading: Reading, labels: Sequence[RedactionLabel] = ()) -> Reading:
    """The reading with codes tied to boxes, labels applied, and a token for each redaction.

    Its `doubtful` may hold any candidates. Those that stay there count as unread, so that none passes for a blank.
    """
    if reading.status == "failed" or not (reading.redactions or reading.doubtful or labels):
        return reading
    boxes = {redaction.box for redaction in reading.redactions}
    reading = replace(
        reading,
        words=tuple(word for word in reading.words if not (word.redacted and word.box in boxes)),
        doubtful=tuple(each for each in reading.doubtful if not is_removed(each, reading.frame, labels)),
    )
    cited = find_margin_codes(reading)
    reading = corrected(_with_coded_candidates(reading, cited), labels)
    still_shown = [code for code in cited if all(word in reading.words for word in code.words)]
    redactions, code_words = with_margin_codes(reading.redactions, still_shown)
    doubtful = _likeliest(reading.doubtful, redactions)
    traces = (CoveredText(*each.box, "under_redaction") for each in redactions if each.style == "obscured")
    reading = replace(
        reading,
        status="ok" if redactions or doubtful else reading.status,
        words=tuple(word for word in reading.words if word not in code_words) if code_words else reading.words,
        redactions=tuple(redactions),
        doubtful=doubtful,
        rules=_bridged(_outside(reading.rules, redactions), redactions),
        curves=_outside(reading.curves, redactions),
        unread=tuple(dict.fromkeys((*reading.unread, *(each.box for each in doubtful)))),
        covered=tuple(dict.fromkeys((*reading.covered, *traces))),
    )
    return with_tokens(reading)


def _with_coded_candidates(reading: Reading, cited: Sequence[MarginCode]) -> Reading:
    """Promote each candidate whose words are an exemption code, or that is beside a margin code with no other box."""
    words, sure = WordIndex(reading.words), list(reading.redactions)
    unclaimed = [code for code in cited if all(code.distance(redaction) for redaction in sure)]
    for candidate in sorted(reading.doubtful, key=lambda each: -each.confidence):
        held = words.within(candidate.box)
        code = exemption_code(" ".join(word.text for word in held)) if 0 < len(held) <= MOST_WORDS_IN_A_CODE else ""
        beside = [each for each in unclaimed if not each.distance(candidate)] if not held else []
        holds_code = is_unmistakable(code) and candidate.box.area > ROOMY * sum(word.box.area for word in held)
        if (holds_code or (beside and candidate.confidence >= POSSIBLE)) and not _overlaps(candidate, sure):
            odds = CITED_ODDS * candidate.confidence
            confidence = max(SURE, round(odds / (odds + 1 - candidate.confidence), 2))
            sure.append(replace(candidate, code=code, confidence=confidence))
            unclaimed = [each for each in unclaimed if each not in beside]
    return replace(reading, redactions=top_to_bottom(sure))


def _likeliest(candidates: Sequence[Redaction], sure: Sequence[Redaction]) -> tuple[Redaction, ...]:
    """The doubtful candidates that overlap nothing likelier."""
    chosen: list[Redaction] = []
    for candidate in sorted(candidates, key=lambda each: -each.confidence):
        if candidate.confidence >= DOUBTFUL and not _overlaps(candidate, [*sure, *chosen]):
            chosen.append(candidate)
    return top_to_bottom(chosen)


def _outside(lines: tuple[Box, ...], redactions: Sequence[Redaction]) -> tuple[Box, ...]:
    """The lines but for the redactions' outlines and hatching, which would pass for a table's rules or a drawing."""
    for around in (redaction.box.padded(LINE_REACH) for redaction in redactions):
        lines = tuple(box for box in lines if not (around.holds_centre(box) and box.share_inside(around) > WITHIN))
    return lines


def _bridged(rules: tuple[Box, ...], redactions: Sequence[Redaction]) -> tuple[Box, ...]:
    """The rules, joined where they meet a box on both sides, so that a box down a column leaves its rows apart."""
    bridges = []
    for box in (redaction.box for redaction in redactions):
        across = [rule for rule in rules if box.y0 < rule.cy < box.y1 and rule.width > rule.height]
        reach = RULE_GAP * max((rule.height for rule in across), default=0)
        lefts = [rule for rule in across if rule.x0 < box.x0 and abs(box.x0 - rule.x1) < reach]
        rights = [rule for rule in across if abs(rule.x0 - box.x1) < reach]
        bridges += [enclose(pair) for pair in product(lefts, rights) if abs(pair[0].cy - pair[1].cy) < reach / 3]
    apart = (rule for rule in rules if not any(rule.share_inside(bridge) == 1 for bridge in bridges))
    return (*apart, *dict.fromkeys(bridges))


def _overlaps(candidate: Redaction, others: Sequence[Redaction]) -> bool:
    box = candidate.box
    return any(box.shared_area(other.box) > OVERLAPPING * min(box.area, other.box.area) for other in others)
