"""The answer to each kind of request, made by the same stages as the command line's."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from unbinder.config.layex import LayexSettings
from unbinder.errors import LimitExceeded, UnbinderError, UnreadableFile
from unbinder.execution.workers import WorkerFailure
from unbinder.export.document_tables import documents_table, fields_table
from unbinder.export.table import BOX_COLUMNS, ExportTable
from unbinder.geometry import Box, enclose
from unbinder.pipeline import stages
from unbinder.pipeline.embedding import encoders_in_use
from unbinder.pipeline.stage import Stage
from unbinder.predict import clusters
from unbinder.predict.pages.encoder import encoder_info
from unbinder.predict.values.manifest import taught_columns
from unbinder.queries.stored import stored_embeddings
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.page_view import shown, view_page
from unbinder.records.tags import Tags
from unbinder.records.values import Row, Value
from unbinder.spreadsheets.suffixes import TABLE_FILE_SUFFIXES
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.service import replies
from unbinder_serving.service.state import Upload
from unbinder_serving.service.tables import TablesJob, tidy_tables


def parse(upload: Upload) -> replies.Parsed:
    return replies.Parsed(pages=[view_page(page) for page in _parsed(upload)])


def tables(settings: LayexSettings, upload: Upload) -> replies.Tables:
    pages = () if upload.path.suffix.lower() in TABLE_FILE_SUFFIXES else _parsed(upload)
    try:
        ((_, result),) = upload.runtime.executor.map(tidy_tables, [TablesJob(upload.path, pages, settings)])
    except UnbinderError as error:
        kind = LimitExceeded if isinstance(error, LimitExceeded) else UnreadableFile
        raise kind(str(error).replace(str(upload.path), upload.path.name)) from error
    if isinstance(result, WorkerFailure):
        raise UnreadableFile(f"{upload.path.name}: {result.reason}")
    found, hidden = result
    failed = [f"page {p.id.number}: {p.reading.reason}" for p in pages if p.reading.status == "failed"]
    return replies.Tables(tables=found, unread=failed + [f"the sheet {name} is hidden" for name in hidden])


def classify(upload: Upload) -> replies.Classified:
    with _run(upload, stages.SPLIT, needs="pages") as ws:
        pages = [typed_page(ws, page) for page in ws.page_ids()]
        return replies.Classified(models=_versions(ws, "pages"), pages=pages, documents=_documents(ws))


def tag(upload: Upload) -> replies.Tagged:
    with _run(upload, stages.CODES, needs="regions") as ws:
        return replies.Tagged(
            models=_versions(ws, "pages", "regions"),
            pages=[_tagged_page(ws, page) for page in ws.parsed_pages(list(ws.page_ids()))],
            documents=_documents(ws),
            fields=[
                replies.FieldValue(box=Box(*(row[edge] for edge in BOX_COLUMNS)), **row)
                for row in _rows(fields_table(ws))
            ],
        )


def values(upload: Upload) -> replies.Values:
    with _run(upload, stages.DATASET) as ws:
        if not stages.DATASET.active(ws):
            raise UnbinderError(
                "the workspace has no columns yet; set some under `dataset`, or `unbinder train values`"
            )
        taught = taught_columns(ws.models.latest("values"))
        table_names = dict.fromkeys(("documents", *(each.table for each in taught)))
        rows = (row for table in table_names for row in api.value_rows(ws, table))
        return replies.Values(
            models=_versions(ws, "pages", "regions", "values"),
            pages=[replies.Page(**_page_fields(ws, page)) for page in ws.page_ids()],
            documents=_documents(ws),
            values=[_column_value(row, each) for row in rows for each in row.values],
        )


def _column_value(row: Row, value: Value) -> replies.ColumnValue:
    return replies.ColumnValue(
        table=value.anchor.table,
        docid=row.docid,
        row_page=row.page.number,
        row_box=row.box,
        column=value.anchor.column,
        value=value.typed,
        raw=value.text,
        state=value.state,
        flag=value.flag,
        confidence=value.confidence,
        candidate=value.candidate,
        page=value.page and value.page.number,
        box=value.box,
    )


def embed(upload: Upload) -> replies.Embedded:
    with _run(upload, stages.EMBEDDING) as ws:
        info = encoder_info(encoders_in_use(ws, upload.runtime))
        pages = []
        for page in ws.page_ids():
            reply = replies.EmbeddedPage(image=None, text=None, **_page_fields(ws, page))
            if reply.status != "failed":
                vector = stored_embeddings(ws, [page])[0].tolist()
                reply.image, reply.text = vector[: info.image_width], vector[info.image_width :]
            pages.append(reply)
        return replies.Embedded(encoders=info.identity, pages=pages)


def cluster(upload: Upload) -> replies.Clustered:
    with _run(upload, stages.SPLIT, needs=clusters.KIND) as ws:
        nearest = api.nearest_clusters(ws)
        pages = []
        for page in ws.page_ids():
            reply = replies.ClusteredPage(**_page_fields(ws, page))
            if found := nearest.get(page):
                reply.cluster = found.cluster if found.inside else clusters.NOISE
                reply.nearest_cluster, reply.distance = found.cluster, round(found.distance, 4)
            pages.append(reply)
        return replies.Clustered(models=_versions(ws, "pages", clusters.KIND), pages=pages)


def typed_page(ws: Workspace, page: PageId) -> replies.TypedPage:
    """A page's text, type and document, once the workspace has been split."""
    verdict = ws.pages.get(page).verdict
    assert verdict
    return replies.TypedPage(
        **_page_fields(ws, page),
        text=ws.pages.text(page),
        page_type=verdict.page_type,
        nearest_type=verdict.nearest_type,
        confidence=round(verdict.confidence, 4),
        scores=dict(verdict.scores),
        starts_document=verdict.starts_document,
        start_confidence=round(verdict.start_confidence, 4),
        docid=verdict.docid,
    )


def _parsed(upload: Upload) -> Sequence[ParsedPage]:
    with api.parse(upload.path, upload.settings, runtime=upload.runtime) as reading:
        pages = list(reading)
    if all(page.reading.status == "failed" for page in pages):
        raise UnreadableFile(f"{upload.path.name}: {pages[0].reading.reason}")
    return pages


def _run(upload: Upload, until: Stage[Any], needs: str = "") -> AbstractContextManager[Workspace]:
    return api.run_alone(upload.path, upload.settings, upload.models, upload.runtime, until, needs)


def _versions(ws: Workspace, *kinds: str) -> dict[str, str]:
    return {kind: bundle.name for kind in kinds if (bundle := ws.models.latest(kind))}


def _page_fields(ws: Workspace, page: PageId) -> dict[str, Any]:
    row = ws.pages.get(page)
    return {"page": page.number, "status": row.status, "reason": row.reason, "covered_text": row.covered_text}


def _rows(table: ExportTable) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def _documents(ws: Workspace) -> list[replies.Document]:
    return [replies.Document(**row) for row in _rows(documents_table(ws))]


def _tagged_page(ws: Workspace, page: ParsedPage) -> replies.TaggedPage:
    regions = []
    for region in (ws.results.get(stages.TAGS, page.id) or Tags()).regions:
        words = [page.reading.words[index] for index in region.words]
        text = " ".join(word.text for word in words)
        box = shown(page.reading.frame, enclose(word.box for word in words))
        regions.append(
            replies.TaggedRegion(label=region.label, text=text, box=box, confidence=round(region.confidence, 3))
        )
    return replies.TaggedPage(regions=regions, **_page_fields(ws, page.id))
