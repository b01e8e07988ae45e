"""Building a report's records from its blocks, page by page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from unbinder.config.fields import FieldSettings
from unbinder.extract.printouts.assembly import other_text
from unbinder.extract.printouts.blocks import Block, BlockValue
from unbinder.extract.printouts.checks import N_OF_M, Tally, check_count, check_line, check_total
from unbinder.extract.printouts.lines import ReportPage, text_of
from unbinder.extract.printouts.nesting import RecordKind
from unbinder.extract.printouts.values import field_of, tables_of
from unbinder.extract.printouts.wrapping import PARAGRAPH_PITCH
from unbinder.records.fields import Field
from unbinder.records.printouts import IN_COLUMN, Check, PrintoutPage, Record, RecordAnchor
from unbinder.spelling import plain

_CONTINUED = re.compile(r"\W*\bcont(?:inued|['’]?d)?\b\W*$", re.IGNORECASE)


@dataclass(eq=False, slots=True)
class _OpenRecord:
    """A record that later blocks may add to, or be listed under."""

    kind: RecordKind
    record: Record
    texts: dict[str, str] = field(default_factory=dict)
    """What each of its bands said."""
    names: dict[str, int] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)


class RecordBuilder:
    """Makes records of a report's blocks, and checks them against its totals. It is given the pages in order."""

    def __init__(self, kinds: dict[str, RecordKind], settings: FieldSettings) -> None:
        self.kinds, self.settings = kinds, settings
        self.open: list[_OpenRecord] = []
        """Outermost first."""
        self.report, self.on_page = Tally(), Tally()
        self.last_band = ""
        self.numbered: dict[tuple[RecordKind, str], tuple[Field, Tally]] = {}
        """The values such as `2 of 3` that are still to be checked, by their kind and parent."""
        self.values: dict[_OpenRecord, list[Field]] = {}

    def build(self, page: ReportPage, blocks: Sequence[Block]) -> PrintoutPage:
        """The records, tables and checks that one page's blocks give."""
        self.values, self.on_page = {}, Tally()
        used: list[Block] = []
        checks: list[Check] = []
        at_top = True
        for block in blocks:
            if block.role == "header":
                if block.band in self.kinds or block.title:
                    used.append(block)
            elif block.role == "subfooter":
                checks += self._add_totals(block, page)
            elif at_top and self._repeats(block):
                used.append(replace(block, header=None))
            elif self._add(block, page):
                used.append(block)
                at_top = False
            elif self.values:
                checks.append(check_line(field_of(other_text(block.lines[0]), "", page, self.settings)))
        records = tuple(replace(each.record, values=tuple(values)) for each, values in self.values.items())
        words = {t.word for block in used for line in block.lines if line.page == page.id for t in line.tokens}
        words.update(word for record in records for value in record.values for word in value.words)
        tables = tuple(tables_of(used, page, self.settings))
        return PrintoutPage(records, tables, tuple(sorted(words)), (*checks, *self._closed_counts()))

    def close(self) -> list[Check]:
        """End every record, as at the end of the report or before pages that are missing."""
        self.open = []
        return list(self._closed_counts(everything=True))

    def _repeats(self, block: Block) -> bool:
        """Whether the block only says again, at the top of a page, which record goes on."""
        kind = self.kinds.get(block.band)
        return any(
            each.kind is kind and kind.has_children and each.texts.get(block.band) == _text_key(block)
            for each in self.open
        )

    def _add(self, block: Block, page: ReportPage) -> bool:
        """Add the block to its record. False if it is in none."""
        if kind := self.kinds.get(block.band):
            owner = self._owner(block, kind, page)
            owner.texts[block.band] = _text_key(block)
            self.last_band = block.band
            self._add_values(owner, block.values, page)
            return True
        if block.role == "footer" or not (self.open and self.values) or block.lines[0].pitch > PARAGRAPH_PITCH:
            return False
        on_page = [line for line in block.lines if line.page == page.id]
        self._add_values(self.open[-1], block.values if block.role == "pairs" else list(map(other_text, on_page)), page)
        return True

    def _owner(self, block: Block, kind: RecordKind, page: ReportPage) -> _OpenRecord:
        """The record that the block belongs to, which is opened if it is new.

        A band that a record has had already starts the next, whose first line is missing, unless it is a list.
        """
        lineage = list(kind.lineage())
        self.open = [each for each in self.open if each.kind in lineage]
        if self.open and (owner := self.open[-1]).kind is kind:
            if block.band != kind.opener and (block.band not in owner.texts or block.band == self.last_band):
                return owner
            self.open.pop()
        first = next((value for value in block.values if value.tokens), block.values[0])
        anchor = RecordAnchor(page.id, field_of(first, first.name, page, self.settings).box)
        for tally in self._tallies():
            tally.counts[kind] += 1
        self.open.append(_OpenRecord(kind, Record(anchor, kind.name, self.open[-1].record.id if self.open else "")))
        return self.open[-1]

    def _tallies(self) -> list[Tally]:
        return [self.report, self.on_page, *(each.tally for each in self.open)]

    def _add_values(self, owner: _OpenRecord, values: Sequence[BlockValue], page: ReportPage) -> None:
        for value in values:
            count = owner.names[value.name] = owner.names.get(value.name, 0) + 1
            found = field_of(value, f"{value.name} {count}" if count > 1 else value.name, page, self.settings)
            self.values.setdefault(owner, []).append(found)
            if value.source == IN_COLUMN and (found.state != "present" or not found.value[0].isalpha()):
                for tally in self._tallies():
                    tally.add(found)
            if N_OF_M.fullmatch(found.value):
                parent = self.open[-2].tally if owner is self.open[-1] and self.open[1:] else self.report
                self.numbered[owner.kind, owner.record.parent] = (found, parent)

    def _add_totals(self, block: Block, page: ReportPage) -> Iterator[Check]:
        """Check each total of the block.

        A total is a value of the record that it sums up. One of a page or of the report is only checked.
        """
        groups = {each.record.id: each for each in reversed(self.open) if each.kind.has_children}
        scopes = [*((key, each.tally) for key, each in groups.items()), ("", self.report), ("", self.on_page)]
        for value in block.values:
            column = block.header.columns[value.column].name if block.header and value.column is not None else None
            check = check_total(field_of(value, value.name, page, self.settings), column, scopes)
            if check.record and (check.result == "agrees" or value.name not in groups[check.record].names):
                self._add_values(groups[check.record], [value], page)
            yield check

    def _closed_counts(self, everything: bool = False) -> Iterator[Check]:
        """Check each count such as `2 of 3` whose parent record has ended."""
        still_open = set() if everything else {"", *(each.record.id for each in self.open)}
        for kind, parent in [key for key in self.numbered if key[1] not in still_open]:
            value, tally = self.numbered.pop((kind, parent))
            yield check_count(value, tally.counts[kind], parent)


def _text_key(block: Block) -> str:
    """What the block says, without a closing "continued"."""
    return plain(_CONTINUED.sub("", " ".join(text_of(value.tokens) for value in block.values)))
