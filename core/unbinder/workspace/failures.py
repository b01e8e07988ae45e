"""Which stage failed on which page, and why."""

import sqlite3
from collections.abc import Iterable

from unbinder.records.documents import Failure, PageId
from unbinder.workspace.database import transaction
from unbinder.workspace.results import READ


class Failures:
    """The faults of stages after reading. A page that could not be read says so in its status instead."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def replace(self, stage: str, pages: Iterable[PageId], failures: Iterable[Failure]) -> None:
        """Store a stage's failures on these pages, in place of its earlier ones."""
        with transaction(self.db):
            query = "DELETE FROM failures WHERE fileid = ? AND number = ? AND stage = ?"
            self.db.executemany(query, ((*page, stage) for page in pages))
            rows = ((*each.page, stage, each.reason) for each in failures if stage != READ)
            self.db.executemany("REPLACE INTO failures VALUES (?, ?, ?, ?)", rows)

    def at(self, page: PageId) -> list[Failure]:
        rows = self.db.execute("SELECT stage, reason FROM failures WHERE fileid = ? AND number = ?", page)
        return [Failure(page, *row) for row in rows]

    def retry(self) -> None:
        """Have the next run try again whatever failed."""
        unread = "SELECT fileid, number FROM pages WHERE status = 'failed'"
        faults = """SELECT fileid, number, stage FROM failures UNION SELECT first.fileid, first.number, stage
            FROM failures JOIN pages USING (fileid, number) JOIN documents AS first USING (docid)
            WHERE stage NOT IN (SELECT stage FROM results WHERE (fileid, number) = (pages.fileid, pages.number))"""
        with transaction(self.db):
            files = f"SELECT fileid FROM ({unread}) UNION SELECT fileid FROM ({faults})"
            self.db.execute(f"DELETE FROM finished WHERE fileid IN ({files})")
            self.db.execute(f"DELETE FROM results WHERE (fileid, number) IN ({unread})")
            self.db.execute(f"UPDATE results SET key = '' WHERE (fileid, number, stage) IN ({faults})")
