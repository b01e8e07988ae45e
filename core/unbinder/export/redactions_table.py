"""The `redactions` table: the log of what was withheld, where, and on what ground."""

from collections.abc import Iterator
from dataclasses import asdict

from unbinder.export.table import (
    BOX_COLUMNS,
    DOCUMENT_PLACE_COLUMNS,
    Columns,
    ExportTable,
)
from unbinder.extract.withholding_log import log_entries
from unbinder.reading.redactions.codes import citations
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps
from unbinder.workspace.withholding import withholding_pages

COLUMNS: Columns = {
    **{**DOCUMENT_PLACE_COLUMNS, "stamp": str, "state": str, "confidence": float, "style": str},
    **{"codes": str, "code_source": str, **BOX_COLUMNS, "width": float, "height": float, "share_of_page": float},
    **{"pages_withheld": int, "words_before": str, "words_after": str},
}


def redactions_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[dict[str, object]]:
        for name, page, docid, withholding in withholding_pages(ws):
            place = {"docid": docid, "file": name, "page": page.number, "stamp": page_stamps(ws, page).text}
            if count := withholding.pages_withheld:
                slip = {"state": "found", "style": "slip sheet", "pages_withheld": count}
                yield place | slip | {"codes": _spelt(withholding.slip_codes)}
            if not (withholding.redactions or withholding.doubtful) or not (parsed := ws.parsed(page)):
                continue
            for entry in log_entries(parsed):
                size = {"width": round(entry.box.width, 2), "height": round(entry.box.height, 2)}
                yield asdict(entry) | place | entry.box._asdict() | size | {"codes": _spelt(entry.codes)}

    return ExportTable("redactions", COLUMNS, ([row.get(column) for column in COLUMNS] for row in rows()))


def _spelt(codes: str) -> str:
    return ";".join(sorted(citations(codes)))
