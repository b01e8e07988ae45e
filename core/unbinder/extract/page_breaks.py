"""Field values that carry on over a page break."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from math import isclose

from unbinder.config.fields import FieldSettings
from unbinder.extract.forms.answers import ALIGNED
from unbinder.extract.states import read_value
from unbinder.extract.wording import names_a_field
from unbinder.geometry import Box, enclose
from unbinder.prose import is_sentence
from unbinder.records.documents import ParsedPage
from unbinder.records.fields import DocumentFields, Field
from unbinder.records.layout import ASIDES, Line
from unbinder.records.reading import Word

# As shares of the page's height.
HEAD, FOOT = 0.25, 0.75
"""A value is cut below `FOOT`, and carries on above `HEAD`."""
MARGIN = 0.08
"""Running heads, page numbers and stamps stand within this of the edge."""
LIKE_SIZE = 0.25
"""The share by which the font sizes of a value's two parts may differ."""
GROWING_SOURCES = ("colon", "cell", "beside", "above", "template", "link")
"""The sources whose values can grow. The others have a fixed place, or are read across pages already."""


@dataclass(frozen=True, slots=True)
class _CutValue:
    """A value that is the last thing on its page."""

    at: int
    """The field's index among the document's."""
    page: ParsedPage
    label: Box
    words: Sequence[Word]
    """The value's words on that page."""


class JoinedFields:
    """A document's fields, to which its pages are added in order. A joined value keeps the box of its first part."""

    def __init__(self, settings: FieldSettings) -> None:
        self.fields: list[Field] = []
        self._settings = settings
        self._cut: _CutValue | None = None

    def add(self, page: ParsedPage, found: DocumentFields) -> None:
        """Add a page's fields, and join its opening lines to a value that was cut on the page before."""
        cut, self._cut = self._cut, None
        follows = cut and (cut.page.id.fileid != page.id.fileid or cut.page.id.number + 1 == page.id.number)
        if cut and follows and (lines := _opening_lines(page, found, cut.page)):
            words = [page.reading.words[index] for line in lines for index in line.words]
            if _carries_on(cut, self.fields[cut.at], lines[0], words[0]):
                self.fields[cut.at] = self._joined(self.fields[cut.at], words)
                if _ends_page(page, enclose(line.box for line in lines)):
                    self._cut = replace(cut, page=page, words=words)
        self._cut = next(_cut_values(page, found.fields, len(self.fields)), self._cut)
        self.fields += found.fields

    def _joined(self, field: Field, words: Sequence[Word]) -> Field:
        """The field with the words added to its value.

        Text that follows a label with nothing by it may be its value, or may be something else.
        """
        text, state, confidence = read_value([word for word in words if word.mark != "raised"], self._settings)
        if not (field.value and text):
            return replace(field, value="", state="unreadable")
        if field.state != "present" and state != "redacted":
            state = field.state
        return replace(field, value=f"{field.value} {text}", state=state, confidence=min(field.confidence, confidence))


def _cut_values(page: ParsedPage, fields: Sequence[Field], first: int) -> Iterator[_CutValue]:
    """The fields that end the page, from the last in reading order. `first` is the index of the page's first."""
    reading = page.reading
    for at, field in reversed(list(enumerate(fields, first))):
        box = reading.frame.to_upright(field.box)
        if field.source in GROWING_SOURCES and field.words and _ends_page(page, box):
            label, *rest = (reading.words[index] for index in field.words)
            value = [word for word in rest if box.holds_centre(word.box)] if field.value else []
            if value or (field.state, field.source) == ("blank", "colon"):
                yield _CutValue(at, page, label.box, value)


def _ends_page(page: ParsedPage, box: Box) -> bool:
    height = page.reading.frame.upright.height
    lines = (line for region in page.layout.regions if region.kind not in ASIDES for line in region.lines)
    return box.y1 > FOOT * height and not any(box.y1 < line.box.cy < (1 - MARGIN) * height for line in lines)


def _opening_lines(page: ParsedPage, found: DocumentFields, before: ParsedPage) -> list[Line]:
    """The lines that the page opens with under its running head, as far as they are no part of its fields."""
    height = page.reading.frame.upright.height
    repeated = {_unnumbered(region.text) for region in before.layout.regions}
    printed = {number for text in found.form_text for number in text.regions}
    taken = {index for field in found.fields for index in field.words}
    for number, region in enumerate(page.layout.regions):
        in_margin = len(region.lines) == 1 and region.box.cy < MARGIN * height and not region.text[:1].islower()
        if not region.lines or region.kind in ASIDES or in_margin or _unnumbered(region.text) in repeated:
            continue
        if region.kind != "text" or number in printed or region.box.y0 > HEAD * height:
            break
        return list(takewhile(lambda line: taken.isdisjoint(line.words), region.lines))
    return []


def _unnumbered(text: str) -> str:
    return re.sub(r"\d+", "", text)


def _carries_on(cut: _CutValue, field: Field, line: Line, first: Word) -> bool:
    """Whether a line is set as the value's next would be: under its start, or at the margin in mid-sentence."""

    def starts_at(x: float) -> bool:
        return abs(line.box.x0 - x) < ALIGNED * line.box.height

    if not cut.words:
        return is_sentence(line.text) and line.box.x0 > cut.label.x0 - ALIGNED * line.box.height
    last, value = cut.words[-1], enclose(word.box for word in cut.words)
    sized = first.size and last.size and not (first.redacted or last.redacted)
    if first.bold > last.bold or (sized and not isclose(first.size, last.size, rel_tol=LIKE_SIZE)):
        return False
    if not starts_at(cut.label.x0):
        in_footer = last.box.cy > (1 - MARGIN) * cut.page.reading.frame.upright.height
        return starts_at(value.x0) and not in_footer and not names_a_field(line.text)
    if not is_sentence(field.value):
        return False
    full = is_sentence(line.text) and last.box.x1 + first.box.width + line.box.height > max(value.x1, line.box.x1)
    unfinished = not last.text.rstrip("\"'”’)").endswith((".", "?", "!"))
    return unfinished and (full or first.text[0].islower())
