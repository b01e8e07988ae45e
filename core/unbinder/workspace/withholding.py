"""What a workspace's pages withhold, from small results that can be gone through without their readings."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from unbinder.payload import decode, encode
from unbinder.records.documents import PageId
from unbinder.records.withholding import Withholding
from unbinder.workspace import Workspace
from unbinder.workspace.files import HAS_PAGES
from unbinder.workspace.results import WITHHOLDING


class WithholdingPage(NamedTuple):
    file: str
    page: PageId
    docid: str | None
    withholding: Withholding


def page_withholding(ws: Workspace, page: PageId) -> Withholding:
    return ws.results.load(WITHHOLDING, Withholding, page) or Withholding()


def withholding_pages(ws: Workspace) -> Iterator[WithholdingPage]:
    """In order, the pages that withhold something, may do, or say that they do."""
    query = f"""SELECT name, fileid, number, docid, payload FROM (
            SELECT fileid, number, payload, docid FROM results CROSS JOIN pages USING (fileid, number)
            WHERE stage = '{WITHHOLDING}' AND payload != ?
        ) CROSS JOIN files USING (fileid) WHERE {HAS_PAGES} ORDER BY position, name, number"""
    decoded = cache(partial(decode, Withholding))
    for name, fileid, number, docid, payload in ws.db.execute(query, (encode(Withholding()),)).fetchall():
        yield WithholdingPage(name, PageId(fileid, number), docid, decoded(payload))


def unexplained(pages: list[WithholdingPage]) -> list[WithholdingPage]:
    """The pages that cite a code and have no box, or say that their document withholds something when it has none."""
    explained = {
        each.docid or each.page for each in pages if each.withholding.redactions or each.withholding.pages_withheld
    }
    return [
        each
        for each in pages
        if each.withholding.loose_code or (each.withholding.says and (each.docid or each.page) not in explained)
    ]
