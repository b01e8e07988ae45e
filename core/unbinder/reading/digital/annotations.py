"""What a PDF holds beside a page's print: comments, fillable fields and XFA data."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pymupdf

from unbinder.errors import UnreadablePage
from unbinder.geometry import Box
from unbinder.reading.digital.xfa import xfa_values
from unbinder.reading.pdf_limits import MAX_LETTERS
from unbinder.records.reading import REDACTED, FormEntry, Reading, Word, WordMark

STRIP = 2.0
"""In points. A comment on a passage lies along its top edge, clear of the passage's words."""
INSIDE = 0.9
"""The share of a rule that lies in an icon, if it is part of it."""
_ICONS = (pymupdf.PDF_ANNOT_TEXT, pymupdf.PDF_ANNOT_FILE_ATTACHMENT)
# The text of a typed annotation is painted on the page, and is read with it.
_NOT_COMMENTS = (pymupdf.PDF_ANNOT_FREE_TEXT, pymupdf.PDF_ANNOT_REDACT, pymupdf.PDF_ANNOT_POPUP)
_TYPED_IN = [pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.PDF_WIDGET_TYPE_COMBOBOX, pymupdf.PDF_WIDGET_TYPE_LISTBOX]
_UNSEEN = pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW


def is_shown(page: pymupdf.Page, annotation: int) -> bool:
    """Whether a viewer shows the annotation or widget that has this object number."""
    flags = page.parent.xref_get_key(annotation, "F")[1]
    return not (flags.isdigit() and int(flags) & _UNSEEN)


def with_annotations(reading: Reading, page: pymupdf.Page) -> Reading:
    """The finished reading with the page's comments, its fillable fields and, on a first page, any XFA data.

    A comment may quote what was withheld, so it becomes a redaction's token where it touches a redaction, and
    anywhere on a page that has covered text.
    """
    words = list(reading.words)
    icons: list[Box] = []
    for note in page.annots() if page.first_annot else ():
        if note.type[0] in _NOT_COMMENTS or not is_shown(page, note.xref):
            continue
        box = _upright(note.rect, page, reading)
        if icon := note.type[0] in _ICONS:
            icons.append(box.padded(1))
        withheld = reading.covered or any(box.shared_area(redaction.box) for redaction in reading.redactions)
        if text := note.info["content"].split():
            place = box if icon else box._replace(y1=box.y0 + STRIP)
            words += _line([REDACTED] if withheld else text, place, "comment", words)
    values = xfa_values(page.parent) if page.number == 0 and not (reading.covered or reading.redactions) else []
    for name, value in values:
        label = f"{name.rstrip(':')}:".split()
        line = _line([*label, *value.split()], reading.frame.upright, "form_data", words)
        words += (replace(word, bold=at < len(label)) for at, word in enumerate(line))
    if not (icons or page.first_widget or len(words) > len(reading.words)):
        return reading
    return replace(
        reading,
        status="ok" if words else reading.status,
        words=tuple(words),
        checkboxes=tuple(c for c in reading.checkboxes if not any(icon.holds_centre(c.box) for icon in icons)),
        rules=tuple(rule for rule in reading.rules if not any(rule.share_inside(icon) > INSIDE for icon in icons)),
        entries=tuple(_entries(page, reading)),
    )


def _upright(rectangle: pymupdf.Rect, page: pymupdf.Page, reading: Reading) -> Box:
    return reading.frame.to_upright(Box(*rectangle * page.rotation_matrix)).rounded()


def _line(texts: Sequence[str], box: Box, mark: WordMark, before: Sequence[Word]) -> list[Word]:
    """Words that are not printed, side by side in a box, as a line after all those `before`."""
    if len(before) + sum(map(len, texts)) > MAX_LETTERS:
        raise UnreadablePage(f"its comments or form data hold more than {MAX_LETTERS:,} letters; print it to a new PDF")
    last = before[-1].line if before and before[-1].mark == mark else max((word.line for word in before), default=-1)
    step = box.width / len(texts)
    places = (box._replace(x0=box.x0 + at * step, x1=box.x0 + (at + 1) * step) for at in range(len(texts)))
    return [Word(text, place.rounded(), line=last + 1, mark=mark) for text, place in zip(texts, places, strict=True)]


def _entries(page: pymupdf.Page, reading: Reading) -> Iterator[FormEntry]:
    for widget in page.widgets(_TYPED_IN) if page.first_widget else ():
        if is_shown(page, widget.xref):
            # A full name has the form `form[0].page[0].surname[0]`.
            short_name = re.sub(r".*\]\.|\[\d+\]$", "", widget.field_name or "")
            yield FormEntry(" ".join((widget.field_label or short_name).split()), _upright(widget.rect, page, reading))
