import runpy
from pathlib import Path

import pytest

from unbinder.pipeline.stages import CODES, TAGS
from unbinder.records.codes import Suggestion
from unbinder.records.tags import Link, TaggedRegion, Tags
from unbinder.spreadsheets.safe_csv import write_csv

accuracy = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/accuracy.py"))["accuracy"]


def test_each_kind_of_sheet_is_scored_on_what_the_workspace_was_not_taught(trained_ws, tmp_path):
    ws, labels = trained_ws, trained_ws.labels.counts()
    taught, *_, one, other = (document.pages[0] for document in ws.documents())
    lines = ws.parsed(one).layout.lines[:2]
    regions = tuple(
        TaggedRegion(name, tuple(line.words), 1) for name, line in zip(("key", "value"), lines, strict=True)
    )
    ws.results.put(TAGS, one, "", Tags(regions, (Link(1, 0, 1),)))
    ws.results.put(CODES, one, "", Suggestion(codes=("theft",)))
    sheets = {
        "file page page_type starts_document": [
            ("pile.pdf", page.number, kind, True)
            for page, kind in ((taught, "poem"), (one, ws.pages.get(one).verdict.page_type), (other, "poem"))
        ],
        "file page x0 y0 x1 y1 label region": [
            ("pile.pdf", one.number, *line.box, region.label, region.label)
            for line, region in zip(lines, regions, strict=True)
        ],
        "file page key_region value_region": [("pile.pdf", one.number, "key", "value")],
        "docid codes": [(one.docid, "theft;damage")],
    }
    for number, (columns, rows) in enumerate(sheets.items()):
        write_csv(tmp_path / f"{number}.csv", columns.split(), rows)

    scores = {name: value for name, _, value in accuracy(ws, sorted(tmp_path.glob("*.csv")))}
    assert scores == {
        "page type accuracy": 0.5,
        "document start F1": 1,
        **{f"regions: {name} F1": 1 for name in ("label", "macro", "region")},
        "regions: link F1": 0,
        "codes: micro F1": pytest.approx(2 / 3),
        "codes: macro F1": 0.5,
    }
    assert ws.labels.counts() == labels
