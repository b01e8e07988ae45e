"""The `covered` table: where files hold text that they cover up, and why, without the words."""

from collections.abc import Iterable, Iterator

from unbinder.export.table import (
    BOX_COLUMNS,
    PLACE_COLUMNS,
    ExportTable,
)
from unbinder.geometry import enclose
from unbinder.pipeline import stages
from unbinder.records.page_view import shown
from unbinder.records.reading import CoveredText
from unbinder.workspace import Workspace


def covered_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        for file in ws.files.with_pages():
            for page in file.page_ids:
                if ws.pages.get(page).covered_text and (reading := ws.results.get(stages.READ, page)):
                    for run in _runs(reading.covered):
                        yield (file.name, page.number, run.cause, *shown(reading.frame, run.box))

    return ExportTable("covered", {**PLACE_COLUMNS, "cause": str, **BOX_COLUMNS}, rows())


def _runs(places: Iterable[CoveredText]) -> list[CoveredText]:
    """The places with neighbours in a line joined, since the width of each word would help to guess a name."""
    runs: list[CoveredText] = []
    for place in places:
        box = place.box
        if runs and runs[-1].cause == place.cause and box.padded(box.height, -box.height / 3).shared_area(runs[-1].box):
            runs[-1] = CoveredText(*enclose((runs[-1].box, box)), place.cause)
        else:
            runs.append(place)
    return runs
