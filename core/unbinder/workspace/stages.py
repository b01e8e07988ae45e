"""The results that a workspace stores for each page or document."""

from unbinder.payload import Stage
from unbinder.records.cues import PageCues
from unbinder.records.fields import DocumentFields
from unbinder.records.layout import Layout
from unbinder.records.reading import Reading
from unbinder.records.tags import Tags

READ = Stage("read", Reading)
LAYOUT = Stage("layout", Layout)
THUMBNAIL = Stage("thumbnail", bytes)
"""A small grey JPEG of the upright page."""
CUES = Stage("cues", PageCues)
EMBEDDING = Stage("embedding", bytes)
"""Half-precision numbers: the image vector, then the text vector."""
TAGS = Stage("tags", Tags)
FIELDS = Stage("fields", DocumentFields)
"""Stored under the document's first page."""
