"""Settings for indexing files."""

import re

from unbinder.config.section import Section
from unbinder.records.documents import IndexedFile


class IndexSettings(Section):
    metadata: tuple[re.Pattern[str], ...] = ()
    """Searched in each file's batch/name; their named groups become columns."""
    continuations: tuple[re.Pattern[str], ...] = ()
    """A file whose name one of these finds carries on from the file before it, so a document may cross into it."""

    @property
    def metadata_names(self) -> list[str]:
        return list(dict.fromkeys(name for pattern in self.metadata for name in pattern.groupindex))

    def metadata_of(self, file: IndexedFile) -> dict[str, str]:
        matches = filter(None, (pattern.search(f"{file.batch}/{file.name}") for pattern in self.metadata))
        return {name: value for match in matches for name, value in match.groupdict().items() if value is not None}
