"""Recognising the copies of a message, and linking messages into threads."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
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
ALIKE = 80
OPENING, TELLING_OPENING = 80, 20
"""In letters: how much of two bodies is compared, and how much must agree to vouch for a match."""
MOST_COMPARED = 30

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
    subject: str
    """Its letters, without Re: and Fw:."""
    prefix: str
    opening: str


def summarise(
    message: Message, docid: str, sender: str, sender_name: str, participants: frozenset[str]
) -> MessageSummary:
    subject = message["subject"].text.replace(REDACTED, "")
    prefixes = _PREFIXES.match(subject)
    assert prefixes
    minute = None
    if "T" in message.date.iso:
        time = datetime.fromisoformat(message.date.iso)
        minute = (time.toordinal() * 24 + time.hour) * 60 + time.minute
    opening = plain.__wrapped__(message["body"].text[: 4 * OPENING].replace(REDACTED, ""))[:OPENING]
    topic, prefix = plain(subject[prefixes.end() :]), plain(prefixes[0])[:2]
    return MessageSummary(
        docid, message.depth, sender, plain(sender_name), participants, minute, topic, prefix, opening
    )


def first_copies(messages: Sequence[MessageSummary]) -> list[int]:
    """For each message, the copy that stands for it: the first of those that are quoted least deeply."""
    firsts = list(range(len(messages)))
    seen: dict[Hashable, list[int]] = defaultdict(list)
    documents: dict[int, set[str]] = defaultdict(set)
    for at in sorted(firsts, key=lambda at: messages[at].depth):
        message = messages[at]
        if message.minute is None:
            continue
        near = (each for key in _places(message, MINUTES_APART) for each in seen.get(key, ())[-MOST_COMPARED:])
        same = [each for each in near if _is_copy(message, messages[each], message.document in documents[each])]
        if same:
            firsts[at] = min(same, key=lambda each: abs((messages[each].minute or 0) - (message.minute or 0)))
        else:
            for key in _places(message, 0):
                seen[key].append(at)
        documents[firsts[at]].add(message.document)
    return firsts


def _places(message: MessageSummary, minutes: int) -> Iterator[Hashable]:
    """Where to look for its copies: at the same time, and, as time zones differ, under the same opening."""
    assert message.minute is not None
    yield from range(message.minute - minutes, message.minute + minutes + 1)
    if len(message.opening) >= TELLING_OPENING:
        yield message.opening[:TELLING_OPENING], message.sender_name


def _is_copy(one: MessageSummary, other: MessageSummary, in_one_document: bool) -> bool:
    assert one.minute is not None and other.minute is not None
    apart = abs(one.minute - other.minute)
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
    """The same words, sent to one person after another, are different messages. A quoted header may spell them anew."""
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
