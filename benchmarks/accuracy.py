"""Score a workspace against sheets of true labels, of the kinds that `unbinder labels import` reads.

    python benchmarks/accuracy.py WS pages.csv regions.csv links.csv codes.csv

The sheets are not stored. Whatever people have labelled in the workspace is left out, since its results repeat them.
Give a sheet of links after the sheet of its regions. `unbinder evaluate values` scores a sheet of values.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from unbinder.errors import UnbinderError
from unbinder.pipeline.stages import TAGS
from unbinder.predict.regions.anchoring import apply_labels
from unbinder.predict.regions.units import cut_page
from unbinder.queries.coders import codings
from unbinder.queries.stored import suggested_codes
from unbinder.records.labels import RegionLabel
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Labels, open_labels
from unbinder_serving import api
from unbinder_serving.cli.terminal import show_table, working_in
from unbinder_training.regions.scoring import Tally, tally_page
from unbinder_training.scores import Counts, compare, per_label

Score = tuple[str, int, float]
"""A measure, how many items it was taken on, and its value."""


def read_truth(ws: Workspace, sheets: Sequence[Path]) -> Labels:
    own, truth = ws.labels, Labels(open_labels(None))
    ws.labels = truth
    try:
        for sheet in sheets:
            api.import_labels(ws, sheet, who="truth")
    finally:
        ws.labels = own
    return truth


def page_scores(ws: Workspace, truth: Labels) -> Iterator[Score]:
    """A page with no verdict counts as wrong."""
    given = ws.labels.pages()
    pages = [(label, ws.pages.get(page).verdict) for page, label in truth.pages().items() if page not in given]
    if typed := [bool(found and found.page_type == label.page_type) for label, found in pages if label.page_type]:
        yield "page type accuracy", len(typed), fmean(typed)
    if known := [(label, found) for label, found in pages if label.starts_document is not None]:
        starts = (label.page for label, _ in known if label.starts_document)
        found_starts = (label.page for label, found in known if found and found.starts_document)
        yield "document start F1", len(known), compare(starts, found_starts).f1


def region_scores(ws: Workspace, truth: Labels) -> Iterator[Score]:
    pages = set(truth.labelled_pages(RegionLabel)) - set(ws.labels.labelled_pages(RegionLabel))
    total = Tally()
    for page in sorted(pages):
        if not (parsed := ws.parsed(page)):
            raise UnbinderError(f"page {page.number} of {page.fileid} has not been read; finish with `unbinder run`")
        gold = apply_labels(parsed, Tags(), truth.regions(*page), truth.links(*page))
        total += tally_page(cut_page(parsed, "words"), gold, ws.results.get(TAGS, page) or Tags(), marks_starts=True)
    if pages:
        yield from ((f"regions: {name.replace('_f1', ' F1')}", len(pages), f1) for name, f1 in total.scores.items())


def code_scores(ws: Workspace, truth: Labels) -> Iterator[Score]:
    coded = codings(ws)
    true = [(docid, label) for label in truth.codes() if (docid := ws.pages.docid(label.page)) and docid not in coded]
    documents = {docid for docid, _ in true}
    given = ((docid, code) for docid, label in true for code in label.codes)
    found = ((docid, code) for docid in documents for code in suggested_codes(ws, docid).codes)
    if by_code := per_label(given, found).values():
        yield "codes: micro F1", len(documents), sum(by_code, Counts()).f1
        yield "codes: macro F1", len(documents), fmean(counts.f1 for counts in by_code)


def accuracy(ws: Workspace, sheets: Sequence[Path]) -> list[Score]:
    truth = read_truth(ws, sheets)
    scores = [score for measure in (page_scores, region_scores, code_scores) for score in measure(ws, truth)]
    if not scores:
        raise UnbinderError("the sheets hold no page, region or code label that the workspace has not been given")
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("sheets", type=Path, nargs="+")
    args = parser.parse_args()
    if not (args.workspace / "results.sqlite").exists():
        parser.error(f"{args.workspace} is not a workspace")
    try:
        with working_in(args.workspace) as (ws, progress):
            api.refresh(ws, progress=progress)
            show_table(("Measure", "Pages or documents", "Score"), accuracy(ws, args.sheets))
    except UnbinderError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
