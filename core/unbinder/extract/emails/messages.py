"""A document's messages: each header's values with their states, and the body under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, product
from statistics import fmean

from unbinder.extract.corrections import match_labels
from unbinder.extract.emails.dates import settle_dates
from unbinder.extract.emails.header_entries import EmailHeader, HeaderEntry
from unbinder.extract.emails.headers import find_headers
from unbinder.extract.emails.lines import NEXT_LINE, EmailLine, document_lines
from unbinder.extract.emails.parties import read_sender
from unbinder.extract.states import state_beside_ink
from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.codes import exemption_code, is_unmistakable
from unbinder.records.documents import PageId
from unbinder.records.fields import ColumnState
from unbinder.records.labels import ValueLabel
from unbinder.records.messages import (
    MESSAGE_COLUMNS,
    PARTY_COLUMNS,
    RECIPIENT_COLUMNS,
    DateOrder,
    Message,
    MessageDate,
    MessageValue,
)
from unbinder.records.page_view import shown
from unbinder.records.reading import REDACTED, UNREADABLE, Reading, Word
from unbinder.records.stamps import PageStamps
from unbinder.records.values import Anchor

CODE_REACH = 0.9
"""In text heights, how far above or below a line its code may stand."""
STAMP_FROM = 0.55
"""The share of the page's width beyond which a release stamp starts."""
LONGEST_CHAIN = 100
"""The most quoting messages that a line can be given back to."""

_REPEATED_TOKEN = re.compile(rf"{re.escape(REDACTED)}(?:\s+{re.escape(REDACTED)})+")
_TYPED_RULE = re.compile(r"[-_=~—– ]{4,}")


def find_messages(pages: Sequence[tuple[PageId, Reading, PageStamps]], legible_from: float) -> tuple[Message, ...]:
    """The messages on a document's pages, in reading order. `with_dates` then reads their dates."""
    lines = document_lines(pages)
    headers = list(find_headers(lines))
    depths = list(_depths(headers, lines))
    messages = []
    for header, depth, body in zip(headers, depths, _bodies(headers, depths, lines), strict=True):
        entries = {column: entry for column, entry in header.entries.items() if column in MESSAGE_COLUMNS}
        values = {column: _with_label(_value(column, entry, legible_from), entry) for column, entry in entries.items()}
        values["body"] = _body(body, lines[header.stop - 1], lines[header.stop : header.stop + 1])
        first = lines[header.start]
        box = shown(first.page.frame, _box_on_line(first, first.box.x0, first.box.x1))
        messages.append(Message(first.page.id, box, depth, values, first.page.scanned))
    return tuple(messages)


def message_anchor(message: Message, column: str) -> Anchor:
    """Where a correction of one of the message's values is anchored."""
    return Anchor("messages", message.page, column, message.box)


def corrected_messages(messages: Sequence[Message], labels: Sequence[ValueLabel]) -> list[Message]:
    """The messages, with each label's value in place of the one that it corrects."""
    if not labels:
        return list(messages)
    places = list(product(range(len(messages)), MESSAGE_COLUMNS))
    result = list(messages)
    for place, label in match_labels(labels, [message_anchor(messages[at], column) for at, column in places]).items():
        at, column = places[place]
        value = replace(result[at][column], text=label.value, state=label.state, corrected=True)
        result[at] = replace(result[at], values={**result[at].values, column: value})
    return result


def with_dates(messages: Sequence[Message], order: DateOrder | None) -> list[Message]:
    """One document's messages with their dates read. A date that cannot be settled is `doubtful`."""
    printed = [
        (each["date"].text.replace(REDACTED, ""), each.scanned and not each["date"].corrected) for each in messages
    ]
    result = []
    for message, date in zip(messages, settle_dates(printed, order), strict=True):
        value = message["date"]
        if value.state == "unreadable":
            date = MessageDate()  # the part that was read may be another date: 1/9/2012 of 11/9/2012
        elif date.iso or value.state == "present":
            value = replace(value, state="present" if date.iso else "doubtful")
        result.append(replace(message, date=date, values={**message.values, "date": value}))
    return result


def _depths(headers: Sequence[EmailHeader], lines: Sequence[EmailLine]) -> Iterator[int]:
    """How deeply each message is quoted."""
    depth = -1
    for header in headers:
        starts_page = not header.start or lines[header.start - 1].page.id != lines[header.start].page.id
        printed_alone = header.in_columns and starts_page and not header.separated
        depth = 0 if header.in_conversation or printed_alone else depth + 1
        yield depth


def _bodies(headers: Sequence[EmailHeader], depths: Sequence[int], lines: Sequence[EmailLine]) -> list[list[EmailLine]]:
    """The lines of each message's body. Where the `>` marks end, the text is again that of the message which quotes."""
    bodies: list[list[EmailLine]] = [[] for _ in headers]
    open_messages: list[tuple[int, int]] = []
    for at, header in enumerate(headers):
        stop = headers[at + 1].start - headers[at + 1].separated if at + 1 < len(headers) else len(lines)
        under = lines[header.stop : stop]
        attributed = not any(entry.label for entry in header.entries.values())
        quoting = under[0].quoting if under and attributed else lines[header.start].quoting
        open_messages = [*open_messages[-LONGEST_CHAIN:], (at, quoting)] if depths[at] else [(at, 0)]
        for line in under:
            owner = next((index for index, marks in reversed(open_messages) if marks <= line.quoting), at)
            bodies[owner].append(line)
    return bodies


def _box_on_line(line: EmailLine, left: float, right: float) -> Box:
    return Box(left, line.y - line.page.height / 2, right, line.y + line.page.height / 2)


def _text_or_token(word: Word) -> str:
    """The word's text, or the redaction token for an exemption code that is printed in place of words."""
    return REDACTED if is_unmistakable(exemption_code(word.text)) else word.text


def _value(column: str, entry: HeaderEntry, legible_from: float) -> MessageValue:
    """A header's entry as a value with its state."""
    line, page = entry.line, entry.line.page
    entry = entry if column in RECIPIENT_COLUMNS else _without_stamp(entry)
    text = _REPEATED_TOKEN.sub(REDACTED, " ".join(map(_text_or_token, entry.words)))
    text = text.strip("| ") if page.scanned and column == "subject" else text  # the edge of a box
    room = _box_on_line(line, entry.label.word.box.x1 if entry.label else line.box.x0, page.frame.upright.x1)
    on_page = [word.box for word in entry.words if word.box.y1 >= room.y0]
    box = shown(page.frame, enclose(on_page) if on_page else room)
    named = column == "from" and not read_sender(text).withheld
    if REDACTED in text:
        return MessageValue(text, "present" if named and _names_in_full(text) else "redacted", page.id, box)
    if not (named if column == "from" else any(map(str.isalnum, text))):
        state = _state_of_empty(column, line, room)
        return MessageValue(REDACTED if state == "redacted" else "", state, page.id, box)
    # OCR is seldom sure of an address, and a date has its own checks.
    if column != "date" and "@" not in text and max(word.confidence for word in entry.words) < legible_from:
        return MessageValue("", "unreadable", page.id, box)
    if UNREADABLE in text:
        return MessageValue(text, "unreadable", page.id, box)
    return MessageValue(text, state_beside_ink("present", on_page, page.unread if on_page else ()), page.id, box)


def _with_label(value: MessageValue, entry: HeaderEntry) -> MessageValue:
    value = replace(value, confidence=round(fmean([word.confidence for word in entry.words] or [1.0]), 3))
    if not (label := entry.label):
        return value
    return replace(value, label=label.spelling.capitalize(), label_box=shown(entry.line.page.frame, label.word.box))


def _without_stamp(entry: HeaderEntry) -> HeaderEntry:
    """The entry without capitals that stand far off to the right, as a release stamp does."""
    if not entry.label:
        return entry
    stamped: set[Word] = set()
    for part in entry.line.parts()[1:]:
        far_right = part[0].box.x0 > STAMP_FROM * entry.line.page.frame.upright.width
        if far_right and not any(word.redacted or word.text != word.text.upper() for word in part):
            stamped.update(part)
    return replace(entry, words=[word for word in entry.words if word not in stamped])


def _names_in_full(text: str) -> bool:
    """Whether the box in a sender's line hides only the address."""
    before = text.partition(REDACTED)[0]
    return len(read_sender(before).name.split()) > 1 or bool(re.search(r"\w.*(?:<|mailto|@)", before))


def _is_coded(line: EmailLine) -> bool:
    """Whether an exemption code stands in the margin beside the line."""
    return any(abs(code.cy - line.y) < CODE_REACH * line.page.height for code in line.page.codes)


def _state_of_empty(column: str, line: EmailLine, room: Box) -> ColumnState:
    if _is_coded(line):
        return "redacted"
    inked = any(room.y0 < ink.cy < room.y1 and ink.x1 > room.x0 for ink in line.page.unread)
    # A mail program prints the label of a list only when someone is on it.
    return "unreadable" if inked or (line.page.scanned and column in (*PARTY_COLUMNS, "date")) else "blank"


def _body(lines: Sequence[EmailLine], header_end: EmailLine, following: Sequence[EmailLine]) -> MessageValue:
    """The body that the lines make up. With none, its state comes from the room between the header and what follows."""
    lines = [line for line in lines if not _TYPED_RULE.fullmatch(line.text)]
    page = header_end.page
    if not lines:
        bottom = following[0].y if following and following[0].page.id == page.id else page.frame.upright.y1
        top, bottom = header_end.y + page.height, bottom - page.height
        if any(top < code.cy < bottom for code in page.codes):
            return MessageValue(REDACTED, "redacted")
        return MessageValue("", "unreadable" if any(top < ink.cy < bottom for ink in page.unread) else "blank")
    breaks = ["", *("\n" if after.below(before) < NEXT_LINE else "\n\n" for before, after in pairwise(lines))]
    text = "".join(gap + line.text for gap, line in zip(breaks, lines, strict=True))
    first_page, first = next(groupby(lines, key=lambda line: line.page.id))
    box = shown(lines[0].page.frame, enclose(line.box for line in first))
    withheld = REDACTED in text or any(map(_is_coded, lines))
    return MessageValue(_REPEATED_TOKEN.sub(REDACTED, text), "redacted" if withheld else "present", first_page, box)
