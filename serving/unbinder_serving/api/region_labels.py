"""Labelling parts of a page, and linking keys to their values. Boxes are on the page as a viewer shows it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, get_args

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.payload import key_of
from unbinder.records.documents import PageId
from unbinder.records.labels import OTHER, Label, LinkLabel, RegionLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder_serving.api.labelling import REVIEW_ORIGIN, names_in_use

if TYPE_CHECKING:
    from unbinder.labelling.sampling import LineSuggestion

RegionFault = Literal["misfits", "unfinished"]
"""A page has labels that fit no words, or has words with no label."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RegionEdit:
    """Changes to one page. A region is known by its boxes, and a new label for the same boxes replaces the old."""

    regions: Sequence[RegionLabel] = ()
    links: Sequence[LinkLabel] = ()
    remove_regions: Sequence[Sequence[Box]] = ()
    remove_links: Sequence[LinkLabel] = ()
    suggested: Mapping[RegionLabel, str] = field(default_factory=dict)
    """The label that the person was offered for some of `regions`."""


def suggest_regions(ws: Workspace, page: PageId) -> tuple[list["LineSuggestion"], list[LinkLabel]]:
    """The page's lines, each with the label to offer for it, and the links to offer."""
    from unbinder.labelling.sampling.suggesting import line_suggestions, suggested_links

    in_use = names_in_use(ws, "label")
    # Every table gives its lines roles. They are worth suggesting only to people who use them as labels.
    lines = [
        replace(line, label="") if line.source == "layex" and line.label not in in_use else line
        for line in line_suggestions(ws, page)
    ]
    return lines, suggested_links(ws, page, lines)


def edit_regions(ws: Workspace, page: PageId, edit: RegionEdit, who: str) -> Change:
    """Add and remove a page's regions and links, as one change. A region that goes takes its links with it."""
    from unbinder.predict.regions.anchoring import misfits

    if not (parsed := ws.parsed(page)):
        raise UnbinderError(f"page {page.number} has not been read yet")
    spelt = Spellings([OTHER, *names_in_use(ws, "label")])
    existing = {_outline(region.boxes): region for region in ws.labels.regions(*page)}
    added: list[RegionLabel] = []
    suggested: dict[Label, Label] = {}
    for region in edit.regions:
        earlier = existing.get(_outline(region.boxes))
        added.append(replace(region, label=spelt(region.label), number=earlier.number if earlier else ""))
        if offered := edit.suggested.get(region):
            suggested[added[-1]] = replace(region, label=offered)

    removed = {_outline(boxes) for boxes in edit.remove_regions}
    replaced = removed | {_outline(region.boxes) for region in added}
    unchanged = [region for outline, region in existing.items() if outline not in replaced]
    if added and set(added) <= set(misfits(parsed, [*unchanged, *added])):
        raise UnbinderError("that box holds no words that are free to label; draw it around some, or more tightly")

    withdrawn: list[Label] = [existing[outline] for outline in removed if outline in existing]
    withdrawn += [link for link in ws.labels.links(*page) if removed & {_outline(link.key), _outline(link.value)}]
    return ws.labels.add([*added, *edit.links], who, REVIEW_ORIGIN, suggested, [*withdrawn, *edit.remove_links])


class RegionFaults:
    """Finds the pages whose region labels need another look. A page is examined again only once it has changed."""

    def __init__(self) -> None:
        self._cache: dict[PageId, tuple[str, set[RegionFault]]] = {}

    def pages(self, ws: Workspace) -> dict[RegionFault, list[PageId]]:
        """The pages with each fault, in order."""
        from unbinder.pipeline.stages import READ

        found: dict[RegionFault, list[PageId]] = {fault: [] for fault in get_args(RegionFault)}
        for page in sorted(ws.labels.labelled_pages(RegionLabel)):
            key = key_of(ws.labels.regions(*page), ws.results.key(READ, page))
            cached_key, faults = self._cache.get(page, ("", set()))
            if cached_key != key:
                faults = _faults(ws, page)
                self._cache[page] = (key, faults)
            for fault in faults:
                found[fault].append(page)
        return found


def _faults(ws: Workspace, page: PageId) -> set[RegionFault]:
    from unbinder.predict.regions.anchoring import fully_labelled, misfits

    parsed, regions = ws.parsed(page), ws.labels.regions(*page)
    faults: set[RegionFault] = set()
    if parsed and regions and parsed.reading.status != "failed":
        if misfits(parsed, regions):
            faults.add("misfits")
        if not fully_labelled(parsed, regions):
            faults.add("unfinished")
    return faults


def _outline(boxes: Iterable[Box]) -> frozenset[Box]:
    return frozenset(box.rounded() for box in boxes)
