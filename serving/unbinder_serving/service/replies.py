"""What the API answers with. Boxes are [x0, y0, x1, y1] on the page as a viewer shows the original."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from unbinder.geometry import Box
from unbinder.records.fields import ColumnState, Flag
from unbinder.records.layout import ValueState
from unbinder.records.page_view import PageView
from unbinder.records.reading import PageStatus
from unbinder.records.values import TableName
from unbinder_serving.jobs import Job
from unbinder_serving.service.tables import TableView


class Refusal(BaseModel):
    detail: str


class Page(BaseModel):
    page: int
    status: PageStatus
    reason: str
    covered_text: bool


class FileReply(BaseModel):
    attachments: list[str] = Field(default=[], description="The files inside the upload, which only a job reads.")


class Parsed(FileReply):
    pages: list[PageView]


class TypedPage(Page):
    text: str
    page_type: str = Field(description="`unknown` when the page is like no labelled type.")
    nearest_type: str
    confidence: float
    scores: dict[str, float]
    starts_document: bool
    start_confidence: float
    docid: str


class Document(BaseModel):
    docid: str
    type: str
    first_page: int
    last_page: int
    confidence: float
    has_front_page: bool


class Modelled(FileReply):
    models: dict[str, str] = Field(description="The version of each model that answered.")


class Classified(Modelled):
    pages: list[TypedPage]
    documents: list[Document]


class TaggedRegion(BaseModel):
    label: str
    text: str
    box: Box
    confidence: float


class TaggedPage(Page):
    regions: list[TaggedRegion]


class FieldValue(BaseModel):
    docid: str
    page: int
    name: str
    value: str
    state: ValueState
    box: Box


class Tagged(Modelled):
    pages: list[TaggedPage]
    documents: list[Document]
    fields: list[FieldValue]


class ColumnValue(BaseModel):
    table: TableName
    docid: str
    row_page: int = Field(description="The page on which its document, record or message starts.")
    row_box: Box | None = Field(description="With `row_page`, it tells records and messages apart.")
    column: str
    value: str | float | None
    raw: str
    state: ColumnState
    flag: Flag
    confidence: float | None
    candidate: str = Field(description="What a doubtful value may be.")
    page: int | None
    box: Box | None


class Values(Modelled):
    pages: list[Page]
    documents: list[Document]
    values: list[ColumnValue]


def _null_first(schema: dict[str, Any]) -> None:
    """Put null first in a union. BentoML's client goes by the first choice, and fails on a null for a list."""
    schema["anyOf"].reverse()


class EmbeddedPage(Page):
    image: list[float] | None = Field(json_schema_extra=_null_first)
    text: list[float] | None = Field(json_schema_extra=_null_first)


class Embedded(FileReply):
    encoders: str = Field(description="Vectors from different encoders cannot be compared.")
    pages: list[EmbeddedPage]


class ClusteredPage(Page):
    cluster: int | None = Field(
        default=None, description="As in the `pages` table: -1 when the page is close to no cluster."
    )
    nearest_cluster: int | None = None
    distance: float | None = None


class Clustered(Modelled):
    pages: list[ClusteredPage]


class Tables(FileReply):
    tables: list[TableView]
    unread: list[str] = Field(description="Failed pages and hidden sheets, whose tables are missing.")


class Model(BaseModel):
    version: str
    id: str
    card: Mapping[str, Any] | None


class About(BaseModel):
    models: dict[str, Model]
    device: str
    ocr: str
    limits: dict[str, int | float]


class FileJob(Job):
    file: str
    pages: int = Field(description="Once it has started, this includes the pages of the files inside it.")
    ledger: dict[PageStatus, int] | None = Field(default=None, description="Once it is done, these add up to `pages`.")


class JobPage(TypedPage):
    file: str = Field(description="The upload's name, or `UPLOAD#NAME` for a file inside it.")


class JobPages(BaseModel):
    pages: list[JobPage]
