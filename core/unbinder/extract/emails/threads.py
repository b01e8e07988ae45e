"""Recognising the copies of a message, and linking messages into threads."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from rapidfuzz.fuzz import partial_ratio, ratio

from unbinder.extract.emails.disjoint_sets import DisjointSets
from unbinder.extract.emails.headers import REPLY
from unbinder.records.messages import Message
from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

MINUTES_APART = 2
"""The sender's clock and the recipient's differ by up to so much."""
ZONES_APART, ZONE_STEP = 14 * 60, 30
"""In minutes."""
REPLY_WITHIN = 30 * 24 * 60
"""In minutes."""
ALIKE = 80
"""How alike two readings of one subject or opening are, out of 100."""
OPENING, TELLING_OPENING = 80, 20
"""In letters: how much of two bodies is compared, and how much must agree to vouch for a match."""
MOST_COMPARED = 30
"""Of the earlier messages at one time or with one opening, so that a mass mailing takes no quadratic time."""

_PREFIXES = re.compile(rf"(?:\s*(?:{REPLY.pattern}|\[ext(?:ernal)?\]))*", re.I)


@dataclass(frozen=True, slots=True)
class MessageSummary:
    """What linking needs of a message."""

    document: str
    depth: int
    sender: str
    """The person; empty if not known."""
    sender_name: str
    participants: frozenset[str]
    minute: int | None
    """When it was sent, counted from the year 1 and with no regard to its time zone."""
    subject: str
    """Its letters, without Re: and Fw:."""
    prefix: str
    """The first letters of those."""
    opening: str
    """The first letters of its body."""


def summarise(
    message: Message, docid: str, sender: str, sender_name: str, participants: frozenset[str]
) -> MessageSummary:
    """What linking needs of the message, given the people whom its sender and recipients were found to be."""
    subject = message["subject"].text.replace(REDACTED, "")
    topic = _PREFIXES.sub("", subject, count=1)
    minute = None
    if "T" in message.date.iso:
        time = datetime.fromisoformat(message.date.iso)
        minute = (time.toordinal() * 24 + time.hour) * 60 + time.minute
    # No two bodies are alike, so they would only crowd the cache of `plain`.
    opening = plain.__wrapped__(message["body"].text[: 4 * OPENING].replace(REDACTED, ""))[:OPENING]
    prefix = plain(subject.removesuffix(topic))[:2]
    sender_name, topic = plain(sender_name), plain(topic)
    return MessageSummary(docid, message.depth, sender, sender_name, participants, minute, topic, prefix, opening)


def first_copies(messages: Sequence[MessageSummary]) -> list[int]:
    """For each message, the copy that stands for it: the first of those that are quoted least deeply."""
    firsts = list(range(len(messages)))
    minutes = {at: message.minute for at, message in enumerate(messages) if message.minute is not None}
    seen: dict[Hashable, list[int]] = defaultdict(list)
    documents: dict[int, set[str]] = defaultdict(set)
    for at in sorted(minutes, key=lambda at: messages[at].depth):
        message, minute = messages[at], minutes[at]
        keys = _index_keys(message, range(minute - MINUTES_APART, minute + MINUTES_APART + 1))
        apart = {each: abs(minutes[each] - minute) for key in keys for each in seen.get(key, ())[-MOST_COMPARED:]}
        same = [
            each
            for each in apart
            if _is_copy(message, messages[each], apart[each], message.document in documents[each])
        ]
        if same:
            firsts[at] = min(same, key=apart.__getitem__)
        else:
            for key in _index_keys(message, [minute]):
                seen[key].append(at)
        documents[firsts[at]].add(message.document)
    return firsts


def _index_keys(message: MessageSummary, minutes: Iterable[int]) -> Iterator[Hashable]:
    """Where to look for its copies: at these times, and, as time zones differ, under the same opening."""
    yield from minutes
    if len(message.opening) >= TELLING_OPENING:
        yield message.opening[:TELLING_OPENING], message.sender_name


def _is_copy(one: MessageSummary, other: MessageSummary, apart: int, in_one_document: bool) -> bool:
    """Whether two messages, whose times are so many minutes apart, are copies of one."""
    shorter = min(len(one.opening), len(other.opening))
    if shorter and partial_ratio(one.opening, other.opening) < ALIKE:
        return False
    same_words = shorter >= TELLING_OPENING
    subjects = bool(one.subject and other.subject)
    # OCR may lose the colon of "Re:", but then the bodies must be there to agree.
    other_prefix = one.prefix != other.prefix and bool((one.prefix and other.prefix) or not shorter)
    if subjects and (ratio(one.subject, other.subject) < ALIKE or other_prefix):
        return False
    # A name of one word makes no person, but it does show who sent a message at that very minute.
    same_sender = bool(one.sender) and (one.sender == other.sender or one.sender_name == other.sender_name != "")
    if not (same_sender or (same_words and not (one.sender and other.sender))) or _other_recipients(one, other):
        return False
    if in_one_document:
        return same_words and not apart
    if apart <= MINUTES_APART:
        return subjects or same_words or not apart
    return same_words and apart <= ZONES_APART and (apart + MINUTES_APART) % ZONE_STEP <= 2 * MINUTES_APART


def _other_recipients(one: MessageSummary, other: MessageSummary) -> bool:
    """Whether two messages went to different people. A quoted header may spell them anew, and does not count."""
    ours, theirs = one.participants - {one.sender}, other.participants - {other.sender}
    return bool(not one.depth and not other.depth and ours and theirs and ours.isdisjoint(theirs))


def thread_starts(messages: Sequence[MessageSummary], firsts: Sequence[int]) -> list[int]:
    """For each message, the earliest of its thread."""
    threads = DisjointSets[int]()
    for at, first in enumerate(firsts):
        threads.join((first, at))
    for at, (before, message) in enumerate(pairwise(messages)):
        if message.depth and message.document == before.document:
            threads.join((at, at + 1))
    in_time = sorted(range(len(messages)), key=lambda at: (messages[at].minute is None, messages[at].minute or 0))
    # A reply that quotes nothing follows the latest message on its subject in which its sender took part.
    latest: dict[tuple[str, str], tuple[int, int]] = {}
    for at in in_time:
        message = messages[at]
        if message.minute is None or not message.subject:
            continue
        earlier, minute = latest.get((message.subject, message.sender), (at, message.minute))
        # A printed conversation gives its subject once, with no "Re:".
        answers = message.prefix or messages[earlier].document == message.document
        if answers and message.minute - minute <= REPLY_WITHIN:
            threads.join((earlier, at))
        latest |= {(message.subject, person): (at, message.minute) for person in message.participants}
    starts: dict[int, int] = {}
    for at in in_time:
        starts.setdefault(threads.leader(at), firsts[at])
    return [starts[threads.leader(at)] for at in range(len(messages))]
