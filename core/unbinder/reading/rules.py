"""Joining the pieces of a ruled line."""

from collections.abc import Iterable

from unbinder.geometry import Box, enclose


def merge_rules(pieces: Iterable[Box], offset: float, gap: float) -> list[Box]:
    """Join pieces that lie on one line, to within `offset`, and end within `gap` of each other."""
    pieces = list(pieces)
    horizontal = _merge_horizontal([piece for piece in pieces if piece.width >= piece.height], offset, gap)
    vertical = _merge_horizontal([_transposed(piece) for piece in pieces if piece.width < piece.height], offset, gap)
    return horizontal + [_transposed(rule) for rule in vertical]


def _transposed(box: Box) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1)


def _merge_horizontal(pieces: list[Box], offset: float, gap: float) -> list[Box]:
    rules: list[Box] = []
    # Each row of height `offset` remembers the rule that last reached it, and where that rule's end lies.
    ends: dict[int, tuple[int, float]] = {}
    for piece in sorted(pieces):
        row = round(piece.cy / offset)
        nearby = (ends[near] for near in (row, row - 1, row + 1) if near in ends)
        index = next((i for i, y in nearby if abs(y - piece.cy) <= offset and piece.x0 <= rules[i].x1 + gap), None)
        if index is None:
            index = len(rules)
            rules.append(piece)
        rules[index] = enclose((rules[index], piece))
        ends[row] = (index, piece.cy)
    return sorted(rules, key=lambda rule: (rule.y0, rule.x0))
