"""One document as JSON. `python -m` on this module prints the schema that is in docs/reference/."""

import json
from collections.abc import Callable, Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from unbinder.export.code_table import document_codes, unknown_codes
from unbinder.extract.sections import Section, SectionKind
from unbinder.extract.tables import TableContent
from unbinder.geometry import Box, enclose
from unbinder.queries.stored import document_facts, stored_rows
from unbinder.records.documents import Document, PageId
from unbinder.records.fields import ColumnState, Evidence, Flag, Source, Truth
from unbinder.records.layout import ValueState
from unbinder.records.page_view import PageView, view_page
from unbinder.records.reading import Word
from unbinder.workspace import Workspace


class Published(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_serialization_defaults_required=True)


class Place(Published):
    file: str
    page: int = Field(description="Counted from 1.")
    box: Box | None = Field(description="x0, y0, x1, y1 from the top left of the page as a viewer shows the original.")


class Value(Published):
    text: str
    state: ValueState
    place: Place


class NamedValue(Value):
    name: str


class DocumentSection(Published):
    kind: SectionKind
    label: str = Field(description="What a tagger or a person called it.")
    heading: str = Field(description="The short line just before it.")
    place: Place = Field(description="Where it starts.")
    text: str
    fields: list[NamedValue] = Field(description="Those whose labels are in it.")
    records: list[dict[str, Value]] = Field(description="A table's rows by column name, those on later pages included.")
    items: list[Value] = Field(description="A list's items.")


class Reason(Published):
    test: str = Field(description="The part of a rule that looked at it.")
    result: Truth | None
    source: Source
    name: str
    text: str
    state: ColumnState
    place: Place | None = Field(description="Null for something that was looked for and not found.")
    confidence: float | None = Field(description="A model's probability that it is right.")


class TypedColumn(Published):
    value: str | float | None
    raw: str
    state: ColumnState
    flag: Flag
    evidence: list[Reason]


class CalculatedField(Published):
    value: Truth
    evidence: list[Reason]


class PublishedDocument(Published):
    """One document of an unbinder export."""

    schema_version: Literal[1] = 1
    docid: str
    type: str
    sections: list[DocumentSection]
    columns: dict[str, TypedColumn]
    calculated: dict[str, CalculatedField]
    codes: list[str] | None = Field(description="Null when the document is uncoded.")
    unknown_codes: list[str] = Field(default=[], description="Those that a coded document neither has nor lacks.")
    pages: list[PageView]


Locate = Callable[[PageId, Box | None], Place]


def document_json(ws: Workspace, document: Document) -> bytes:
    """A document as `PublishedDocument` describes it."""
    names = {fileid: ws.files.name(fileid) for fileid in {page.fileid for page in document.pages}}

    def place(page: PageId, box: Box | None) -> Place:
        return Place(file=names[page.fileid], page=page.number, box=box)

    facts = document_facts(ws, document)
    ((_, row),) = stored_rows(ws, [document])
    codes = document_codes(ws, document.docid)
    tables = {id(section): content for section, content in facts.tables if section.kind == "table"}
    published = PublishedDocument(
        docid=document.docid,
        type=document.type,
        sections=[_section(each, tables.get(id(each), TableContent()), place) for each in facts.sections],
        columns={
            name: TypedColumn(
                value=c.value, raw=c.raw, state=c.state, flag=c.flag, evidence=_reasons(c.evidence, place)
            )
            for name, c in row.columns.items()
        },
        calculated={
            name: CalculatedField(value=verdict.value, evidence=_reasons(verdict.evidence, place))
            for name, verdict in row.calculated.items()
        },
        codes=None if codes is None else list(codes),
        unknown_codes=list(unknown_codes(ws)(document.docid)),
        pages=list(map(view_page, facts.pages)),
    )
    return published.model_dump_json().encode()


def document_schema() -> str:
    schema = PublishedDocument.model_json_schema(mode="serialization")
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1)


def _section(section: Section, table: TableContent, place: Locate) -> DocumentSection:
    def item(words: list[Word]) -> Value:
        state: ValueState = "redacted" if any(word.redacted for word in words) else "present"
        return Value(text=_text(words), state=state, place=place(section.page, enclose(word.box for word in words)))

    return DocumentSection(
        kind=section.kind,
        label=section.label,
        heading=section.heading,
        place=place(section.page, section.box),
        text=(" " if section.kind == "narrative" else "\n").join(map(_text, section.lines)),
        fields=[
            NamedValue(name=f.name, text=f.value, state=f.state, place=place(f.page, f.box)) for f in section.fields
        ],
        records=[
            {name: Value(text=e.text, state=e.state, place=place(e.page, e.box)) for name, e in record.items()}
            for record in table.records
        ],
        items=list(map(item, section.items)) if section.kind == "list" else [],
    )


def _text(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)


def _reasons(evidence: Iterable[Evidence], place: Locate) -> list[Reason]:
    return [
        Reason(
            test=e.test,
            result=e.result,
            source=e.source,
            name=e.name,
            text=e.text,
            state=e.state,
            place=place(e.page, e.box) if e.page else None,
            confidence=e.confidence,
        )
        for e in evidence
    ]


if __name__ == "__main__":
    print(document_schema())
