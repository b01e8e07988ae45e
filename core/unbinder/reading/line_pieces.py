"""Joining the pieces of a ruled line."""

from collections.abc import Iterable

from unbinder.geometry import Box, enclose

SAME_LINE = 0.8
"""In points: how far apart the drawn pieces of one line may lie."""


def merge_rules(pieces: Iterable[Box], offset: float, gap: float) -> list[Box]:
    """Join pieces that lie on one line, to within `offset`, and end within `gap` of each other."""
    pieces = list(pieces)
    horizontal = _merge_horizontal([piece for piece in pieces if piece.is_wide], offset, gap)
    vertical = _merge_horizontal([piece.transposed() for piece in pieces if not piece.is_wide], offset, gap)
    return horizontal + [rule.transposed() for rule in vertical]


def _merge_horizontal(pieces: list[Box], offset: float, gap: float) -> list[Box]:
    rules: list[Box] = []
    # Each row of height `offset` remembers the rule that last reached it, and where that rule's end lies.
    ends: dict[int, tuple[int, float]] = {}
    for piece in sorted(pieces):
        y = piece.cy
        row = round(y / offset)
        for index, end in filter(None, map(ends.get, (row, row - 1, row + 1))):
            if abs(end - y) <= offset and piece.x0 <= rules[index].x1 + gap:
                rules[index] = enclose((rules[index], piece))
                break
        else:
            index = len(rules)
            rules.append(piece)
        ends[row] = (index, y)
    return sorted(rules, key=lambda rule: (rule.y0, rule.x0))
