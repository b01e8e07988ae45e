"""Reading one page as a form."""

from dataclasses import dataclass, replace
from itertools import chain

from unbinder.extract.forms.alignment import Alignment
from unbinder.extract.forms.answers import AnswerFinder, Pair
from unbinder.extract.forms.colons import ColonClassifier
from unbinder.extract.forms.fillable import entry_phrases, with_entries
from unbinder.extract.forms.form_page import form_page
from unbinder.extract.forms.labels import FieldLabel, inline_labels, numbered_labels
from unbinder.extract.forms.options import Option, find_options
from unbinder.extract.forms.phrases import Phrase, PhraseIndex
from unbinder.extract.forms.positional_labels import positional_labels, table_headings, underline_of
from unbinder.extract.forms.templates import FormTemplate, template_labels
from unbinder.extract.wording import could_be_label
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Declined
from unbinder.spelling import plain


@dataclass(frozen=True, slots=True)
class FilledForm:
    """What one page gives when it is read as a form."""

    pairs: list[Pair]
    options: list[Option]
    printed: set[int]
    """The words that every copy of the form has."""
    declined: list[Declined]


def read_form(
    page: ParsedPage, template: FormTemplate | None = None, alignment: Alignment | None = None, learning: bool = False
) -> FilledForm:
    """The page's labels with their answers, and its checkboxes with their names.

    While `learning` a template, any printed phrase is tried as a label.
    """
    form = form_page(page)
    # The swatches in a chart's legend look like checkboxes.
    charts = [region.box for region in page.layout.regions if region.kind == "chart"]
    checkboxes = [c for c in page.reading.checkboxes if not any(chart.holds_centre(c.box) for chart in charts)]
    options = list(find_options(checkboxes, form))
    captions = dict.fromkeys(line for option in options for line in option.lines)
    in_entries = entry_phrases(page.reading.entries, [phrase for phrase in form.phrases if phrase not in captions])
    answers = dict.fromkeys(phrase for held in in_entries.values() for phrase in held)
    phrases = [phrase for phrase in form.phrases if phrase not in captions and phrase not in answers]
    labels: list[FieldLabel] = []
    printed: set[int] = set()
    if template and alignment:
        printed = template.printed(page.reading.words, alignment)
        options = [replace(option, name=template.option_name(option, alignment)) for option in options]
        known, phrases = template_labels(template, alignment, phrases, form.unit)
        labels += (replace(label, underline=underline_of(label, form)) for label in known)
    numbered, phrases = numbered_labels(phrases, form)
    colons = ColonClassifier(phrases, len(labels) + len(numbered))
    inline, phrases = inline_labels(phrases, colons)
    labels += (*numbered, *inline)
    if learning:
        phrases = [part for phrase in phrases for part in _split_label(phrase, printed)]
    fixed = {phrase for phrase in phrases if learning and _is_printed(phrase, printed)}
    lookup = PhraseIndex([*phrases, *answers, *captions, *(line for label in labels for line in label.lines)])
    labels, headings = _without_table_names(labels, lookup)
    phrases = [phrase for phrase in phrases if phrase not in headings]
    taken = {*captions, *headings}
    labels += positional_labels(labels, phrases, lookup, form, taken, fixed)
    pairs = AnswerFinder(labels, lookup, form, taken).claim(labels)
    pairs = with_entries(pairs, in_entries, phrases, form.unit) if in_entries else pairs
    return FilledForm(pairs, options, printed, colons.declined)


def _without_table_names(labels: list[FieldLabel], lookup: PhraseIndex) -> tuple[list[FieldLabel], set[Phrase]]:
    """The labels that name no table, and the column headings after those that do."""
    lines = {line for label in labels for line in label.lines}
    headings = {label: table_headings(label, lookup, lines) for label in labels if label.source == "colon"}
    return [label for label in labels if not headings.get(label)], set(chain.from_iterable(headings.values()))


def _is_printed(phrase: Phrase, printed: set[int]) -> bool:
    return all(token.word in printed or not plain(token.text) for token in phrase.tokens)


def _split_label(phrase: Phrase, printed: set[int]) -> list[Phrase]:
    """The phrase in two, if it is a printed label with an answer typed straight after it."""
    start = next((at for at, t in enumerate(phrase.tokens) if t.word not in printed and plain(t.text)), 0)
    if not start or phrase.mid_paragraph or any(token.word in printed for token in phrase.tokens[start:]):
        return [phrase]
    parts = [Phrase.of(phrase.tokens[:start]), Phrase.of(phrase.tokens[start:])]
    return parts if could_be_label(parts[0].text) else [phrase]
