"""Which cluster each page is in, and the names that people have given clusters."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from unbinder.records.documents import PageId
from unbinder.workspace.database import transaction


@dataclass(frozen=True, slots=True)
class ClusterName:
    """A name that a person gave a cluster, with the pages by which a later cluster can inherit it."""

    name: str
    model: str
    cluster: int
    size: int
    collection: int
    """How many pages had been clustered at the time."""
    anchors: tuple[PageId, ...]


class Clusters:
    def __init__(self, results: sqlite3.Connection, labels: sqlite3.Connection) -> None:
        self.db, self._labels = results, labels

    def assign(self, clusters: Mapping[PageId, int | None]) -> None:
        with transaction(self.db):
            query = "UPDATE pages SET cluster = ? WHERE fileid = ? AND number = ?"
            self.db.executemany(query, ((cluster, *page) for page, cluster in clusters.items()))

    def sizes(self) -> dict[int, int]:
        """How many pages each cluster has. Those in no cluster count under -1."""
        return dict(self.db.execute("SELECT cluster, count(*) FROM pages WHERE cluster IS NOT NULL GROUP BY cluster"))

    def members(self, cluster: int, offset: int = 0, limit: int = -1) -> list[PageId]:
        """A cluster's pages, in order. Give -1 for the pages that are in no cluster."""
        query = "SELECT fileid, number FROM pages WHERE cluster = ? ORDER BY fileid, number LIMIT ? OFFSET ?"
        return [PageId(*row) for row in self.db.execute(query, (cluster, limit, offset))]

    def of(self, pages: Iterable[PageId]) -> dict[PageId, int]:
        """The cluster of each of these pages that has been clustered."""
        query = """SELECT fileid, number, cluster FROM json_each(?) CROSS JOIN pages
            ON fileid = json_extract(value, '$[0]') AND number = json_extract(value, '$[1]') WHERE +cluster NOT NULL"""
        return {PageId(*page): cluster for *page, cluster in self.db.execute(query, (json.dumps(list(pages)),))}

    def add_name(self, given: ClusterName, who: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        row = (who, now, given.name, given.model, given.cluster, given.size, given.collection)
        query = "INSERT INTO cluster_names VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._labels.execute(query, (*row, json.dumps(given.anchors)))

    def names_given(self) -> list[ClusterName]:
        """Every name that was ever given, oldest first."""
        rows = self._labels.execute(
            "SELECT name, model, cluster, size, collection, anchors FROM cluster_names ORDER BY id"
        )
        return [
            ClusterName(name, model, cluster, size, collection, tuple(PageId(*page) for page in json.loads(anchors)))
            for name, model, cluster, size, collection, anchors in rows
        ]
