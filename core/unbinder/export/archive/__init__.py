"""The location matrix: a file taken apart into components, each stored with its place, and put back together."""

from unbinder.export.archive.pack import Packed, pack_pages
from unbinder.export.archive.restore import Restored, restore_archive

__all__ = ["Packed", "Restored", "pack_pages", "restore_archive"]
