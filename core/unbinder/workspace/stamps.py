"""The stamps of a workspace's pages."""

from unbinder.records.documents import PageId
from unbinder.records.stamps import PageStamps
from unbinder.workspace import Workspace

STAMPS = "stamps"


def page_stamps(ws: Workspace, page: PageId) -> PageStamps:
    return ws.results.load(STAMPS, PageStamps, page) or PageStamps()
