"""What a made-up collection of any size costs: discovery, search, the review app, adding pages and exporting.

    python benchmarks/big_collection.py FOLDER --pages 100000 --per-file 1000
    python benchmarks/big_collection.py FOLDER --pages 100000 --per-file 2 --only requests adding
    python benchmarks/big_collection.py FOLDER --pages 20000 --only exports

The collection is a small trained workspace, whose pages are repeated with text and embeddings of their own. It takes
about 12 kB a page in the folder. Later runs reuse it, so delete the folder after changing a stage's version.
"""

import argparse
import multiprocessing
import resource
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
from measuring import export_cost, measure, trained_workspace
from review_latency import requests

from unbinder.discovery import clusters, name_cluster
from unbinder.discovery.finding import rebuild_clusters
from unbinder.labelling.sampling import draw, suggestions
from unbinder.pipeline import stages
from unbinder.pipeline.run import update
from unbinder.pipeline.stage import Scope
from unbinder.pipeline.stage_runner import stale_chains
from unbinder.pipeline.work import Work
from unbinder.predict.pages.documents import gather_documents
from unbinder.predict.pages.encoder import encoder_info
from unbinder.progress import Progress
from unbinder.queries.stored import stored_embeddings
from unbinder.records.documents import PageVerdict
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.search import search, search_regex
from unbinder_serving.runtime import open_runtime
from unbinder_training.demo.pile import generate_pile

KINDS, WORDS_PER_PAGE, LABELS, PAGES_PER_DOCUMENT = 40, 200, 1000, 2
DOCUMENTS_ADDED = 18
FORMATS = ("csv", "parquet", "json", "markdown", "hocr")
PARTS = ("search", "requests", "adding", "exports")


def made_up(width: int) -> Iterator[tuple[int, bytes, str]]:
    """Each page's kind, embedding and text. Kinds and words are both Zipf-distributed."""
    random, block = np.random.default_rng(0), 1000
    centres, shares = random.standard_normal((KINDS, width), np.float32), 1 / np.arange(1, KINDS + 1)
    words = np.array(["".join(letters) for letters in random.choice(list("abcdefghiklmnoprstu"), (20_000, 6))], object)
    words[:3] = "the", "report", "warrant"
    while True:
        kinds = random.choice(KINDS, block, p=shares / shares.sum())
        vectors = (centres[kinds] + 0.6 * random.standard_normal((block, width), np.float32)).astype(np.float16)
        texts = map(" ".join, words[(random.zipf(1.3, (block, WORDS_PER_PAGE)) - 1) % len(words)].tolist())
        yield from zip(kinds.tolist(), map(np.ndarray.tobytes, vectors), texts, strict=True)


def enlarge(ws: Workspace, pages: int, per_file: int) -> None:
    """A made-up page's nearest type is its kind, which shows whether its cluster is right."""
    (model,), random = ws.files.with_pages(), np.random.default_rng(1)
    firsts = [document.pages[0] for document in ws.documents()]
    content, patterns = made_up(stored_embeddings(ws, firsts[:1]).shape[1]), cycle(firsts)
    copy = """INSERT INTO results SELECT ?, stage, ?, key, iif(stage = 'embedding', ?, payload) FROM results
        WHERE fileid = ? AND number = ? AND stage NOT IN ('thumbnail', 'fields')"""
    labels = []
    with ws.transaction():
        for number in range(pages // per_file):
            fileid, verdicts = random.bytes(8).hex(), []
            file = ws.files.add(
                replace(model, name=f"{number}.pdf", path=f"/{number}.pdf", fileid=fileid, pages=per_file)
            )
            ids = list(file.page_ids)
            for at, page in enumerate(ids):
                (kind, vector, text), pattern = next(content), next(patterns)
                ws.pages.record(page, "ok", "", False, text)
                ws.db.execute(copy, (*page, vector, *pattern))
                if starts := at % PAGES_PER_DOCUMENT == 0:
                    first, name, found = page, f"type {kind % 5}", ws.results.get(stages.FIELDS, pattern)
                    own = tuple(replace(field, page=page) for field in found.fields)
                    ws.results.put(stages.FIELDS, page, "made up", replace(found, fields=own, form_text=()))
                sure = round(random.uniform(0.8, 1), 4)
                verdicts.append(PageVerdict(name, str(kind), sure, starts, 0.9, first.docid, {name: sure}))
                if len(labels) < LABELS:
                    labels.append(PageLabel(page, name, starts))
            ws.pages.record_split(ids, verdicts, gather_documents(ids, verdicts))
            ws.db.execute(
                "INSERT INTO finished SELECT ?, stage, key FROM finished WHERE fileid = ?", (fileid, model.fileid)
            )
    ws.labels.add(labels, "benchmark")
    mark_finished(ws, model.fileid)


def mark_finished(ws: Workspace, real: str) -> None:
    """Learn forms and rank documents as a run would, and pass the other results off as up to date."""
    ws.db.execute("DELETE FROM finished WHERE stage = ? AND fileid != ?", (stages.SPLIT.name, real))
    with open_runtime(ws.settings, workers=1) as runtime:
        for stage in filter(lambda stage: stage.scope is not Scope.PAGE and stage.active(ws), stages.STAGES):
            work = Work(ws, stage, runtime, stages.STAGES)
            if stage.scope is Scope.COLLECTION:
                update(ws, stage, runtime)
            elif stage is stages.SPLIT:
                ws.results.finish(stage.name, [(each, key) for chain, key in stale_chains(work) for each in chain])
            else:
                ws.results.finish(stage.name, work.stale_files().items())


class Phases(Progress):
    def __init__(self) -> None:
        self.activity, self.since = "Choosing pages", time.process_time()

    def start(self, activity: str, total: int) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{self.activity}: {time.process_time() - self.since:.1f} s, peak so far {peak:.0f} MB")
        self.activity, self.since = activity, time.process_time()


def build(trained: Path, root: Path, pages: int, per_file: int) -> None:
    shutil.rmtree(draft := root.with_name("draft"), ignore_errors=True)
    with Workspace(shutil.copytree(trained, draft)) as ws:
        enlarge(ws, pages, per_file)
    draft.rename(root)


def discovery(root: Path) -> None:
    with Workspace(root) as ws:
        info = encoder_info(ws.models.latest("pages") / "encoders")
        with open_runtime(ws.settings, workers=1, progress=(phases := Phases())) as runtime:
            rebuild_clusters(ws, runtime, info.identity, info.image_width)
        phases.start("", 0)
        query = "SELECT max(n) FROM (SELECT cluster, count(*) n FROM pages WHERE cluster > 0 GROUP BY 1, nearest_type)"
        right = sum(count for (count,) in ws.db.execute(f"{query} GROUP BY cluster"))
        found = clusters(ws)
        print(f"{len(found)} clusters; {right / ws.pages.ledger().pages:.3f} of pages in the right one")
        name_cluster(ws, found[0].id, "named", "benchmark")


def timed(name: str, work: Callable[[], object]) -> None:
    work()
    start = time.process_time()
    work()
    print(f"{name}: {1000 * (time.process_time() - start):.0f} ms")


def searching(ws: Workspace) -> None:
    timed("cluster gallery", lambda: clusters(ws))
    for text in ("the", '"the report"', "warr*", "a*"):
        timed(f"search {text}", lambda text=text: search(ws, text))
    timed("search the, of one type", lambda: search(ws, "the", "type 0"))
    timed("regex, to the last page", lambda: search_regex(ws, r"warrant\s+no\.? ?\d+"))
    timed("draw mix", lambda: draw(ws))
    timed("draw mix of documents", lambda: draw(ws, unit="documents"))
    timed("draw uniform", lambda: draw(ws, "uniform"))
    timed("draw per cluster", lambda: draw(ws, "cluster"))
    typical = clusters(ws)[0].typical
    timed("suggestions", lambda: suggestions(ws, typical))


def reviewing(root: Path) -> None:
    """The labels are put back, or the next run would have them to catch up with."""
    labels = (root / "labels.sqlite").read_bytes()
    with Workspace(root) as ws:
        requests(ws, next(ws.documents()).pages[0])
    (root / "labels.sqlite").write_bytes(labels)


def adding(trained: Path, root: Path, scanned: float) -> None:
    pile = generate_pile(root.parent / "added", DOCUMENTS_ADDED, scanned=scanned, seed=2)
    print(f"Adding {sum(each.pages for each in pile.documents)} pages, {scanned:.0%} of them scans")
    for workspace in (trained, root):
        cost = measure(copy := shutil.copytree(workspace, root.with_name("adding")), "run", pile.pdf, "--workers", 1)
        print(f"  to {workspace.name}: {cost.cpu:.1f} s of CPU, {cost.wall:.1f} s elapsed, peak {cost.main:.0f} MB")
        shutil.rmtree(copy)


def exports(trained: Path, root: Path, formats: list[str]) -> None:
    """PDF is left out, since the made-up pages have no originals."""
    for kind in formats:
        small, large = (export_cost(workspace, kind) for workspace in (trained, root))
        print(
            f"Export {kind}: peak {small.main:.0f} MB for {trained.name}, {large.main:.0f} MB for {root.name}", end=""
        )
        print(f" in {large.cpu:.0f} s of CPU")


def apart(function: Callable[..., None], *arguments: object) -> None:
    """In a process of its own, so that the peak of memory is its own."""
    (process := multiprocessing.Process(target=function, args=arguments)).start()
    process.join()
    if process.exitcode:
        raise SystemExit(process.exitcode)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--per-file", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--scanned", type=float, default=1.0, help="the share of the added pages that are scans")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    args = parser.parse_args()
    trained = trained_workspace(args.folder)
    if not (root := args.folder / f"{args.pages}-pages-{args.per_file}-a-file").exists():
        apart(build, trained, root, args.pages, args.per_file)
        apart(discovery, root)
    if "search" in args.only:
        with Workspace(root) as ws:
            searching(ws)
    if "requests" in args.only:
        reviewing(root)
    if "adding" in args.only:
        adding(trained, root, args.scanned)
    if "exports" in args.only:
        exports(trained, root, args.formats)


if __name__ == "__main__":
    main()
