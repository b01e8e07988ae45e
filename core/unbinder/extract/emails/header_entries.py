"""A header as it is found on the page: its lines, and the words of each value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from unbinder.extract.emails.labels import HeaderLabel
from unbinder.extract.emails.lines import WIDE_GAP, EmailLine
from unbinder.records.reading import Word


@dataclass(slots=True)
class HeaderEntry:
    """One value of a header."""

    line: EmailLine
    words: list[Word]
    label: HeaderLabel | None = None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass(slots=True)
class EmailHeader:
    """The lines that open a message, and their values by column."""

    start: int
    stop: int
    """Indexes into the document's lines."""
    entries: dict[str, HeaderEntry] = field(default_factory=dict)
    separated: bool = False
    """Whether a line such as "Original Message" stands over it."""
    in_conversation: bool = False
    """Whether it is one of the messages that Gmail prints one after another, none quoting the next."""

    @property
    def in_columns(self) -> bool:
        """Whether the values stand apart from their labels, as over a message that was itself printed."""
        gaps = [
            (each.words[0].box.x0 - each.label.word.box.x1) / each.line.page.height
            for each in self.entries.values()
            if each.label and each.words
        ]
        return sum(gap > WIDE_GAP for gap in gaps) > len(gaps) / 2


def words_between(words: Sequence[Word], start: int, stop: int) -> list[Word]:
    """The words, or their parts, between two places in the text that they make."""
    found, at = [], 0
    for word in words:
        if (text := word.text[max(0, start - at) : max(0, stop - at)]).strip(","):
            found.append(replace(word, text=text))
        at += len(word.text) + 1
    return found
