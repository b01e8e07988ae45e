"""The copies of one document, to compare side by side."""

from unbinder_serving import api
from unbinder_serving.review.state import Offset, Reply, Ws, screen_router

router = screen_router()


@router.get("/duplicates")
def group(ws: Ws, differing: bool = False, offset: Offset = 0) -> Reply:
    found = api.duplicates(ws, differing=differing, offset=offset, limit=1)
    return {"total": found.total, "copies": [copy for each in found.groups for copy in each.copies]}
