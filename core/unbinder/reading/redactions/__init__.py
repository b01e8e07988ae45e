"""Finding redactions in the pixels of an upright page."""

from unbinder.reading.redactions.detector import Detection, find_redactions

__all__ = ["Detection", "find_redactions"]
