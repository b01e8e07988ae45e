"""Labelling parts of a page, and linking keys to their values."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from unbinder.geometry import Box
from unbinder.predict.regions.anchoring import misfits
from unbinder.records.documents import PageId
from unbinder.records.labels import LinkLabel, RegionLabel
from unbinder.records.page_view import shown
from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.claims import BATCH, unclaimed
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.screens.queues import QueueQuery
from unbinder_serving.review.state import Name, Page, Reply, State, Who, Ws, screen_router

MOST_BOXES = 2000

router = screen_router()

Outline = Annotated[
    list[tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]], Field(min_length=1, max_length=MOST_BOXES)
]


class Region(BaseModel):
    boxes: Outline
    label: Name
    suggested: str = ""


class Link(BaseModel):
    key: Outline
    value: Outline


class Edit(BaseModel):
    regions: list[Region] = Field(default_factory=list, max_length=MOST_BOXES)
    links: list[Link] = Field(default_factory=list)
    remove_regions: list[Outline] = Field(default_factory=list)
    remove_links: list[Link] = Field(default_factory=list)


class RegionQueueQuery(QueueQuery):
    type: str | None = None
    fault: api.RegionFault | None = None


@router.get("/pages/{fileid}/{number}/regions")
def page_regions(ws: Ws, page: Page) -> Reply:
    parsed, regions = ws.parsed(page), ws.labels.regions(*page)
    unfitting = set(misfits(parsed, regions)) if parsed else set()
    lines, suggested_links = api.suggest_regions(ws, page)
    return {
        "this": describe(ws, page),
        "lines": lines,
        "words": [shown(parsed.reading.frame, word.box) for word in parsed.reading.words] if parsed else [],
        "regions": [{"boxes": each.boxes, "label": each.label, "fits": each not in unfitting} for each in regions],
        "links": ws.labels.links(*page),
        "suggested_links": suggested_links,
        "labels": list(api.names_in_use(ws, "label").items()),
    }


@router.post("/pages/{fileid}/{number}/regions")
def edit_regions(ws: Ws, who: Who, page: Page, edit: Edit) -> Change:
    suggested = {RegionLabel(page, _boxes(each.boxes), each.label): each.suggested for each in edit.regions}
    changes = api.RegionEdit(
        regions=list(suggested),
        links=[_link(page, link) for link in edit.links],
        remove_regions=[_boxes(outline) for outline in edit.remove_regions],
        remove_links=[_link(page, link) for link in edit.remove_links],
        suggested=suggested,
    )
    return api.edit_regions(ws, page, changes, who)


@router.post("/queues/regions")
def next_pages(ws: Ws, state: State, who: Who, query: RegionQueueQuery) -> Reply:
    faulty = api.page_items(state.region_faults.pages(ws)[query.fault]) if query.fault else []

    def choose(skip: list[PageId]) -> list[api.QueueItem]:
        return unclaimed(faulty, skip) if query.fault else api.region_queue(ws, BATCH, page_type=query.type, skip=skip)

    return {"items": state.claims.hand_out("regions", who, query.skip, choose)}


@router.get("/regions/faults")
def count_faults(ws: Ws, state: State) -> Reply:
    return {fault: len(pages) for fault, pages in state.region_faults.pages(ws).items()}


def _boxes(edges: Iterable[Sequence[float]]) -> tuple[Box, ...]:
    return tuple(Box(*box).rounded() for box in edges)


def _link(page: PageId, link: Link) -> LinkLabel:
    return LinkLabel(page, _boxes(link.key), _boxes(link.value))
