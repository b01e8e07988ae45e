"""The `words`, `regions` and `cells` tables: what is on each page, and where."""

from collections import Counter
from collections.abc import Iterator

from unbinder.export.table import (
    BOX_COLUMNS,
    PLACE_COLUMNS,
    ExportTable,
    columns_of,
)
from unbinder.extract.corrections import corrected_cells
from unbinder.extract.tables import table_part
from unbinder.geometry import enclose
from unbinder.layex.roles import table_roles
from unbinder.layout.tables.continued import continues
from unbinder.pipeline import stages
from unbinder.queries.stored_records import as_printed
from unbinder.records.documents import ParsedPage
from unbinder.records.labels import ValueLabel
from unbinder.records.page_view import shown
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace


def _parsed_pages(ws: Workspace) -> Iterator[tuple[str, ParsedPage]]:
    for file in ws.files.with_pages():
        for page in filter(None, map(ws.parsed, file.page_ids)):
            yield file.name, as_printed(ws, page)


def _tags(ws: Workspace, page: ParsedPage) -> Tags:
    return ws.results.get(stages.TAGS, page.id) or Tags()


def _tagged_words(page: ParsedPage, tags: Tags) -> dict[int, tuple[int, str]]:
    """Each tagged word's region number and label. Tagged regions are numbered after the layout's."""
    numbered = enumerate(tags.regions, len(page.layout.regions) + 1)
    return {index: (number, region.label) for number, region in numbered for index in region.words}


def words_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        for name, page in _parsed_pages(ws):
            tagged = _tagged_words(page, _tags(ws, page))
            for number, region in enumerate(page.layout.regions, 1):
                for index in region.words:
                    word = page.reading.words[index]
                    box = shown(page.reading.frame, word.box)
                    confidence = round(word.confidence, 3)
                    owners = (*tagged.get(index, (number, "")), number)
                    yield (name, page.id.number, word.text, *box, confidence, *owners, word.mark, word.handwritten)

    columns = {"confidence": float, "region": int, "label": str, "layout_region": int, "mark": str, "handwritten": bool}
    return ExportTable("words", {**PLACE_COLUMNS, "text": str, **BOX_COLUMNS, **columns}, rows())


def regions_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        for name, page in _parsed_pages(ws):
            tags = _tags(ws, page)
            frame = page.reading.frame
            tagged = _tagged_words(page, tags)
            for number, region in enumerate(page.layout.regions, 1):
                votes = Counter(tagged[index][1] if index in tagged else "" for index in region.words)
                label = votes.most_common(1)[0][0] if votes else ""
                box = shown(frame, region.box)
                confidence = region.table.probability if region.table else None
                yield (name, page.id.number, number, region.kind, label, *box, region.text, "layout", confidence)
            for number, tag in enumerate(tags.regions, len(page.layout.regions) + 1):
                words = [page.reading.words[index] for index in tag.words]
                box = shown(frame, enclose(w.box for w in words))
                text = " ".join(w.text for w in words)
                source = "person" if tag.labelled else "tagger"
                yield (name, page.id.number, number, "text", tag.label, *box, text, source, round(tag.confidence, 3))

    columns = {"region": int, "kind": str, "label": str, **BOX_COLUMNS, "text": str, "source": str, "confidence": float}
    return ExportTable("regions", PLACE_COLUMNS | columns, rows())


def cells_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        before = None
        for name, page in _parsed_pages(ws):
            runs_on = before is not None and _table_runs_on(before, page)
            docid = ws.pages.docid(page.id)
            tables = corrected_cells(page, ws.labels.of_kind(ValueLabel, *page.id)).layout.tables
            for number, table in enumerate(tables, 1):
                roles = table_roles(table, ws.settings.layex)
                for cell in table_part(page, table, ws.settings).table.cells:
                    grid = (number, cell.row, cell.col, cell.row_span, cell.col_span)
                    content = (cell.text, cell.state, roles[cell.row])
                    box = shown(page.reading.frame, cell.box)
                    yield (name, page.id.number, *grid, *content, *box, runs_on and number == 1, cell.corrected, docid)
            before = page

    columns = {
        **PLACE_COLUMNS,
        **columns_of(int, "table", "row", "col", "row_span", "col_span"),
        **columns_of(str, "text", "state", "role"),
        **BOX_COLUMNS,
        **columns_of(bool, "continues", "corrected"),
        "docid": str,
    }
    return ExportTable("cells", columns, rows())


def _table_runs_on(before: ParsedPage, page: ParsedPage) -> bool:
    return before.id == (page.id.fileid, page.id.number - 1) and bool(continues(before, page))
