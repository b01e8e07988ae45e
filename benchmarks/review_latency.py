"""Time the review app: the next page in a real browser, and each screen's requests on a large collection.

unbinder run CORPUS/piles/train.pdf CORPUS/piles/test.pdf -w WORKSPACE    (then label, train, discover and run again)
python benchmarks/review_latency.py WORKSPACE

The workspace is copied and left as it is. For the second part its files are repeated under new ids until there are
`--pages` pages, and one page in fifty is labelled.
"""

import argparse
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles

import pymupdf
from fastapi import FastAPI
from fastapi.testclient import TestClient

from unbinder.payload import key_of, to_json
from unbinder.pipeline.stages import RANKING
from unbinder.records.codes import Ranking
from unbinder.records.documents import PageId
from unbinder.records.labels import CodeLabel, PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION
from unbinder_serving.review.pictures import LONGEST_SIDE
from unbinder_serving.review.routes import add_review_app

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import Person, chromium
from server import serving

LABELLED_EVERY = 50
REPEATS = 5
TIME_NEXT_PAGE = """() => new Promise((resolve) => {
    const middle = () => document.querySelector(".page-view:not(.neighbour .page-view)");
    const [old, began] = [middle(), performance.now()];
    const look = () => {
        const shown = middle() !== old && middle().classList.contains("sharp");
        requestAnimationFrame(shown ? () => resolve(performance.now() - began) : look);
    };
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
    look();
})"""


def next_page(ws: Workspace, turns: int, pause: float) -> None:
    """From a type's key to the first frame that has the next page sharp, with the label stored in between."""
    waits, seen = [], []
    with serving(ws.root) as server, chromium() as browser:
        person = Person(browser, server, "benchmark")
        person.visit("pages")
        person.see_picture()
        for _ in range(turns):
            time.sleep(pause)
            waits.append(person.page.evaluate(TIME_NEXT_PAGE))
            seen.append(PageId(*person.showing))
    peer = median(_bare_drawing(ws, page) for page in seen)
    print(f"Next page, {turns} turns {pause:g} s apart: median {median(waits):.0f} ms, ", end="")
    print(f"nine in ten within {quantiles(waits, n=10)[-1]:.0f} ms")
    print(f"PyMuPDF drawing the same pages as JPEG: median {peer:.0f} ms; ratio {median(waits) / peer:.2f}")


def _bare_drawing(ws: Workspace, page: PageId) -> float:
    with pymupdf.open(ws.files.original(page.fileid)) as pdf:
        sheet, began = pdf[page.number - 1], time.perf_counter()
        scale = LONGEST_SIDE / max(sheet.rect.width, sheet.rect.height)
        sheet.get_pixmap(matrix=pymupdf.Matrix(scale, scale)).tobytes("jpeg")
        return 1000 * (time.perf_counter() - began)


def enlarge(ws: Workspace, pages: int) -> None:
    """The copies have everything but their readings and pictures, which are fetched only one page at a time."""
    files, documents = list(ws.files.with_pages()), list(ws.documents())
    columns = "status, reason, covered_text, page_type, nearest_type, confidence, starts_document, start_confidence"
    ws.db.create_function("docid_of", 2, lambda fileid, number: PageId(fileid, number).docid)
    with ws.transaction():
        for copy in range(-(-pages // sum(file.pages for file in files)) - 1):
            ids = {file.fileid: key_of(file.fileid, copy)[:16] for file in files}
            for file in files:
                ws.files.add(replace(file, name=f"{copy}-{file.name}", fileid=ids[file.fileid]))
                for statement in (
                    f"""INSERT INTO pages (fileid, number, {columns}, scores, labelled, cluster, docid)
                    SELECT :new, number, {columns}, scores, 0, cluster,
                    docid_of(:new, (SELECT number FROM documents WHERE docid = pages.docid))
                    FROM pages WHERE fileid = :old""",
                    """INSERT INTO page_text (rowid, text) SELECT new.id, text FROM pages AS new
                    CROSS JOIN pages AS old ON old.fileid = :old AND old.number = new.number
                    CROSS JOIN page_text ON page_text.rowid = old.id WHERE new.fileid = :new""",
                    """INSERT INTO results SELECT :new, stage, number, key, payload FROM results
                    WHERE fileid = :old AND stage = 'embedding'""",
                    "INSERT INTO finished SELECT :new, stage, key FROM finished WHERE fileid = :old",
                ):
                    ws.db.execute(statement, {"old": file.fileid, "new": ids[file.fileid]})
            for document in documents:
                own = tuple(PageId(ids[page.fileid], page.number) for page in document.pages)
                row = (own[0].docid, *own[0], document.type, to_json(replace(document, docid=own[0].docid, pages=own)))
                ws.db.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", row)
    documents = list(ws.documents())
    ws.results.put(RANKING, COLLECTION, "", Ranking(tuple(document.docid for document in documents)))
    some = [document for document in documents[::LABELLED_EVERY] if document.type != "unknown"]
    ws.labels.add((PageLabel(page, each.type, page == each.pages[0]) for each in some for page in each.pages), "first")
    ws.labels.add((CodeLabel(each.pages[0], (each.type,), "first") for each in some), "first")


def requests(ws: Workspace, page: PageId) -> None:
    app = FastAPI()
    add_review_app(app, ws.root)
    here, (kind, count) = f"pages/{page.fileid}/{page.number}", next(iter(ws.pages.documents_by_type().items()))
    asked = {
        **dict.fromkeys(("overview", "failures", "clusters", "queues", "documents", "agreement", "training")),
        **dict.fromkeys((f"documents?type={kind}&offset={count - 1}", f"documents/{page.docid}")),
        **dict.fromkeys(("search?q=the", "search?q=embassy", f"search?q=regist*&type={kind}", f"{here}/hits?q=the")),
        **dict.fromkeys(("search?q=the&regex=1", r"search?q=warrant\s%2Bno&regex=1", r"search?q=\d\d-\d{6}&regex=1")),
        **dict.fromkeys((here, f"{here}/regions", f"{here}/overlays", f"{here}/coding")),
        "labels/pages": [{"page": page, "page_type": kind}],
        "queues/pages": {},
        "queues/regions": {},
        "queues/coding": {"type": kind},
        "audits": {"count": 100},
    }
    print(f"{ws.pages.ledger().pages:,} pages, labels {ws.labels.counts()}; median ms of {REPEATS}, elapsed and CPU")
    with TestClient(app, headers={"labeller": "benchmark"}) as client:
        for route, body in asked.items():
            times = []
            for _ in range(REPEATS):
                began = time.perf_counter(), time.process_time()
                client.request("GET" if body is None else "POST", f"/review/{route}", json=body).raise_for_status()
                times.append((time.perf_counter() - began[0], time.process_time() - began[1]))
            print(*(f"{1000 * median(each):6.0f}" for each in zip(*times, strict=True)), route)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--turns", type=int, default=30, help="0 leaves out the browser")
    parser.add_argument("--pause", type=float, default=1.0, help="seconds spent looking at each page")
    parser.add_argument("--pages", type=int, default=100_000, help="0 leaves out the large collection")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Workspace(shutil.copytree(options.workspace, f"{folder}/copy")) as ws:
        if options.turns:
            next_page(ws, options.turns, options.pause)
        if options.pages:
            page = next(ws.documents()).pages[0]
            enlarge(ws, options.pages)
            requests(ws, page)


if __name__ == "__main__":
    main()
