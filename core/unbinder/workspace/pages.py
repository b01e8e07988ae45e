"""Each page's status and verdict, and the documents, in tables that can be counted and filtered quickly."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from unbinder.payload import from_json, to_json
from unbinder.records.documents import UNKNOWN, Document, PageId, PageVerdict
from unbinder.workspace.broken_words import indexed_text, printed_text
from unbinder.workspace.database import purge_text_index, transaction
from unbinder.workspace.files import HAS_PAGES

DOCUMENTS_PER_READ = 500


@dataclass(frozen=True, slots=True)
class Ledger:
    """The count of pages and files by status.

    Pages in = ok + blank + failed + pending, and a finished run leaves none pending.
    """

    pages: int
    ok: int
    blank: int
    failed: int
    covered_text: int
    files: int
    failed_files: int
    skipped_files: int
    duplicate_files: int
    replaced_files: int = 0
    stage_failures: int = 0
    """Faults in stages after reading, which leave a page's words as they were read."""

    @property
    def pending(self) -> int:
        return self.pages - self.ok - self.blank - self.failed

    @property
    def clean(self) -> bool:
        return not (self.failed or self.failed_files or self.stage_failures or self.pending)


@dataclass(frozen=True, slots=True)
class PageRow:
    id: PageId
    status: str = "pending"
    reason: str = ""
    covered_text: bool = False
    verdict: PageVerdict | None = None
    cluster: int | None = None


class PageColumns(NamedTuple):
    """Many pages, as a list for each attribute."""

    fileids: list[str]
    numbers: list[int]
    types: list[str]
    confidences: list[int]
    """In millionths."""
    clusters: list[int]


class Problem(NamedTuple):
    """A file or a page that failed or was skipped."""

    file: str
    page: int | None
    status: str
    reason: str


class Pages:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def record(self, page: PageId, status: str, reason: str, covered_text: bool, text: str) -> None:
        """Store a page's status, and index its text for search."""
        ((row,),) = self.db.execute(
            """INSERT INTO pages (fileid, number, status, reason, covered_text) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET status = excluded.status, reason = excluded.reason,
            covered_text = excluded.covered_text RETURNING id""",
            (*page, status, reason, covered_text),
        ).fetchall()
        self.db.execute("REPLACE INTO page_text (rowid, text) VALUES (?, ?)", (row, indexed_text(text)))

    def has_word(self, word: str) -> bool:
        """Whether any page has this word, which must be letters and digits alone."""
        return bool(self.db.execute("SELECT 1 FROM page_text WHERE page_text MATCH ?", (f'"{word}"',)).fetchone())

    def purge_index(self) -> None:
        """Erase the words of replaced and removed pages from the search index."""
        purge_text_index(self.db)

    def get(self, page: PageId) -> PageRow:
        return next(self._where("fileid = ? AND number = ?", *page), PageRow(page))

    def with_status(self, *statuses: str, limit: int = -1) -> Iterator[PageRow]:
        marks = ", ".join("?" * len(statuses))
        return self._where(f"status IN ({marks}) ORDER BY fileid, number LIMIT ?", *statuses, limit)

    def any_readable(self) -> bool:
        return any(self._where("status = 'ok' LIMIT 1"))

    def readable(self, fileid: str) -> list[PageId]:
        query = "SELECT fileid, number FROM pages WHERE fileid = ? AND +status = 'ok'"
        return [PageId(*row) for row in self.db.execute(query, (fileid,))]

    def embedded(self, typed: bool, at_once: int) -> Iterator[list[tuple[str, int]]]:
        """In batches, the readable pages of embedded files that are `unknown`, or those that are not."""
        cursor = self.db.execute(
            f"""SELECT fileid, number FROM pages WHERE status = 'ok' AND page_type {"IS NOT" if typed else "IS"} ?
            AND fileid IN (SELECT fileid FROM finished WHERE stage = 'embedding')""",
            (UNKNOWN,),
        )
        return iter(lambda: cursor.fetchmany(at_once), [])

    def columns(self, first_pages: bool) -> PageColumns:
        """The readable pages, or with `first_pages` those that start documents."""
        # Whole columns come as text: a row at a time takes several times as long.
        row = self.db.execute(
            f"""SELECT json_group_array(fileid), json_group_array(number), json_group_array(coalesce(page_type, ?)),
            json_group_array(CAST(1e6 * coalesce(confidence, 0) AS INTEGER)), json_group_array(coalesce(cluster, 0))
            FROM pages NOT INDEXED WHERE {"starts_document" if first_pages else "status = 'ok'"}""",
            (UNKNOWN,),
        ).fetchone()
        return PageColumns(*map(json.loads, row))

    def problems(self, offset: int, limit: int) -> tuple[int, list[Problem]]:
        """How many files and pages failed or were skipped, and some of them: files first."""
        listed = f"""SELECT name, NULL AS number, status, json_extract(record, '$.reason'), position FROM files
            WHERE status IN ('failed', 'skipped')
            UNION ALL SELECT name, number, 'failed', reason, position FROM (
                SELECT fileid, number, reason FROM pages WHERE status = 'failed'
                UNION ALL SELECT fileid, number, 'the ' || stage || ' stage failed: ' || reason FROM failures
            ) CROSS JOIN files USING (fileid) WHERE {HAS_PAGES}
            UNION ALL SELECT '', NULL, 'failed', 'the ' || stage || ' stage failed: ' || reason, '' FROM failures
            WHERE fileid = '' """
        query = f"SELECT * FROM ({listed}) ORDER BY status, number IS NOT NULL, position, number LIMIT ? OFFSET ?"
        problems = [Problem(*row[:4]) for row in self.db.execute(query, (limit, offset))]
        return self.db.execute(f"SELECT count(*) FROM ({listed})").fetchone()[0], problems

    def _where(self, condition: str, *values: object) -> Iterator[PageRow]:
        """The rows that meet an SQL condition on the `pages` table. It may end in ORDER BY and LIMIT."""
        rows = self.db.execute(
            f"""SELECT fileid, number, status, reason, covered_text, cluster, page_type, nearest_type, confidence,
            starts_document, start_confidence, docid, scores, labelled FROM pages WHERE {condition}""",
            values,
        )
        for fileid, number, status, reason, covered, cluster, *verdict in rows:
            yield PageRow(PageId(fileid, number), status, reason, bool(covered), _verdict(verdict), cluster)

    def text(self, page: PageId) -> str:
        query = "SELECT text FROM page_text WHERE rowid = (SELECT id FROM pages WHERE fileid = ? AND number = ?)"
        row = self.db.execute(query, page).fetchone()
        return printed_text(row[0]) if row else ""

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
        query = "SELECT number, record FROM documents WHERE fileid = ? AND number > ? ORDER BY number LIMIT ?"
        last = 0
        while rows := self.db.execute(query, (fileid, last, DOCUMENTS_PER_READ)).fetchall():
            yield from (from_json(Document, record) for _, record in rows)
            last = rows[-1][0]

    def document(self, docid: str) -> Document | None:
        row = self.db.execute("SELECT record FROM documents WHERE docid = ?", (docid,)).fetchone()
        return row and from_json(Document, row[0])

    def docid(self, page: PageId) -> str:
        """The id of a page's document; empty if it is in none."""
        row = self.db.execute("SELECT docid FROM pages WHERE fileid = ? AND number = ?", page).fetchone()
        return (row and row[0]) or ""

    def document_at(self, page: PageId) -> Document | None:
        return self.document(self.docid(page))

    def first_pages(self, kind: str = "", limit: int = -1) -> dict[str, PageId]:
        """The first page of every document, or of those of a type, by docid.

        Ids are hashes, so the first few are a fair sample.
        """
        query = "SELECT docid, fileid, number FROM documents WHERE ? IN ('', type) ORDER BY docid LIMIT ?"
        return {docid: PageId(*page) for docid, *page in self.db.execute(query, (kind, limit))}

    def listed_documents(self, kind: str, offset: int, limit: int) -> list[Document]:
        """A stretch of the documents of a type, or of all if `kind` is empty, in the collection's order."""
        query = f"""SELECT documents.record FROM files CROSS JOIN documents USING (fileid)
            WHERE {HAS_PAGES} AND ? IN ('', +type) ORDER BY position, name, number LIMIT ? OFFSET ?"""
        return [from_json(Document, record) for (record,) in self.db.execute(query, (kind, limit, offset))]

    def next_of_type(self, document: Document) -> str | None:
        """The id of the next document of the same type, in the collection's order."""
        row = self.db.execute(
            f"""WITH here AS (SELECT position, name FROM files WHERE fileid = :fileid AND {HAS_PAGES})
            SELECT docid FROM here, files CROSS JOIN documents USING (fileid)
            WHERE (files.position, files.name) >= (here.position, here.name) AND {HAS_PAGES}
            AND (fileid != :fileid OR number > :number) AND +type = :type
            ORDER BY files.position, files.name, number LIMIT 1""",
            {**document.pages[0]._asdict(), "type": document.type},
        ).fetchone()
        return row and row[0]

    def documents_by_type(self) -> dict[str, int]:
        """How many documents there are of each type, commonest first."""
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
            replaced_files=files.get("replaced", 0),
            stage_failures=self.db.execute("SELECT count(*) FROM failures").fetchone()[0],
        )


def _verdict(columns: Sequence[Any]) -> PageVerdict | None:
    """The verdict in a row of `pages`; None until the page's file has been split."""
    page_type, nearest_type, confidence, starts, start_confidence, docid, scores, labelled = columns
    if docid is None:
        return None
    return PageVerdict(
        page_type, nearest_type, confidence, bool(starts), start_confidence, docid, json.loads(scores), bool(labelled)
    )
