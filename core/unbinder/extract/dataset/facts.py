"""What a document offers to the rules: its fields, table columns and narrative, and what is missing from them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from unbinder.config import Settings
from unbinder.extract.page_words import reading_order, shown_words, value_words
from unbinder.extract.sections import Section, document_sections
from unbinder.extract.tables import TableContent, read_table
from unbinder.extract.withholding import slip_sheet_pages
from unbinder.extract.wording import name_key
from unbinder.geometry import Box
from unbinder.prose import is_sentence
from unbinder.records.documents import Failure, PageId, ParsedPage
from unbinder.records.fields import DocumentFields, Evidence
from unbinder.records.labels import ValueLabel
from unbinder.records.page_view import shown
from unbinder.records.reading import REDACTED, Redaction, Word
from unbinder.records.tags import Tags
from unbinder.records.values import FoundValue
from unbinder.spelling import plain

BLOCK_REDACTION = 0.04
"""As a share of the page's height: tall enough to hide rows of a table or a paragraph."""


class Facts:
    """One document's content, taken apart as the calculated fields ask for it."""

    def __init__(
        self,
        pages: Sequence[ParsedPage],
        tags: Sequence[Tags | None],
        found: DocumentFields,
        settings: Settings,
        taught: Sequence[FoundValue] = (),
        labels: Sequence[ValueLabel] = (),
        failures: Sequence[Failure] = (),
    ) -> None:
        self.pages = pages
        self.tags = tags
        self.found = found
        self.settings = settings
        self.taught = taught
        self.labels = labels
        self.failures = failures

    def labels_of(self, column: str) -> list[ValueLabel]:
        """What people say of one of the document's columns."""
        return [each for each in self.labels if (each.anchor.table, each.anchor.column) == ("documents", column)]

    @cached_property
    def sections(self) -> list[Section]:
        return document_sections(self.pages, self.tags, self.found, self.settings)

    @cached_property
    def tables(self) -> list[tuple[Section, TableContent]]:
        return [(section, read_table(section.parts, self.settings)) for section in self.sections if section.parts]

    @cached_property
    def gaps(self) -> list[Evidence]:
        """Pages that were not wholly worked through, slip sheets, and withheld blocks. Anything could be there."""
        gaps = [Evidence("page", "failed stage", str(each), "unreadable", each.page) for each in self.failures]
        for page in self.pages:
            reading = page.reading
            if reading.status == "failed" or reading.reason:
                name = "failed page" if reading.status == "failed" else "unread page"
                gaps.append(Evidence("page", name, reading.reason, "unreadable", page.id))
            gaps += _withheld(page)
        return gaps

    def texts(self) -> Iterator[tuple[PageId, list[Word]]]:
        """All the words of each page in reading order, with their boxes as a viewer shows them."""
        return ((page.id, shown_words(page, reading_order(page))) for page in self.pages)

    def column(self, names: Sequence[str], table: str) -> Iterator[Evidence]:
        """The cells of the table columns with these names.

        `table`, if given, is part of the table's heading or label.
        """
        keys = set(map(name_key, names))
        for section, content in self.tables:
            if not table or any(plain(table) in plain(name) for name in (section.heading, section.label)):
                for name, entries in content.columns.items():
                    if name_key(name) in keys:
                        yield from (Evidence("table", name, e.text, e.state, e.page, e.box) for e in entries)

    @cached_property
    def passages(self) -> list[tuple[Section, list[Word]]]:
        """The narrative. Unless some is tagged, the sentences of lists and of answers in a form count too."""
        passages = [(section, section.words) for section in self.sections if section.kind == "narrative"]
        if any(section.label for section, _ in passages):
            return passages
        narrative_names = set(map(name_key, self.settings.codes.narrative_labels))
        passages = []
        for section in self.sections:
            if section.kind == "narrative" or (section.kind in ("list", "text") and _has_sentences(section)):
                passages.append((section, section.words))
            elif section.kind == "fields":
                for answer in section.fields:
                    if answer.state != "blank" and (
                        name_key(answer.name) in narrative_names or is_sentence(answer.value)
                    ):
                        passages.append((section, value_words(answer)))
        return passages


def _withheld(page: ParsedPage) -> Iterator[Evidence]:
    """The page as a slip sheet, and its redactions and doubtful boxes that are tall enough to hide whole lines."""
    reading = page.reading

    def blocks(redactions: Sequence[Redaction]) -> Iterator[Box]:
        for box in (redaction.box for redaction in redactions):
            in_table = any(table.box.holds_centre(box) for table in page.layout.tables)
            if box.height > BLOCK_REDACTION * reading.frame.upright.height and not in_table:
                yield shown(reading.frame, box)

    if slip_sheet_pages(reading, page.layout):
        yield Evidence("page", "slip sheet", REDACTED, "redacted", page.id)
    for box in blocks(reading.redactions):
        yield Evidence("page", "withheld block", REDACTED, "redacted", page.id, box)
    for box in blocks(reading.doubtful):
        yield Evidence("page", "doubtful box", "", "doubtful", page.id, box)


def _has_sentences(section: Section) -> bool:
    text = " ".join(word.text for word in section.words)
    return not section.printed and (is_sentence(text) or (" " in text and text[-1] in ".!"))
