"""Conversion to and from layoutparser's `Layout`, which needs the `layoutparser` extra only on the way out."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, get_args

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.layout.assignment import Proposal
from unbinder.records.layout import Layout, RegionKind

if TYPE_CHECKING:
    import layoutparser

KINDS: Mapping[str, RegionKind | None] = {kind: kind for kind in get_args(RegionKind)} | {
    "figure": "drawing",
    "textregion": "text",
    "imageregion": "photo",
    "tableregion": "table",
    "mathsregion": "text",
    "separatorregion": None,
    "otherregion": None,
    "photograph": "photo",
    "illustration": "drawing",
    "map": "drawing",
    "comics/cartoon": "drawing",
    "editorial cartoon": "drawing",
    "headline": "title",
    "advertisement": None,
    "equation": "text",
    # These are found while the page is read, and no detector overrides them.
    "redaction": None,
    "checkbox": None,
}
"""The region kinds, and the block types of the PubLayNet, PRImA, Newspaper Navigator, TableBank and MFD models."""


def to_layoutparser(layout: Layout, scale: float = 1.0) -> "layoutparser.Layout":
    """One text block for each region, chained in reading order. `scale` is the pixels to one page unit."""
    try:
        import layoutparser
    except ImportError as error:
        raise UnbinderError("layoutparser is not installed: install unbinder[layoutparser]") from error
    last = len(layout.regions) - 1
    return layoutparser.Layout(
        [
            layoutparser.TextBlock(
                layoutparser.Rectangle(*region.box.scaled(scale)),
                text=region.text,
                id=number,
                type=region.kind,
                next=number + 1 if number < last else None,
            )
            for number, region in enumerate(layout.regions)
        ]
    )


def from_layoutparser(
    blocks: "layoutparser.Layout", scale: float = 1.0, kinds: Mapping[str, RegionKind | None] | None = None
) -> list[Proposal]:
    """A detector's blocks as proposals for `find_layout`, the surest first.

    `scale` is that of the upright image it saw. `kinds` names further block types; those mapped to None are dropped.
    """
    known = {**KINDS, **{str(name).lower(): kind for name, kind in (kinds or {}).items()}}
    proposals = []
    for block in sorted(blocks, key=lambda block: -(getattr(block, "score", None) or 0)):
        given = getattr(block, "type", None)
        name = "text" if given is None else str(given).lower()
        if name not in known:
            raise UnbinderError(f"layoutparser block type {given!r} is not known: map it to a region kind with `kinds`")
        if kind := known[name]:
            proposals.append(Proposal(kind, Box(*map(float, block.coordinates)).scaled(1 / scale)))
    return proposals
