"""Each page's status and verdict, and the documents, in tables that can be counted and filtered quickly."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from unbinder.payload import from_json, to_json
from unbinder.records.documents import Document, PageId, PageVerdict
from unbinder.workspace.database import transaction
from unbinder.workspace.files import HAS_PAGES

DOCUMENTS_PER_READ = 500


@dataclass(frozen=True, slots=True)
class Ledger:
    """Pages in = ok + blank + failed + pending, and a finished run leaves none pending."""

    pages: int
    ok: int
    blank: int
    failed: int
    covered_text: int
    files: int
    failed_files: int
    skipped_files: int
    duplicate_files: int

    @property
    def pending(self) -> int:
        return self.pages - self.ok - self.blank - self.failed

    @property
    def clean(self) -> bool:
        return not (self.failed or self.failed_files or self.pending)


@dataclass(frozen=True, slots=True)
class PageRow:
    id: PageId
    status: str = "pending"
    reason: str = ""
    covered_text: bool = False
    verdict: PageVerdict | None = None
    cluster: int | None = None


class Pages:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def record(self, page: PageId, status: str, reason: str, covered_text: bool, text: str) -> None:
        ((row,),) = self.db.execute(
            """INSERT INTO pages (fileid, number, status, reason, covered_text) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET status = excluded.status, reason = excluded.reason,
            covered_text = excluded.covered_text RETURNING id""",
            (*page, status, reason, covered_text),
        ).fetchall()
        self.db.execute("REPLACE INTO page_text (rowid, text) VALUES (?, ?)", (row, text))

    def purge_index(self) -> None:
        """The search index only marks the words of a replaced or removed page as deleted, until it is merged."""
        self.db.execute("INSERT INTO page_text (page_text) VALUES ('optimize')")

    def get(self, page: PageId) -> PageRow:
        return next(self.where("fileid = ? AND number = ?", *page), PageRow(page))

    def where(self, condition: str, *values: object) -> Iterator[PageRow]:
        """The rows that meet an SQL condition on the `pages` table. It may end in ORDER BY and LIMIT."""
        rows = self.db.execute(
            f"""SELECT fileid, number, status, reason, covered_text, cluster, page_type, nearest_type, confidence,
            starts_document, start_confidence, docid, scores, labelled FROM pages WHERE {condition}""",
            values,
        )
        for fileid, number, status, reason, covered, cluster, *verdict in rows:
            kind, nearest, confidence, starts, front, docid, scores, labelled = verdict
            decided = (
                None
                if docid is None
                else PageVerdict(
                    kind, nearest, confidence, bool(starts), front, docid, json.loads(scores), bool(labelled)
                )
            )
            yield PageRow(PageId(fileid, number), status, reason, bool(covered), decided, cluster)

    def text(self, page: PageId) -> str:
        query = "SELECT text FROM page_text WHERE rowid = (SELECT id FROM pages WHERE fileid = ? AND number = ?)"
        row = self.db.execute(query, page).fetchone()
        return row[0] if row else ""

    def record_split(
        self, pages: Sequence[PageId], verdicts: Sequence[PageVerdict], documents: Iterable[Document]
    ) -> None:
        """Replace the verdicts and documents of the files that these pages make up."""
        with transaction(self.db):
            self.db.executemany("DELETE FROM documents WHERE fileid = ?", {(page.fileid,) for page in pages})
            self.db.executemany(
                """UPDATE pages SET page_type = ?, nearest_type = ?, confidence = ?, starts_document = ?,
                start_confidence = ?, docid = ?, scores = ?, labelled = ? WHERE fileid = ? AND number = ?""",
                (
                    (
                        *(v.page_type, v.nearest_type, v.confidence, v.starts_document, v.start_confidence, v.docid),
                        *(json.dumps(v.scores), v.labelled, *page),
                    )
                    for page, v in zip(pages, verdicts, strict=True)
                ),
            )
            self.db.executemany(
                "INSERT INTO documents VALUES (?, ?, ?, ?, ?)",
                ((doc.docid, *doc.pages[0], doc.type, to_json(doc).decode()) for doc in documents),
            )

    def documents(self, fileid: str) -> Iterator[Document]:
        """The documents that start in a file. No read is left open, so the caller may write between them."""
        query, last = "SELECT number, record FROM documents WHERE fileid = ? AND number > ? ORDER BY number LIMIT ?", 0
        while rows := self.db.execute(query, (fileid, last, DOCUMENTS_PER_READ)).fetchall():
            yield from (from_json(Document, record) for _, record in rows)
            last = rows[-1][0]

    def document(self, docid: str) -> Document | None:
        row = self.db.execute("SELECT record FROM documents WHERE docid = ?", (docid,)).fetchone()
        return row and from_json(Document, row[0])

    def documents_by_type(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT type, count(*) FROM documents GROUP BY type ORDER BY 2 DESC, 1"))

    def ledger(self) -> Ledger:
        pages = dict(self.db.execute("SELECT status, count(*) FROM pages GROUP BY status"))
        files = dict(self.db.execute("SELECT status, count(*) FROM files GROUP BY status"))
        return Ledger(
            pages=self.db.execute(f"SELECT coalesce(sum(pages), 0) FROM files WHERE {HAS_PAGES}").fetchone()[0],
            ok=pages.get("ok", 0),
            blank=pages.get("blank", 0),
            failed=pages.get("failed", 0),
            covered_text=self.db.execute("SELECT count(*) FROM pages WHERE covered_text").fetchone()[0],
            files=sum(files.values()),
            failed_files=files.get("failed", 0),
            skipped_files=files.get("skipped", 0),
            duplicate_files=files.get("duplicate", 0),
        )
