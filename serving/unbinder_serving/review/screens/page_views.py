"""A page as every screen shows it. One that is unread or failed is never pictured: it may hold covered text."""

from fastapi import HTTPException, Response
from fastapi.responses import JSONResponse

from unbinder.errors import UnbinderError
from unbinder.execution.workers import WorkerFailure
from unbinder.payload import decode
from unbinder.pipeline import stages
from unbinder.records.documents import PageId
from unbinder.records.page_view import shown
from unbinder.records.reading import Reading
from unbinder.workspace import Workspace
from unbinder.workspace.shared_labels import SharedLabels
from unbinder_serving.review.pictures import PictureJob, render_picture
from unbinder_serving.review.state import Page, Reply, State, Ws, screen_router

router = screen_router()


def describe(ws: Workspace, page: PageId) -> Reply:
    """What a screen needs to show a page and to save an answer about it."""
    file = ws.files.get(page.fileid)
    row = ws.pages.get(page)
    reading = ws.results.get(stages.READ, page)
    return {
        "page": page,
        "file": file.name,
        "pages_in_file": file.pages,
        "status": reading.status if reading else "pending",
        "reason": row.reason,
        "covered_text": row.covered_text,
        "frame": reading and reading.frame,
        "docid": row.verdict and row.verdict.docid,
        "reading": ws.results.key(stages.READ, page),
        "seen": SharedLabels(ws.labels.db).latest(),
        "label": ws.labels.pages(*page).get(page),
    }


@router.get("/pages/{fileid}/{number}/thumbnail")
def thumbnail(ws: Ws, page: Page) -> Response:
    if ws.pages.get(page).status not in ("ok", "blank") or not (jpeg := ws.results.get(stages.THUMBNAIL, page)):
        return Response(status_code=204)
    return Response(jpeg, media_type="image/jpeg")


@router.get("/pages/{fileid}/{number}/picture")
def picture(ws: Ws, state: State, page: Page) -> Response:
    """A JPEG or, where there can be none, JSON from which to draw the words."""
    headers = {"reading-key": ws.results.key(stages.READ, page) or ""}
    stored = ws.results.payload(stages.READ, page)
    if not stored or (reading := decode(Reading, stored)).status == "failed":
        raise HTTPException(404, "this page has not been read, so it cannot be shown")
    try:
        jpeg = state.renderers.call(render_picture, PictureJob(ws.files.original(page.fileid), page, stored))
    except UnbinderError as error:
        return _words_instead(reading, str(error))
    if isinstance(jpeg, WorkerFailure):
        return _words_instead(reading, "the page was too much to draw")
    return Response(jpeg, 200, headers, "image/jpeg") if jpeg else _words_instead(reading, "this file has no pictures")


def _words_instead(reading: Reading, why: str) -> Response:
    words = [{"text": word.text, "box": shown(reading.frame, word.box)} for word in reading.words]
    return JSONResponse({"why": why, "words": words})
