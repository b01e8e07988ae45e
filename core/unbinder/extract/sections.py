"""A document taken apart into sections, each read by the parser that suits it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from unbinder.config import Settings
from unbinder.config.fields import Parser
from unbinder.extract.forms.form_page import holds_records
from unbinder.extract.narratives import narrative_regions
from unbinder.extract.page_words import shown_words
from unbinder.extract.tables import TablePart, table_part
from unbinder.extract.wording import LABEL_WORDS
from unbinder.geometry import Box, enclose
from unbinder.layout.bands import text_height
from unbinder.layout.lines import opens_item
from unbinder.layout.tables.continued import continues
from unbinder.layout.tables.unruled import find_unruled_tables
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import DocumentFields, Field
from unbinder.records.layout import Region, Table
from unbinder.records.page_view import shown
from unbinder.records.reading import Word
from unbinder.records.tags import Tags
from unbinder.spelling import column_name

SectionKind = Literal["table", "fields", "list", "narrative", "text"]
MOST = 0.5
"""The share of a region's words that decides its kind."""


@dataclass(frozen=True, slots=True)
class Section:
    """A part of a document that is read in one way: as a table, fields, a list, a narrative or plain text."""

    kind: SectionKind
    page: PageId
    box: Box
    """On the page as a viewer shows it."""
    lines: tuple[tuple[Word, ...], ...]
    """The words' boxes are on the page as a viewer shows it too."""
    label: str = ""
    """What a tagger or a person called it."""
    heading: str = ""
    fields: tuple[Field, ...] = ()
    parts: list[TablePart] = field(default_factory=list)
    """Its table, with the parts on later pages."""
    printed: bool = False
    """Whether every copy of the form has this text."""

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line]

    @property
    def items(self) -> list[list[Word]]:
        """Its words as list items: a new one at each bullet or number, or on each line where there are none."""
        opens = [opens_item([word.text for word in line]) for line in self.lines]
        items: list[list[Word]] = []
        for line, new in zip(self.lines, opens, strict=True):
            if new or not items or not any(opens):
                items.append([])
            items[-1] += line
        return items


@dataclass(slots=True)
class _Draft:
    """A section of one page, whose lines still hold indexes of words."""

    kind: SectionKind
    label: str
    lines: list[list[int]]
    table: Table | None = None
    printed: bool = False


def document_sections(
    pages: Sequence[ParsedPage], tags: Sequence[Tags | None], found: DocumentFields, settings: Settings
) -> list[Section]:
    """The document's sections in reading order. Every word is in one of them."""
    prose: defaultdict[PageId, set[int]] = defaultdict(set)
    for passage in narrative_regions(pages, tags, settings.codes):
        prose[passage.page].update(passage.words)
    fields: defaultdict[PageId, list[Field]] = defaultdict(list)
    for each in found.fields:
        fields[each.page].append(each)
    printed = {text.page: text.regions for text in found.form_text}
    sections: list[Section] = []
    before: ParsedPage | None = None
    open_table: Section | None = None
    for page, page_tags in zip(pages, tags, strict=True):
        drafts = _drafts(page, page_tags or Tags(), prose[page.id], fields[page.id], printed.get(page.id, ()), settings)
        carried = open_table if before and continues(before, page) else None
        open_table = None
        for draft, section in zip(drafts, _sections(page, drafts, fields[page.id], settings), strict=True):
            if carried and draft.table is page.layout.tables[0] and draft.kind == "table":
                carried.parts.extend(section.parts)
                section = carried
            else:
                sections.append(section)
            if draft.kind == "table" and page.layout.tables and draft.table is page.layout.tables[-1]:
                open_table = section
        before = page
    return sections


def _drafts(
    page: ParsedPage, tags: Tags, prose: set[int], fields: Sequence[Field], printed: Sequence[int], settings: Settings
) -> list[_Draft]:
    """One for each region of the layout, less the words of tagged regions that have a parser, which get their own."""
    parsers: dict[str, Parser] = dict.fromkeys(map(column_name, settings.codes.narrative_labels), "narrative")
    parsers |= {column_name(label): parser for label, parser in settings.fields.parsers.items()}
    labels = {word: region.label for region in tags.regions for word in region.words}
    routed = {word: at for at, r in enumerate(tags.regions) if column_name(r.label) in parsers for word in r.words}
    paired = {word for each in fields for word in each.words}
    drafts: list[_Draft] = []
    tagged: dict[int, _Draft] = {}
    for number, region in enumerate(page.layout.regions):
        votes = Counter(labels.get(word, "") for word in region.words if word not in routed)
        kind = _kind(region, prose, paired, number in printed)
        label = max(votes, key=votes.__getitem__, default="")
        untagged = _Draft(kind, label, [], region.table, number in printed)
        for line in region.lines:
            shares: defaultdict[int | None, list[int]] = defaultdict(list)
            for word in line.words:
                shares[routed.get(word)].append(word)
            for at, words in shares.items():
                if at is not None and at not in tagged:
                    tagged[at] = _Draft(parsers[column_name(tags.regions[at].label)], tags.regions[at].label, [])
                draft = untagged if at is None else tagged[at]
                if not draft.lines:
                    drafts.append(draft)
                draft.lines.append(words)
    _give_tables(page, tagged.values(), drafts)
    return _merged(drafts)


def _kind(region: Region, prose: set[int], paired: set[int], printed: bool) -> SectionKind:
    def mostly(words: set[int]) -> bool:
        return sum(word in words for word in region.words) > MOST * len(region.words)

    if region.table:
        return "fields" if mostly(paired) and not holds_records(region.table) else "table"
    if mostly(paired):
        return "fields"
    if region.kind == "list":
        return "list"
    return "narrative" if mostly(prose) and not printed else "text"


def _give_tables(page: ParsedPage, tagged: Iterable[_Draft], drafts: Sequence[_Draft]) -> None:
    """Give each region tagged as a table the layout's table that it lies in, or one made from its words."""
    free = [region for region in page.layout.regions if region.table]
    for draft in (draft for draft in tagged if draft.kind == "table"):
        words = {word for line in draft.lines for word in line}
        if region := next((region for region in free if not words.isdisjoint(region.words)), None):
            free.remove(region)
            for other in (other for other in drafts if other.table is region.table):
                other.kind, other.table = "text", None
            draft.table = region.table
        else:
            found = find_unruled_tables(page.reading, sorted(words), text_height(page.reading.words))
            draft.table = max(found, key=lambda table: len(table.cells), default=None)
            draft.kind = "table" if draft.table else "text"


def _merged(drafts: Iterable[_Draft]) -> list[_Draft]:
    """The drafts with neighbouring fields joined, since a form's labels and answers are many small regions."""
    merged: list[_Draft] = []
    for draft in drafts:
        last = merged[-1] if merged else None
        if last and last.kind == draft.kind == "fields" and not (last.table or draft.table):
            last.lines += draft.lines
            last.label = last.label if last.label == draft.label else ""
        else:
            merged.append(draft)
    return merged


def _sections(
    page: ParsedPage, drafts: Sequence[_Draft], fields: Sequence[Field], settings: Settings
) -> Iterator[Section]:
    """A section for each draft. A short line of text is the heading of the section after it."""
    heading = ""
    for draft in drafts:
        held = {word for line in draft.lines for word in line}
        lines = tuple(tuple(shown_words(page, line)) for line in draft.lines)
        box = draft.table.box if draft.table else enclose(page.reading.words[index].box for index in held)
        yield Section(
            draft.kind,
            page.id,
            shown(page.reading.frame, box),
            lines,
            label=draft.label,
            heading=heading,
            fields=tuple(each for each in fields if each.words[0] in held),
            parts=[table_part(page, draft.table, settings)] if draft.table else [],
            printed=draft.printed,
        )
        short = draft.kind == "text" and len(lines[-1]) <= LABEL_WORDS
        heading = " ".join(word.text for word in lines[-1]) if short else ""
