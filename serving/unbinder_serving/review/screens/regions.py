"""Labelling parts of a page, and linking keys to their values."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.labelling.renaming import names_in_use
from unbinder.labelling.sampling import draw, line_suggestions
from unbinder.labelling.sampling.suggesting import suggested_links
from unbinder.payload import key_of
from unbinder.pipeline import stages
from unbinder.predict.regions.anchoring import fully_labelled, misfits
from unbinder.records.documents import PageId
from unbinder.records.labels import OTHER, Label, LinkLabel, RegionLabel
from unbinder.records.page_view import shown
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder_serving.review.claims import Item
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.screens.queues import BATCH, Wanted, free
from unbinder_serving.review.state import ORIGIN, Name, Page, Reply, State, Who, Ws, screen_router

MOST_BOXES = 2000

router = screen_router()

Outline = Annotated[
    list[tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]], Field(min_length=1, max_length=MOST_BOXES)
]


class Marked(BaseModel):
    boxes: Outline
    label: Name
    suggested: str = ""


class Linked(BaseModel):
    key: Outline
    value: Outline


class Edit(BaseModel):
    regions: list[Marked] = Field(default_factory=list, max_length=MOST_BOXES)
    links: list[Linked] = Field(default_factory=list)
    remove_regions: list[Outline] = Field(default_factory=list)
    remove_links: list[Linked] = Field(default_factory=list)


class WantedRegions(Wanted):
    type: str | None = None
    amiss: Literal["misfits", "unfinished"] | None = None


@router.get("/pages/{fileid}/{number}/regions")
def page_regions(ws: Ws, page: Page) -> Reply:
    parsed, regions = ws.parsed(page), ws.labels.regions(*page)
    unfitting = set(misfits(parsed, regions)) if parsed else set()
    labels = names_in_use(ws, "label")
    # Every table gives its lines roles. They are worth suggesting only to people who use them as labels.
    lines = [
        replace(line, label="") if line.source == "layex" and line.label not in labels else line
        for line in line_suggestions(ws, page)
    ]
    return {
        "this": describe(ws, page),
        "lines": lines,
        "words": [shown(parsed.reading.frame, word.box) for word in parsed.reading.words] if parsed else [],
        "regions": [{"boxes": each.boxes, "label": each.label, "fits": each not in unfitting} for each in regions],
        "links": ws.labels.links(*page),
        "suggested_links": suggested_links(ws, page, lines),
        "labels": list(labels.items()),
    }


@router.post("/pages/{fileid}/{number}/regions")
def edit_regions(ws: Ws, who: Who, page: Page, edit: Edit) -> Change:
    if not (parsed := ws.parsed(page)):
        raise UnbinderError(f"page {page.number} has not been read yet")
    spelt = Spellings([OTHER, *names_in_use(ws, "label")])
    standing = {_outline(region.boxes): region for region in ws.labels.regions(*page)}
    added, suggested = [], dict[Label, Label]()
    for marked in edit.regions:
        boxes = _boxes(marked.boxes)
        same = standing.get(_outline(boxes))
        added.append(RegionLabel(page, boxes, spelt(marked.label), same.number if same else ""))
        if marked.suggested:
            suggested[added[-1]] = RegionLabel(page, boxes, marked.suggested)
    removed = {_outline(boxes) for boxes in edit.remove_regions}
    replaced = removed | {_outline(region.boxes) for region in added}
    kept = [region for outline, region in standing.items() if outline not in replaced]
    if added and {*misfits(parsed, [*kept, *added])} >= {*added}:
        raise UnbinderError("that box holds no words that are free to label; draw it around some, or more tightly")
    withdrawn: list[Label] = [standing[outline] for outline in removed if outline in standing]
    withdrawn += [link for link in ws.labels.links(*page) if removed & {_outline(link.key), _outline(link.value)}]
    withdrawn += [_link(page, link) for link in edit.remove_links]
    return ws.labels.add([*added, *(_link(page, link) for link in edit.links)], who, ORIGIN, suggested, withdrawn)


@router.post("/queues/regions")
def next_pages(ws: Ws, state: State, who: Who, wanted: WantedRegions) -> Reply:
    amiss = [Item(page, [page]) for page in _pages_amiss(ws, state.fitted)[wanted.amiss]] if wanted.amiss else []

    def choose(skip: list[PageId]) -> list[Item]:
        if wanted.amiss or not ws.pages.any_readable():
            return free(amiss, skip)
        return [Item(p, [p]) for p in draw(ws, count=BATCH, page_type=wanted.type, regions=True, skip=skip).drawn]

    return {"items": state.claims.hand_out("regions", who, wanted.skip, choose)}


@router.get("/regions/amiss")
def count_amiss(ws: Ws, state: State) -> Reply:
    return {fault: len(pages) for fault, pages in _pages_amiss(ws, state.fitted).items()}


def _pages_amiss(ws: Workspace, fitted: dict[PageId, tuple[str, set[str]]]) -> dict[str, list[PageId]]:
    """Those with labels that fit no words, and those part labelled. Each is looked at again only if changed."""
    pages: dict[str, list[PageId]] = {"misfits": [], "unfinished": []}
    for page in sorted(ws.labels.labelled_pages(RegionLabel)):
        key = key_of(ws.labels.regions(*page), ws.results.key(stages.READ, page))
        if page not in fitted or fitted[page][0] != key:
            fitted[page] = (key, _faults(ws, page))
        for fault in fitted[page][1]:
            pages[fault].append(page)
    return pages


def _faults(ws: Workspace, page: PageId) -> set[str]:
    parsed, regions = ws.parsed(page), ws.labels.regions(*page)
    if not (parsed and regions) or parsed.reading.status == "failed":
        return set()
    found = {"misfits": misfits(parsed, regions), "unfinished": not fully_labelled(parsed, regions)}
    return {fault for fault, present in found.items() if present}


def _boxes(edges: Iterable[Sequence[float]]) -> tuple[Box, ...]:
    return tuple(Box(*box).rounded() for box in edges)


def _outline(edges: Iterable[Sequence[float]]) -> frozenset[Box]:
    return frozenset(_boxes(edges))


def _link(page: PageId, link: Linked) -> LinkLabel:
    return LinkLabel(page, _boxes(link.key), _boxes(link.value))
