"""Settling a page's redactions once its words are known."""

from collections.abc import Sequence
from dataclasses import replace

from unbinder.geometry import Box, enclose
from unbinder.reading.digital.covers import WordGrid
from unbinder.reading.redactions.codes import exemption_code, is_unmistakable
from unbinder.reading.redactions.corrections import corrected, is_removed
from unbinder.reading.redactions.detector import DOUBTFUL, POSSIBLE, SURE
from unbinder.reading.redactions.margins import MarginCode, find_margin_codes, tied
from unbinder.reading.withheld import with_tokens
from unbinder.records.labels import RedactionLabel
from unbinder.records.reading import CoveredText, Reading, Redaction

RULE_GAP = 12
"""In the rule's own thickness."""
OWN_LINE, ROOMY = 1.5, 1.4
CITED_ODDS = 30
"""How much likelier a code is to stand in or beside a redaction than any other box."""


def settled(reading: Reading, labels: Sequence[RedactionLabel] = ()) -> Reading:
    """The reading with codes tied to boxes, labels applied, and a token for each redaction.

    Its `doubtful` may hold any candidates. Those that stay there count as unread, so that none passes for a blank.
    """
    if reading.status == "failed" or not (reading.redactions or reading.doubtful or labels):
        return reading
    boxes = [redaction.box for redaction in reading.redactions]
    reading = replace(reading, words=tuple(w for w in reading.words if not (w.redacted and w.box in boxes)))
    reading = replace(reading, doubtful=tuple(r for r in reading.doubtful if not is_removed(r, reading.frame, labels)))
    cited = find_margin_codes(reading)
    reading = corrected(_with_cited(reading, cited), labels)
    redactions, codes = tied(reading.redactions, [code for code in cited if set(code.words) <= set(reading.words)])
    doubtful = _likeliest(reading.doubtful, redactions)
    traces = (CoveredText(*r.box, "under_redaction") for r in redactions if r.style == "obscured")
    reading = replace(
        reading,
        status="ok" if redactions or doubtful else reading.status,
        words=tuple(word for word in reading.words if word not in codes) if codes else reading.words,
        redactions=tuple(redactions),
        doubtful=doubtful,
        rules=_bridged(_outside(reading.rules, redactions), redactions),
        curves=_outside(reading.curves, redactions),
        unread=tuple(dict.fromkeys((*reading.unread, *(each.box for each in doubtful)))),
        covered=tuple(dict.fromkeys((*reading.covered, *traces))),
    )
    return with_tokens(reading)


def _with_cited(reading: Reading, cited: Sequence[MarginCode]) -> Reading:
    """A candidate is a redaction if its words are an exemption code, or one in the margin has no other box."""
    words, sure = WordGrid(reading.words), list(reading.redactions)
    unclaimed = [code for code in cited if all(code.distance(redaction) for redaction in sure)]
    for candidate in sorted(reading.doubtful, key=lambda each: -each.confidence):
        held = words.within(candidate.box)
        code = exemption_code(" ".join(word.text for word in held)) if 0 < len(held) <= 6 else ""
        beside = [each for each in unclaimed if not each.distance(candidate)] if not held else []
        # Bold print is a candidate too, but leaves no room around itself.
        holds_code = is_unmistakable(code) and candidate.box.area > ROOMY * sum(word.box.area for word in held)
        if (holds_code or (beside and candidate.confidence >= POSSIBLE)) and not _overlaps(candidate, sure):
            odds = CITED_ODDS * candidate.confidence
            confidence = max(SURE, round(odds / (odds + 1 - candidate.confidence), 2))
            sure.append(replace(candidate, code=code, confidence=confidence))
            unclaimed = [each for each in unclaimed if each not in beside]
    return replace(reading, redactions=tuple(sorted(sure, key=lambda each: (each.box.y0, each.box.x0))))


def _likeliest(candidates: Sequence[Redaction], sure: Sequence[Redaction]) -> tuple[Redaction, ...]:
    kept: list[Redaction] = []
    for candidate in sorted(candidates, key=lambda each: -each.confidence):
        if candidate.confidence >= DOUBTFUL and not _overlaps(candidate, [*sure, *kept]):
            kept.append(candidate)
    return tuple(sorted(kept, key=lambda each: (each.box.y0, each.box.x0)))


def _outside(drawn: tuple[Box, ...], redactions: Sequence[Redaction]) -> tuple[Box, ...]:
    """Without the redactions' own outlines and hatching, which would pass for a table's rules or a drawing."""
    for around in (redaction.box.padded(OWN_LINE) for redaction in redactions):
        drawn = tuple(box for box in drawn if not (around.holds_centre(box) and box.share_inside(around) > 0.9))
    return drawn


def _bridged(rules: tuple[Box, ...], redactions: Sequence[Redaction]) -> tuple[Box, ...]:
    """A rule that meets a box on both sides goes on under it, so a box down a column leaves its rows apart."""
    bridges = []
    for box in (redaction.box for redaction in redactions):
        level = [rule for rule in rules if box.y0 < rule.cy < box.y1 and rule.width > rule.height]
        reach = RULE_GAP * max((rule.height for rule in level), default=0)
        for left in (rule for rule in level if rule.x0 < box.x0 and abs(box.x0 - rule.x1) < reach):
            right = (r for r in level if abs(r.x0 - box.x1) < reach and abs(r.cy - left.cy) < reach / 3)
            bridges += [enclose((left, each)) for each in right]
    return (*(rule for rule in rules if not any(rule.share_inside(b) == 1 for b in bridges)), *dict.fromkeys(bridges))


def _overlaps(candidate: Redaction, others: Sequence[Redaction]) -> bool:
    return any(2 * candidate.box.shared_area(o.box) > min(candidate.box.area, o.box.area) for o in others)
