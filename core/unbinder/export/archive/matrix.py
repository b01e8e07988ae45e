"""What an archive holds. These are users' stored files: a change that an older reader would misread raises VERSION."""

from typing import Annotated, Final, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from unbinder.export.painting.words import BLACK, Colour, PlacedWord
from unbinder.geometry import Box
from unbinder.records.layout import RegionKind, ValueState
from unbinder.records.reading import PageStatus

FORMAT: Final = "unbinder-archive"
VERSION = 1
MANIFEST = "manifest.json"
MAX_PAGES = 200_000
MAX_COORDINATE = 1e7
MAX_PAGE_LETTERS = 2_000_000

T = TypeVar("T")
Many = Annotated[tuple[T, ...], Field(fail_fast=True)]
"""Checked only up to the first fault, since a list of every fault in a hostile archive can fill the memory."""
PictureFormat = Literal["tiff", "png", "jpeg"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Manifest(Record):
    format: Literal["unbinder-archive"]
    version: int
    pages: Annotated[int, Field(ge=1, le=MAX_PAGES)]
    fileid: str
    """Of the original, so that the archive can be matched to a workspace's exports."""
    fault: str = ""
    """What the original had lost beyond its last page."""


class StoredCell(Record):
    row: int
    col: int
    row_span: int = 1
    col_span: int = 1
    box: Box
    text: str = ""
    state: ValueState = "present"


class Shape(Record):
    corners: Annotated[Many[tuple[float, float]], Field(min_length=4, max_length=4)]
    colour: Colour = BLACK
    outlined: bool = False


class Payload(Record):
    shapes: Many[Shape] = ()
    picture: PictureFormat | None = None
    """The format of the member that fills the element's box."""
    words: Many[PlacedWord] = ()
    cells: Many[StoredCell] = ()
    code: str = ""


class Element(Record):
    """One row of the matrix. Its box is on the page as a viewer shows it."""

    id: Annotated[int, Field(ge=0)]
    kind: RegionKind | Literal["shade", "rules", "residual"]
    box: Box
    z: int
    reading_order: int | None = None
    payload: Payload


class PageMatrix(Record):
    page: int
    status: PageStatus
    reason: str = ""
    width: Annotated[float, Field(gt=0, le=MAX_COORDINATE)] = 1.0
    height: Annotated[float, Field(gt=0, le=MAX_COORDINATE)] = 1.0
    in_points: bool = True
    """Otherwise in pixels."""
    turn: int = 0
    skew: float = 0.0
    elements: Many[Element] = ()


def is_in_range(matrix: PageMatrix) -> bool:
    """Whether a page's amount of text, its coordinates and its colours are all within an archive's limits."""
    letters = sum(len(word.text) for element in matrix.elements for word in element.payload.words)
    return letters <= MAX_PAGE_LETTERS and all(map(_is_in_range, matrix.elements))


def _is_in_range(element: Element) -> bool:
    words, shapes = element.payload.words, element.payload.shapes
    numbers = [
        *element.box,
        *(number for word in words for number in (word.x, word.y, word.length, word.size, word.angle)),
        *(number for shape in shapes for corner in shape.corners for number in corner),
    ]
    channels = [channel for colour in (*(w.colour for w in words), *(s.colour for s in shapes)) for channel in colour]
    return all(abs(number) <= MAX_COORDINATE for number in numbers) and all(0 <= c <= 255 for c in channels)


def page_member(page: int) -> str:
    return f"pages/{page:06}.json"


def picture_member(page: int, element: Element) -> str:
    """The name of an element's picture. It is made from numbers alone, so an archive never gives a path."""
    return f"pictures/{page:06}-{element.id}.{element.payload.picture}"
