"""A collection's messages, with the people who wrote them, their copies and their threads.

The links are worked out when they are asked for. So a run pays nothing for them, and they hold no word of a file that
has been withdrawn.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from unbinder.extract.corrections import withhold_redacted
from unbinder.extract.emails.messages import corrected_messages, with_dates
from unbinder.extract.emails.parties import read_recipients, read_sender
from unbinder.extract.emails.people import Person, find_people
from unbinder.extract.emails.threads import first_copies, summarise, thread_starts
from unbinder.pipeline.stages import MESSAGES
from unbinder.records.documents import Document
from unbinder.records.fields import ColumnState
from unbinder.records.labels import PersonLabel, ValueLabel
from unbinder.records.messages import PARTY_COLUMNS, Message, Party
from unbinder.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Participant:
    role: str
    """`from`, `to`, `cc` or `bcc`."""
    state: ColumnState
    printed: Party
    mended: Party
    person: str
    """Empty for one who is withheld or was not read."""


@dataclass(frozen=True, slots=True)
class LinkedMessage:
    id: str
    """The docid, a hyphen, and its place in the document, from 1."""
    docid: str
    message: Message
    sender: Participant
    recipients: tuple[Participant, ...]
    duplicate_of: str
    """The id of the copy that stands for it; empty for that copy itself."""
    thread: str
    """The id of the thread's earliest message."""
    quoted_by: str


def document_messages(ws: Workspace, documents: Iterable[Document]) -> Iterator[tuple[Document, list[Message]]]:
    """The documents that have messages, with people's corrections laid over those."""
    for document in documents:
        if (found := ws.results.get(MESSAGES, document.pages[0])) and found.messages:
            pages = dict.fromkeys(message.page for message in found.messages)
            given = (label for page in pages for label in ws.labels.of_kind(ValueLabel, *page))
            own = [label for label in given if label.anchor.table == "messages"]
            labels = withhold_redacted(own, filter(None, map(ws.parsed, document.pages)))
            yield document, with_dates(corrected_messages(found.messages, labels), ws.settings.emails.date_order)


def _parties(message: Message) -> Iterator[tuple[str, ColumnState, Party]]:
    """The sender, who is always given, and then each recipient. A name read in part is given as far as it was."""
    sender = message["from"]
    yield "from", sender.state, read_sender(sender.text) if sender.state in ("present", "unreadable") else Party()
    for role in PARTY_COLUMNS[1:]:
        value = message[role]
        if value.state == "unreadable" and not value.text:
            yield role, value.state, Party()
        for party in read_recipients(value.text):
            yield role, "redacted" if party.withheld else "present", party


class Correspondence:
    """A workspace's linked messages. Only a summary of each is held, since bodies can be long."""

    def __init__(self, ws: Workspace) -> None:
        self.ws = ws

    @cached_property
    def _documents(self) -> list[Document]:
        return [document for document, _ in document_messages(self.ws, self.ws.documents())]

    def _messages(self) -> Iterator[tuple[str, int, Message]]:
        for document, messages in document_messages(self.ws, self._documents):
            yield from ((document.docid, number, message) for number, message in enumerate(messages, 1))

    @cached_property
    def people(self) -> list[Person]:
        """Everyone who is named, the most often named first."""
        counts, exact = Counter[Party](), set[Party]()
        for _, _, message in self._messages():
            for role, _, party in _parties(message):
                if not party.withheld:
                    counts[party] += 1
                    if message[role].corrected or not message.scanned:
                        exact.add(party)
        labels = {label.spelling: label.person for label in self.ws.labels.of_kind(PersonLabel)}
        found = find_people(counts, exact, labels)
        return sorted(found, key=lambda person: (-sum(each.count for each in person.spellings), person.name))

    @cached_property
    def _known(self) -> dict[Party, tuple[Party, str]]:
        return {each.party: (each.mended, person.name) for person in self.people for each in person.spellings}

    def _participants(self, message: Message) -> list[Participant]:
        known = self._known
        return [Participant(role, state, each, *known.get(each, (each, ""))) for role, state, each in _parties(message)]

    @cached_property
    def _links(self) -> dict[str, tuple[str, str]]:
        """By each message's id, those of its first copy and of its thread."""
        ids, summaries = [], []
        for docid, number, message in self._messages():
            sender, *_ = everyone = self._participants(message)
            people = frozenset(each.person for each in everyone if each.person)
            ids.append(f"{docid}-{number}")
            summaries.append(summarise(message, docid, sender.person, sender.mended.name, people))
        firsts = first_copies(summaries)
        starts = thread_starts(summaries, firsts)
        return {own: (ids[first], ids[start]) for own, first, start in zip(ids, firsts, starts, strict=True)}

    def __iter__(self) -> Iterator[LinkedMessage]:
        """Every message, in reading order."""
        for docid, number, message in self._messages():
            own = f"{docid}-{number}"
            quoted_by = f"{docid}-{number - 1}" if message.depth else ""
            first, thread = self._links.get(own, (own, own))
            sender, *recipients = self._participants(message)
            duplicate_of = "" if first == own else first
            yield LinkedMessage(own, docid, message, sender, tuple(recipients), duplicate_of, thread, quoted_by)

    def originals(self) -> Iterator[LinkedMessage]:
        """One copy of each message."""
        return (each for each in self if not each.duplicate_of)
