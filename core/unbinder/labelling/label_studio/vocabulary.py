"""The names and digests that writing and reading Label Studio's tasks share."""

from unbinder.payload import key_of
from unbinder.records.labels import LinkLabel, PageLabel, RegionLabel

IMAGE, TYPE, START, REGION = "image", "page_type", "starts_document", "label"
"""The names of the tags in the labelling interface."""
STARTS = {True: "starts a document", False: "continues a document"}

PlacedLabel = PageLabel | RegionLabel | LinkLabel


def fingerprint(label: PlacedLabel) -> str:
    """A digest that is the same for a label before and after a round trip, which gives boxes as percentages."""
    match label:
        case PageLabel():
            return key_of(label.page_type, label.starts_document)
        case RegionLabel():
            return key_of(label.label, sorted(box.rounded() for box in label.boxes))
        case LinkLabel():
            return key_of([sorted(box.rounded() for box in end) for end in (label.key, label.value)])
