"""Searching the text of a collection, and placing a hit on its page."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.geometry import Box
from unbinder.records.documents import UNKNOWN, PageId, ParsedPage
from unbinder.records.page_view import shown
from unbinder.spelling import Spellings
from unbinder.user_regex import Span, UserRegex
from unbinder.workspace import Workspace
from unbinder.workspace.broken_words import indexed_text, joined_text, printed_spans, printed_text
from unbinder.workspace.stamps import page_stamps

LONGEST_QUERY = 1000
MOST_RANKED = 10_000
"""Ranking reads every hit, and says little of words this common. Such hits come in the order they were read."""
SNIPPET_BEFORE, SNIPPET_LENGTH = 60, 200
PAGES_PER_READ = 500

_TERM = re.compile(r'["“„«]([^"“”»]*)["“”»]?(\*?)|([^\s"“„«]+)')
# Unicode sets these two aside for a program's own use, so they stand for nothing in a page's text.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARKED = re.compile(f"{_OPEN}[^{_OPEN}{_CLOSE}]*{_CLOSE}")


@dataclass(frozen=True, slots=True)
class Hit:
    page: PageId
    file: str
    page_type: str
    docid: str
    snippet: str
    """Plain text, on one line."""
    marks: tuple[Span, ...]
    """Where the matches start and end in the snippet, counted in code points."""
    stamp: str = ""


@dataclass(frozen=True, slots=True)
class Hits:
    total: int = 0
    """Pages that match, whichever of them were asked for."""
    hits: tuple[Hit, ...] = ()


@dataclass(frozen=True, slots=True)
class RegexHits(Hits):
    matches: int = 0
    documents: int = 0
    by_type: dict[str, int] = field(default_factory=dict)
    """Pages that match, commonest type first."""
    searched: int = 0
    complete: bool = True
    """False when time ran out, and the counts are of the first `searched` pages alone."""


def search(ws: Workspace, query: str, page_type: str | None = None, offset: int = 0, limit: int = 20) -> Hits:
    """Pages with every word of the query, best first. "Quoted words" are a phrase, and `arrest*` is a prefix."""
    if not (expression := _expression(query)):
        return Hits()
    # The plus keeps SQLite from searching the text once for each page of the type.
    of_type = "AND +rowid IN (SELECT id FROM pages WHERE page_type = :type)" if page_type else ""
    matching = f"FROM page_text WHERE page_text MATCH :query {of_type}"
    values = {"query": expression, "type": page_type, "limit": limit, "offset": offset}
    (total,) = ws.db.execute(f"SELECT count(*) {matching}", values).fetchone()
    order = "bm25(page_text), rowid" if total <= MOST_RANKED else "rowid"
    rows = ws.db.execute(f"SELECT rowid {matching} ORDER BY {order} LIMIT :limit OFFSET :offset", values).fetchall()
    return Hits(total, tuple(_hit(ws, *found) for found in _matched(ws, expression, [row for (row,) in rows])))


def search_regex(
    ws: Workspace,
    pattern: str,
    page_type: str | None = None,
    offset: int = 0,
    limit: int = 20,
    seconds: float | None = None,
) -> RegexHits:
    """Pages in which a regular expression matches.

    Every page's text is read, so give `seconds` where someone is waiting.
    """
    return RegexSearch(pattern, page_type).resume(ws, offset, limit, seconds)


class RegexSearch:
    """A search that can be made a part at a time, so that its first hits are shown while the rest are counted."""

    def __init__(self, pattern: str, page_type: str | None = None) -> None:
        self.regex = UserRegex(pattern)
        self.page_type = page_type
        self.rows: list[int] = []
        self.documents: set[str] = set()
        self.by_type: Counter[str] = Counter()
        self.last = self.searched = self.matches = 0

    def resume(self, ws: Workspace, offset: int, limit: int, seconds: float | None = None) -> RegexHits:
        """Everything found so far, after up to `seconds` more of searching."""
        started = time.monotonic()
        complete = True
        for row, kind, docid, text in _texts(ws, self.page_type, self.last):
            if seconds is not None and time.monotonic() - started > seconds:
                complete = False
                break
            if spans := _regex_spans(self.regex, text):
                self.rows.append(row)
                self.by_type[kind or UNKNOWN] += 1
                self.matches += len(spans)
                if docid:
                    self.documents.add(docid)
            self.last, self.searched = row, self.searched + 1
        query = "SELECT rowid, text FROM page_text WHERE rowid = ?"
        texts = (found for row in self.rows[offset : offset + limit] for found in ws.db.execute(query, (row,)))
        return RegexHits(
            total=len(self.rows),
            hits=tuple(_hit(ws, row, printed_text(text), _regex_spans(self.regex, text)) for row, text in texts),
            matches=self.matches,
            documents=len(self.documents),
            by_type=dict(self.by_type.most_common()),
            searched=self.searched,
            complete=complete,
        )


def all_hits(ws: Workspace, query: str, regex: bool = False, page_type: str | None = None) -> Iterator[Hit]:
    """Every page that matches, in the order that they were read."""
    if regex:
        pattern = UserRegex(query)
        for row, _, _, text in _texts(ws, page_type, 0):
            if spans := _regex_spans(pattern, text):
                yield _hit(ws, row, printed_text(text), spans)
    elif expression := _expression(query):
        matching = "SELECT rowid FROM page_text WHERE page_text MATCH ? ORDER BY rowid"
        rows = [row for (row,) in ws.db.execute(matching, (expression,))]
        for start in range(0, len(rows), PAGES_PER_READ):
            found = _matched(ws, expression, rows[start : start + PAGES_PER_READ])
            hits = (_hit(ws, row, text, spans) for row, text, spans in found)
            yield from (hit for hit in hits if not page_type or hit.page_type == page_type)


def hit_boxes(ws: Workspace, page: PageId, query: str, regex: bool = False) -> list[Box]:
    """The boxes of the words that the query finds, on the page as a viewer shows it."""
    if not (parsed := ws.parsed(page)):
        return []
    if regex:
        return _boxes(parsed, _regex_spans(UserRegex(query), indexed_text(parsed.layout.text)))
    if not (expression := _expression(query)):
        return []
    rows = [row for (row,) in ws.db.execute("SELECT id FROM pages WHERE fileid = ? AND number = ?", page)]
    return [box for _, _, spans in _matched(ws, expression, rows) for box in _boxes(parsed, spans)]


def known_type(ws: Workspace, typed: str) -> str:
    """The type as the workspace spells it. A misspelt one must not pass for a search that found nothing."""
    types = [kind for (kind,) in ws.db.execute("SELECT DISTINCT page_type FROM pages WHERE page_type NOT NULL")]
    if (kind := Spellings(types)(typed)) not in {*types, UNKNOWN}:
        raise UnbinderError(f"no page has the type {typed!r}; there are {', '.join(types) or 'no types yet'}")
    return kind


def _expression(query: str) -> str:
    """Each term as a quoted string, so that nothing the user types is read as an FTS5 operator."""
    if len(query) > LONGEST_QUERY:
        raise LimitExceeded(f"a query may have up to {LONGEST_QUERY:,} characters")
    printable = "".join(character if character.isprintable() else " " for character in query)
    terms = []
    for phrase, star, word in _TERM.findall(printable):
        text = phrase or word
        if any(map(str.isalnum, text)):
            terms.append(f'"{text}"*' if star or text.endswith("*") else f'"{text}"')
    return " ".join(terms)


def _matched(ws: Workspace, expression: str, rows: Sequence[int]) -> Iterator[tuple[int, str, list[Span]]]:
    """Each row that matches, with its text and matches. The index itself marks them."""
    # One pass over the matches: a prefix is expanded anew for every statement.
    query = f"""SELECT rowid, text, highlight(page_text, 0, ?, ?) FROM page_text
        WHERE page_text MATCH ? AND rowid BETWEEN ? AND ? AND +rowid IN ({",".join(map(str, rows))})"""
    values = (_OPEN, _CLOSE, expression, min(rows, default=0), max(rows, default=0))
    found = {row: (text, marked) for row, text, marked in ws.db.execute(query, values)}
    for row in rows:
        if row in found:
            text, marked = found[row]
            yield row, printed_text(text), printed_spans(text, _marked_spans(marked))


def _marked_spans(marked: str) -> Iterator[Span]:
    """Where the highlighted words are, in the text without its marks."""
    for earlier, match in enumerate(_MARKED.finditer(marked)):
        yield match.start() - 2 * earlier, match.end() - 2 * (earlier + 1)


def _regex_spans(regex: UserRegex, indexed: str) -> list[Span]:
    """The matches in a page's indexed text, placed in its printed text.

    Each copy of the text is searched by itself, so that no match runs from one into the other.
    """
    printed, joined = printed_text(indexed), joined_text(indexed)
    offset = len(indexed) - len(joined)
    in_copy = [(start + offset, end + offset) for start, end in regex.spans(joined)] if joined else []
    # Only a match that takes in a joined word is new.
    changed = [(a, b) for a, b in in_copy if indexed[a:b].split() != printed[a - offset : b - offset].split()]
    return printed_spans(indexed, [*regex.spans(printed), *changed])


def _texts(ws: Workspace, page_type: str | None, last: int) -> Iterator[tuple[int, str, str, str]]:
    """The row, type, docid and indexed text of each readable page after the row `last`.

    Reads are short, since a long one would keep a run's write-ahead log from being folded back.
    """
    query = """SELECT id, page_type, docid, text FROM pages NOT INDEXED CROSS JOIN page_text ON page_text.rowid = id
        WHERE id > :last AND status = 'ok' AND (:type IS NULL OR page_type = :type) ORDER BY id LIMIT :count"""
    while rows := ws.db.execute(query, {"last": last, "type": page_type or None, "count": PAGES_PER_READ}).fetchall():
        yield from rows
        last = rows[-1][0]


def _hit(ws: Workspace, row: int, text: str, spans: Sequence[Span]) -> Hit:
    query = "SELECT fileid, number, page_type, docid FROM pages WHERE id = ?"
    fileid, number, kind, docid = ws.db.execute(query, (row,)).fetchone()
    page = PageId(fileid, number)
    snippet, marks = _snippet(text, spans)
    return Hit(page, ws.files.name(fileid), kind or UNKNOWN, docid or "", snippet, marks, page_stamps(ws, page).text)


def _snippet(text: str, spans: Sequence[Span]) -> tuple[str, tuple[Span, ...]]:
    """The words around the first match, on one line, and where the matches are in them."""
    text = re.sub(r"\s", " ", text)
    first = spans[0][0] if spans else 0
    start = 0
    if first > SNIPPET_BEFORE:
        start = max(text.find(" ", first - SNIPPET_BEFORE, first) + 1, first - SNIPPET_BEFORE)
    stop = start + SNIPPET_LENGTH
    if stop < len(text) and (space := text.rfind(" ", stop - SNIPPET_BEFORE, stop)) > 0:
        stop = space
    lead = "…" if start else ""
    tail = "…" if stop < len(text) else ""
    shift = len(lead) - start
    marks = tuple((begin + shift, min(end, stop) + shift) for begin, end in spans if begin < min(end, stop))
    return lead + text[start:stop] + tail, marks


def _boxes(page: ParsedPage, spans: Sequence[Span]) -> list[Box]:
    text, cursor, boxes = page.layout.text, 0, []
    matched = {at for begin, end in spans for at in range(begin, end)}
    for word in (page.reading.words[index] for line in page.layout.lines for index in line.words):
        if (at := text.find(word.text, cursor)) >= 0:
            cursor = at + len(word.text)
            if not matched.isdisjoint(range(at, cursor)):
                boxes.append(shown(page.reading.frame, word.box))
    return boxes
