"""CPU time and memory of discovery, search and sampling on a made-up collection of any size.

    python benchmarks/big_collection.py FOLDER --pages 100000

The folder gets a workspace of about 5 kB a page, which later runs reuse.
"""

import argparse
import multiprocessing
import resource
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from unbinder.pipeline import embedding, page_level
from unbinder.predict.pages.documents import gather_documents
from unbinder.progress import Progress
from unbinder.records.cues import PageCues
from unbinder.records.documents import IndexedFile, PageId, PageVerdict
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace, stages
from unbinder.workspace.database import transaction
from unbinder.workspace.search import search, search_regex
from unbinder_serving.runtime import open_runtime
from unbinder_training.discovery import clusters, name_cluster
from unbinder_training.discovery.finding import rebuild_clusters
from unbinder_training.sampling import draw, suggestions

PAGES_PER_FILE, KINDS, WORDS_PER_PAGE, LABELS = 1000, 40, 200, 1000
IMAGE_WIDTH, WIDTH = 512, 896


def build(root: Path, pages: int) -> None:
    """Kinds and words are both Zipf-distributed. A page's cluster is right when it matches its nearest type."""
    random = np.random.default_rng(0)
    centres, shares = random.standard_normal((KINDS, WIDTH), np.float32), 1 / np.arange(1, KINDS + 1)
    words = np.array(["".join(letters) for letters in random.choice(list("abcdefghiklmnoprstu"), (20_000, 6))], object)
    words[:3] = "the", "report", "warrant"
    with Workspace(root) as ws:
        for number in range(pages // PAGES_PER_FILE):
            fileid, kinds = random.bytes(8).hex(), random.choice(KINDS, PAGES_PER_FILE, p=shares / shares.sum())
            vectors = centres[kinds] + 0.6 * random.standard_normal((PAGES_PER_FILE, WIDTH), np.float32)
            texts = map(" ".join, words[(random.zipf(1.3, (PAGES_PER_FILE, WORDS_PER_PAGE)) - 1) % len(words)].tolist())
            ids, verdicts = [PageId(fileid, at + 1) for at in range(PAGES_PER_FILE)], []
            with transaction(ws.db):
                ws.files.add(IndexedFile(f"{number}.pdf", f"/{number}.pdf", fileid, "", "", 0, PAGES_PER_FILE, "ok"))
                for page, kind, vector, text in zip(ids, kinds, vectors.astype(np.float16), texts, strict=True):
                    ws.pages.record(page, "ok", "", False, text)
                    ws.results.put(stages.EMBEDDING, page, "made up", vector.tobytes())
                    ws.results.put(stages.CUES, page, "", PageCues(text, readable=True))
                    name, sure = f"type {kind % 5}", round(random.uniform(0.8, 1), 4)
                    verdicts.append(PageVerdict(name, str(kind), sure, True, 0.9, page.docid, {name: sure}))
                ws.pages.record_split(ids, verdicts, gather_documents(ids, verdicts))
                for level in (page_level.LEVEL, embedding.LEVEL):
                    ws.results.finish(level, fileid, "made up")
        ws.labels.add([PageLabel(page, "type 0", True) for page in ids[:LABELS]], "benchmark")


class Phases(Progress):
    def __init__(self) -> None:
        self.activity, self.since = "Choosing pages", time.process_time()

    def start(self, activity: str, total: int) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{self.activity}: {time.process_time() - self.since:.1f} s, peak so far {peak:.0f} MB")
        self.activity, self.since = activity, time.process_time()


def timed(name: str, work: Callable[[], object]) -> None:
    work()
    start = time.process_time()
    work()
    print(f"{name}: {1000 * (time.process_time() - start):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    args = parser.parse_args()
    if not (root := args.folder / f"{args.pages}-pages").exists():
        # Built in a process of its own, so that the peak below is discovery's.
        (builder := multiprocessing.Process(target=build, args=(root, args.pages))).start()
        builder.join()
    with Workspace(root) as ws:
        with open_runtime(ws.settings, workers=1, progress=(phases := Phases())) as runtime:
            rebuild_clusters(ws, runtime, "made up", IMAGE_WIDTH)
        phases.start("", 0)
        query = "SELECT max(n) FROM (SELECT cluster, count(*) n FROM pages WHERE cluster > 0 GROUP BY 1, nearest_type)"
        right = sum(count for (count,) in ws.db.execute(f"{query} GROUP BY cluster"))
        found = clusters(ws)
        print(f"{len(found)} clusters for {KINDS} kinds; {right / args.pages:.3f} of pages in the right one")
        name_cluster(ws, found[0].id, "named", "benchmark")
        timed("cluster gallery", lambda: clusters(ws))
        for text in ("the", '"the report"', "warr*", "a*"):
            timed(f"search {text}", lambda text=text: search(ws, text))
        timed("search the, of one type", lambda: search(ws, "the", "type 0"))
        timed("regex, every page", lambda: search_regex(ws, r"warrant\s+no\.? ?\d+"))
        timed("draw mix", lambda: draw(ws))
        timed("draw mix of documents", lambda: draw(ws, unit="documents"))
        timed("draw uniform", lambda: draw(ws, "uniform"))
        timed("draw per cluster", lambda: draw(ws, "cluster"))
        timed("suggestions", lambda: suggestions(ws, found[0].typical))


if __name__ == "__main__":
    main()
