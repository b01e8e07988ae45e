"""Joining and parting the people of the collection's emails."""

from typing import Annotated

from fastapi import Body

from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.state import Offset, Reply, Shared, Who, Ws, screen_router

PEOPLE_LISTED = 40

Names = Annotated[list[str], Body(min_length=1)]
NewName = Annotated[str, Body()]

router = screen_router()


@router.get("/people")
def people(ws: Ws, labels: Shared, q: str = "", offset: Offset = 0) -> Reply:
    everyone = [(each.name, [(str(one.party), one.count) for one in each.spellings]) for each in api.people(ws)]
    found = [
        {"name": name, "spellings": spellings}
        for name, spellings in everyone
        if any(q.casefold() in text.casefold() for text in (name, *dict(spellings)))
    ]
    listed = found[offset : offset + PEOPLE_LISTED]
    return {"total": len(found), "step": PEOPLE_LISTED, "people": listed, "seen": labels.latest()}


@router.post("/people/join")
def join(ws: Ws, who: Who, names: Names, name: NewName = "") -> Change:
    return api.join_people(ws, names, name, who)


@router.post("/people/part")
def part(ws: Ws, who: Who, spellings: Names, name: NewName = "") -> Change:
    return api.part_person(ws, spellings, name, who)
