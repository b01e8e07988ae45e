"""Finding redactions in the pixels of an upright page."""

from unbinder.reading.redactions.verdict import find_redactions

__all__ = ["find_redactions"]
