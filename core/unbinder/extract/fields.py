"""A page's fields: from the links between tagged regions where there are some, and from its form elsewhere."""

from collections.abc import Iterator, Sequence

from unbinder.config.fields import FieldSettings
from unbinder.extract.forms.answers import Pair
from unbinder.extract.forms.filled_form import FilledForm, read_form
from unbinder.extract.forms.phrases import Phrase
from unbinder.extract.forms.stamps import without_stamps
from unbinder.extract.forms.templates import TemplateLibrary
from unbinder.extract.links import is_overruled, linked_fields
from unbinder.extract.page_words import word_ranks
from unbinder.extract.states import read_value, state_beside_ink
from unbinder.extract.wording import field_name
from unbinder.geometry import Box, enclose
from unbinder.records.documents import ParsedPage
from unbinder.records.fields import DocumentFields, Field, FormText
from unbinder.records.layout import ValueState
from unbinder.records.page_view import shown
from unbinder.records.reading import REDACTED
from unbinder.records.stamps import PageStamps
from unbinder.records.tags import Tags

PRINTED_SHARE = 0.7
"""Of a region's words, for it to count as the form's own print."""
INKED_SHARE = 0.5
"""How much of an empty answer's room must be covered for it not to be blank."""
DOUBTFUL_TICK = 0.5
"""The confidence given to a checkbox whose ink does not settle it."""


def page_fields(
    page: ParsedPage, tags: Tags, library: TemplateLibrary, settings: FieldSettings, stamps: PageStamps | None = None
) -> DocumentFields:
    """The page's fields in the reading order of their labels, with its printed text and the labels turned down."""
    if not page.reading.words:
        return DocumentFields()
    form = read_form(page, *(library.match(page.reading) or (None, None)))
    pairs = [pair for pair in form.pairs if not is_overruled(_words(pair.label.lines), _words(pair.answer), tags)]
    pairs = [without_stamps(pair, stamps, page.reading.frame) for pair in pairs] if stamps else pairs
    # A tagger's key takes the form's name, which is the same on every copy.
    names = {_words(pair.label.lines): pair.label.name for pair in form.pairs if form.printed}
    keys = {word for link in tags.links for word in tags.regions[link.key].words}
    fields = [
        *linked_fields(page, tags, settings, lambda key: library.usual_spelling(names[key]) if key in names else None),
        *(_pair_field(page, pair, form, library, settings) for pair in pairs),
        *(field for field in _checkbox_fields(page, form, library) if keys.isdisjoint(field.words)),
        *_xfa_fields(page),
    ]
    ranks = word_ranks(page)
    fields.sort(key=lambda field: ranks[field.words[0]])
    printed = tuple(
        number
        for number, region in enumerate(page.layout.regions)
        if sum(word in form.printed for word in region.words) > PRINTED_SHARE * len(region.words)
    )
    declined = tuple((page.id, each) for each in form.declined)
    return DocumentFields(tuple(fields), (FormText(page.id, printed),) if printed else (), declined)


def _words(phrases: Sequence[Phrase]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(token.word for phrase in phrases for token in phrase.tokens))


def _pair_field(
    page: ParsedPage, pair: Pair, form: FilledForm, library: TemplateLibrary, settings: FieldSettings
) -> Field:
    tokens = [token for phrase in pair.answer for token in phrase.tokens]
    value, state, confidence = read_value(tokens, settings)
    box = enclose(token.box for token in tokens) if tokens else pair.room
    if tokens:
        state = state_beside_ink(state, [token.box for token in tokens], page.reading.unread)
    else:
        state = _state_of_empty(box, page, form)
        value = REDACTED if state == "redacted" else ""
    name = library.usual_spelling(pair.label.name)
    words = _words((*pair.label.lines, *pair.answer))
    return Field(page.id, name, value, state, shown(page.reading.frame, box), pair.label.source, confidence, words)


def _state_of_empty(room: Box, page: ParsedPage, form: FilledForm) -> ValueState:
    """The state of an answer that has no words. It is blank only if nothing else stands in its room."""
    if any(room.share_inside(redaction.box) > INKED_SHARE for redaction in page.reading.redactions):
        return "redacted"
    drawn = any(r.kind == "drawing" and r.box.share_inside(room) > INKED_SHARE for r in page.layout.regions)
    inked = any(_is_inked(room, ink) for ink in page.reading.unread)
    return "unreadable" if drawn or inked or _is_written_in(room, page, form) else "blank"


def _is_inked(room: Box, ink: Box) -> bool:
    """Whether unread ink fills the room.

    Handwriting on neighbouring lines runs together, so ink may be much taller than the room.
    """
    return ink.shared_area(room) > INKED_SHARE * ink.width * min(ink.height, room.height)


def _is_written_in(room: Box, page: ParsedPage, form: FilledForm) -> bool:
    """Whether words stand in the room that went to a table or to another label."""
    written = {
        index
        for index, word in enumerate(page.reading.words)
        if room.holds_centre(word.box) and any(map(str.isalnum, word.text))
    } - form.printed
    labels = (*(pair.label.lines for pair in form.pairs), *(option.lines for option in form.options))
    return bool(written and written.difference(*map(_words, labels)))


def _checkbox_fields(page: ParsedPage, form: FilledForm, library: TemplateLibrary) -> Iterator[Field]:
    for option in form.options:
        checkbox, name = option.checkbox, library.usual_spelling(option.name)
        box, words = shown(page.reading.frame, checkbox.box), _words(option.lines)
        if checkbox.doubtful:
            yield Field(page.id, name, "", "unreadable", box, "checkbox", DOUBTFUL_TICK, words)
        else:
            yield Field(page.id, name, checkbox.state, "present", box, "checkbox", 1.0, words)


def _xfa_fields(page: ParsedPage) -> Iterator[Field]:
    """The values of an XFA form, each of which is a line with its name in bold."""
    for line in (line for region in page.layout.regions if region.kind == "form_data" for line in region.lines):
        words = [page.reading.words[index] for index in line.words]
        name, value = (" ".join(word.text for word in words if word.bold == bold) for bold in (True, False))
        box = shown(page.reading.frame, line.box)
        yield Field(page.id, field_name(name), value, "present" if value else "blank", box, "xfa", 1.0, line.words)
