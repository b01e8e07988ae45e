"""What has been read and labelled so far, counted in the database."""

from unbinder.workspace import Workspace


def has_pages(ws: Workspace) -> bool:
    return any(ws.pages.where("status = 'ok' LIMIT 1"))


def page_types(ws: Workspace) -> dict[str, int]:
    """Labelled pages of each type, in the order that the types were first given."""
    return _count(ws, "page", "$.page_type")


def region_labels(ws: Workspace) -> dict[str, int]:
    return _count(ws, "region", "$.label")


def _count(ws: Workspace, kind: str, path: str) -> dict[str, int]:
    query = """SELECT json_extract(value, ?) AS name, count(*) FROM standing WHERE kind = ? AND name IS NOT NULL
        GROUP BY name ORDER BY min(id)"""
    return dict(ws.labels.db.execute(query, (path, kind)))
