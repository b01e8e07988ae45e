"""Finding where each message begins: a block of labelled lines, or "On ... wrote:"."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.fuzz import ratio

from unbinder.extract.emails.attributions import read_attribution
from unbinder.extract.emails.dates import TIME, date_span
from unbinder.extract.emails.header_entries import EmailHeader, HeaderEntry, words_between
from unbinder.extract.emails.labels import OTHER, SENT, HeaderLabel, read_label
from unbinder.extract.emails.lines import FULL_LINE, NEXT_LINE, WIDE_GAP, EmailLine
from unbinder.records.messages import RECIPIENT_COLUMNS
from unbinder.records.reading import Word
from unbinder.spelling import plain

LONGEST_VALUE = 40
"""In lines, besides those of a list of recipients that hold an address or a semicolon."""
LABELS_APART = 3.5
"""In text heights, the most between two lines of a header where nothing is withheld."""
SEPARATORS = ("originalmessage", "forwardedmessage", "beginforwardedmessage", "oorspronkelijkbericht")
SEPARATOR_LIKENESS = 75
SEPARATOR_WORDS = 6
MAIN_COLUMNS = ("from", "date", "to", "cc", "subject")

REPLY = re.compile(r"\W?(?:re|fwd?|aw|wg|antw|tr|rv)\s?[:;]", re.I)
_MESSAGE_COUNT = re.compile(r"[\dlI]{1,3} messages?")

LineLabels = Sequence[HeaderLabel | None]
"""The label that each of a document's lines begins with."""


def find_headers(lines: Sequence[EmailLine]) -> Iterator[EmailHeader]:
    """The header of each message among a document's lines, in order."""
    labels = [read_label(line.words) for line in lines]
    at = free = 0
    subject = None
    while at < len(lines):
        header = _labelled(lines, labels, at, free) or read_attribution(lines, at)
        if not header:
            at += 1
            continue
        if header.in_conversation and (subject := _title(lines[free : header.start]) or subject):
            header.entries.setdefault("subject", subject)
        yield header
        at = free = header.stop


def is_separator(line: EmailLine) -> bool:
    """Whether the line is one such as "Original Message", however OCR spelt it."""
    short = len(line.words) <= SEPARATOR_WORDS
    return short and any(ratio(plain(line.text), each) >= SEPARATOR_LIKENESS for each in SEPARATORS)


def _labelled(lines: Sequence[EmailLine], labels: LineLabels, start: int, free: int) -> EmailHeader | None:
    """The header whose first label is on a line. Lines before `free` belong to the header before."""
    if not (first := labels[start]) or first.column == OTHER:
        return None
    header = EmailHeader(start, start)
    while header.stop < len(lines) and (label := labels[header.stop]) and _fits(header, label, lines):
        entry = HeaderEntry(lines[header.stop], list(label.value), label)
        header.entries[label.spelling if label.column == OTHER else label.column] = entry
        header.stop += 1
        _take_unlabelled(header, label.column, entry, lines, labels)
    _take_other_labels(header, lines)
    _split_date_from_sender(header)
    _take_lines_above(header, lines, free)
    header.separated = header.start > free and is_separator(lines[header.start - 1])
    return header if _is_an_email(header, follows_another=free > 0) else None


def _fits(header: EmailHeader, label: HeaderLabel, lines: Sequence[EmailLine], at: int | None = None) -> bool:
    """Whether a label carries a header on. A box that withholds a long list leaves a gap."""
    if not header.entries:
        return True
    at = header.stop if at is None else at
    if label.column in header.entries or label.spelling in header.entries:
        return False
    line, gap = lines[at], lines[at].below(lines[at - 1])
    if label.sure:
        begun = any(entry.label and entry.label.sure for entry in header.entries.values())
        long_list = "subject" not in header.entries and label.column != "from"
        return gap < NEXT_LINE or (begun and (gap < LABELS_APART or long_list))
    # After the subject, "To be clear" begins the body.
    punctuated = not label.word.text[-1].isalnum() or len(line.parts()[0]) == 1 or label.value[0].redacted
    return gap < NEXT_LINE and (punctuated or "subject" not in header.entries)


def _take_unlabelled(
    header: EmailHeader, column: str, entry: HeaderEntry, lines: Sequence[EmailLine], labels: LineLabels
) -> None:
    """Take the lines that carry a value on, or whose own label OCR has lost."""
    ahead = range(header.stop, _reach(column, lines, labels, header.stop))
    following = next((at for at in ahead if (label := labels[at]) and _is_label_here(header, label, lines, at)), None)
    enclosed = following is not None and _is_enclosed(header, column, lines, labels, following)
    for at in range(ahead.start, ahead.stop if following is None else following):
        line = lines[at]
        if not enclosed and not _wraps(header, entry, line, lines[at - 1]):
            return
        words = _in_value_column(header, line)
        relabelled = len(words) < len(line.words)
        ended = header.in_columns and not (lines[at - 1].is_full or entry.text.endswith((";", ",")))
        last = not enclosed or not _is_before_subject(labels, following)
        if lost := _lost_label(header, column, words, relabelled, ended, last):
            column, entry = lost, header.entries.setdefault(lost, HeaderEntry(line, []))
        entry.words += words
        header.stop = at + 1


def _reach(column: str, lines: Sequence[EmailLine], labels: LineLabels, start: int) -> int:
    """How far to look for the end of a value. A list of recipients can run for pages."""
    left = LONGEST_VALUE
    for at in range(start, len(lines)):
        left -= not (column in RECIPIENT_COLUMNS and re.search("[@;]", lines[at].text))
        if not left or ((label := labels[at]) and label.sure):
            return at + 1
    return len(lines)


def _is_before_subject(labels: LineLabels, at: int | None) -> bool:
    label = None if at is None else labels[at]
    return bool(label and label.column in (*RECIPIENT_COLUMNS, "subject"))


def _is_label_here(header: EmailHeader, label: HeaderLabel, lines: Sequence[EmailLine], at: int) -> bool:
    return label.sure or _fits(header, label, lines, at)


def _is_enclosed(header: EmailHeader, column: str, lines: Sequence[EmailLine], labels: LineLabels, stop: int) -> bool:
    """Whether the lines up to another label of the same header can only be part of the header."""
    label = labels[stop]
    if not label or label.column == "from" or not _fits(header, label, lines, stop):
        return False
    close = all(lines[at].below(lines[at - 1]) < NEXT_LINE for at in range(header.stop, stop + 1))
    return close or (column in RECIPIENT_COLUMNS and label.column in ("cc", "bcc", "subject"))


def _wraps(header: EmailHeader, entry: HeaderEntry, line: EmailLine, before: EmailLine) -> bool:
    """Whether a line after the last label is still part of the header, and not the start of the body."""
    if line.below(before) >= NEXT_LINE or line.page.id != before.page.id:
        return False
    if header.in_columns:
        return abs(_in_value_column(header, line)[0].box.x0 - _value_column(header)) < WIDE_GAP * line.page.height
    lost_subject = "subject" not in header.entries and bool(REPLY.search(line.text))
    right_margin = FULL_LINE * before.page.frame.upright.width
    next_word_had_no_room = before.words[-1].box.x1 + line.words[0].box.width > right_margin
    return lost_subject or next_word_had_no_room or entry.text.endswith((";", ","))


def _value_column(header: EmailHeader) -> float:
    """Where the header's values usually start."""
    starts = sorted(entry.words[0].box.x0 for entry in header.entries.values() if entry.words)
    return starts[len(starts) // 2]


def _in_value_column(header: EmailHeader, line: EmailLine) -> list[Word]:
    """The line without whatever OCR has made of its label."""
    edge = _value_column(header) - line.page.height if header.in_columns else 0
    return [word for word in line.words if word.box.x1 > edge] or list(line.words)


def _lost_label(
    header: EmailHeader, column: str, words: Sequence[Word], relabelled: bool, ended: bool, last: bool
) -> str:
    """The column of a line with no legible label, by what it holds and what it follows; empty if it is no new one.

    `relabelled` says that something stands where its label would, `ended` that the line above had room to spare, and
    `last` that neither a list of recipients nor the subject follows.
    """
    text = " ".join(word.text for word in words)
    entries = header.entries
    if "date" not in entries and TIME.search(text) and date_span(text):
        return "date"
    if column == "date" and "to" not in entries and not words[0].redacted and (relabelled or header.in_columns):
        return "to"
    if column not in RECIPIENT_COLUMNS or words[0].redacted:
        return ""
    replies = any(REPLY.match(word.text) for word in words[:2])
    if "subject" not in entries and (replies or ((relabelled or ended) and last and not re.search("[@;]", text))):
        return "subject"
    return "cc" if column == "to" and (relabelled or ended) and "cc" not in entries else ""


def _take_other_labels(header: EmailHeader, lines: Sequence[EmailLine]) -> None:
    """Under a header that is set in columns, pass over such lines as "Follow Up Flag:"."""
    while header.in_columns and header.stop < len(lines):
        line = lines[header.stop]
        label, *values = line.parts()
        aligned = values and abs(values[0][0].box.x0 - _value_column(header)) < line.page.height
        if not (aligned and label[-1].text.endswith(":") and line.below(lines[header.stop - 1]) < LABELS_APART):
            return
        header.stop += 1


def _split_date_from_sender(header: EmailHeader) -> None:
    """Move a date from the sender's line to an entry of its own.

    Some programs print "From: Ann Reed on Mon, Jan 9, 2012 12:37 PM".
    """
    sender = header.entries.get("from")
    if sender and "date" not in header.entries and TIME.search(sender.text) and (span := date_span(sender.text)):
        header.entries["date"] = HeaderEntry(sender.line, words_between(sender.words, *span))
        sender.words = words_between(sender.words, 0, len(sender.text[: span[0]].removesuffix("on ")))


def _take_lines_above(header: EmailHeader, lines: Sequence[EmailLine], free: int) -> None:
    """Take a sender and a date with no labels from the lines over the header.

    Gmail and Outlook's web pages print the sender and date with no labels, and OCR can lose those labels.
    """

    def above() -> EmailLine | None:
        at = header.start - 1
        close = at >= free and lines[at + 1].below(lines[at]) < LABELS_APART
        return lines[at] if close and not is_separator(lines[at]) else None

    if "from" in header.entries:
        return
    if "date" not in header.entries and (line := above()) and TIME.search(line.text) and (span := date_span(line.text)):
        cut = len(line.text[: span[0]].split())
        header.entries["date"] = HeaderEntry(line, list(line.words[cut:]))
        header.start -= 1
        if cut:
            header.entries["from"], header.in_conversation = HeaderEntry(line, list(line.words[:cut])), True
            return
    if "date" in header.entries and (line := above()) and header.entries["date"].line is lines[header.start]:
        words = _in_value_column(header, line)
        if len(words) > 1 and words[0].text.endswith(":"):
            words = words[1:]
        elif lines[header.start].below(line) >= NEXT_LINE and "@" not in line.text:
            return
        header.entries["from"] = HeaderEntry(line, words)
        header.start -= 1


def _is_an_email(header: EmailHeader, follows_another: bool) -> bool:
    """Whether the header is an email's. A memo has the same labels, but no address, no time of day and no "Sent"."""
    entries, date = header.entries, header.entries.get("date")
    signs = (
        header.separated
        + bool(date and date.label and date.label.spelling in SENT)
        + bool(date and TIME.search(date.text))
        + any("@" in entries[column].text for column in ("from", "to", "cc") if column in entries)
    )
    named = sum(column in entries for column in MAIN_COLUMNS)
    if not any(entry.label and entry.label.sure for entry in entries.values()) or not entries.keys() & {"from", "date"}:
        return False
    if named == 2 and not all(entry.label for entry in entries.values()):
        return False
    sent_by_address = "from" in entries and "@" in entries["from"].text
    return (named >= 3 and signs >= 1) or (named == 2 and signs + follows_another + sent_by_address >= 2)


def _title(lines: Sequence[EmailLine]) -> HeaderEntry | None:
    """The subject of a conversation, which Gmail prints over the number of its messages."""
    counts = [at for at, line in enumerate(lines) if at and _MESSAGE_COUNT.fullmatch(line.text)]
    if not counts:
        return None
    first = counts[-1] - 1
    while first and lines[first - 1].is_full and "@" not in lines[first - 1].text:
        first -= 1
    return HeaderEntry(lines[first], [word for line in lines[first : counts[-1]] for word in line.words])
