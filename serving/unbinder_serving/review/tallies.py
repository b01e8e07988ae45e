"""What has been read and labelled so far, counted in the database."""

from unbinder.records.labels import PageLabel, RegionLabel
from unbinder.workspace import Workspace


def page_types(ws: Workspace) -> dict[str, int]:
    """Labelled pages of each type, in the order that the types were first given."""
    return ws.labels.tally(PageLabel, "page_type")


def region_labels(ws: Workspace) -> dict[str, int]:
    return ws.labels.tally(RegionLabel, "label")
