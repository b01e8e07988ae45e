"""The fillable fields of a PDF, whose boxes say exactly where each answer starts and ends."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from unbinder.extract.forms.answers import BELOW_GAP, FARTHEST, Pair
from unbinder.extract.forms.labels import FieldLabel
from unbinder.extract.forms.phrases import Phrase, PhraseIndex
from unbinder.extract.wording import field_name
from unbinder.geometry import Box
from unbinder.records.reading import FormEntry

FILLS_ROOM = 0.5
"""The share of a blank answer's room, or of a fillable field, that lies in the other if they are one."""
FIRST_LINE = 2.0
"""In text heights. A tall field's label stands beside this much of its top."""

EntryPhrases = dict[FormEntry, list[Phrase]]


def entry_phrases(entries: Sequence[FormEntry], phrases: Sequence[Phrase]) -> EntryPhrases:
    """The phrases in each fillable field."""
    lookup = PhraseIndex(phrases)
    return {e: [p for p in lookup.band(e.box.y0, e.box.y1) if e.box.holds_centre(p.box)] for e in entries}


def with_entries(pairs: Sequence[Pair], held_by: EntryPhrases, free: Collection[Phrase], unit: float) -> list[Pair]:
    """The pairs, with one more for each fillable field that none of them accounts for.

    It is named by the nearest `free` phrase, or else as the file names it.
    """
    entry_of = {phrase: entry for entry, phrases in held_by.items() for phrase in phrases}
    left = dict(held_by)
    paired = []
    for pair in pairs:
        if pair.answer:
            entries = list(dict.fromkeys(entry_of[phrase] for phrase in pair.answer if phrase in entry_of))
        else:
            entries = [entry for entry in left if _shares_room(entry.box, pair.room)][:1]
        answer = tuple(phrase for entry in entries for phrase in left.pop(entry, ()))
        paired.append(replace(pair, answer=answer, room=entries[0].box) if entries else pair)
    used = {phrase for pair in paired for phrase in (*pair.label.lines, *pair.answer)}
    lookup = PhraseIndex([*free, *used, *entry_of])
    free = set(free) - used
    for entry, held in left.items():
        printed = _printed_label(entry.box, lookup, free, unit)
        label = FieldLabel.of([printed], "fillable") if printed else FieldLabel(field_name(entry.name), (), "fillable")
        free -= {printed}
        if label.name and (printed or held):
            paired.append(Pair(label, tuple(held), entry.box, "right"))
    return paired


def _shares_room(entry: Box, room: Box) -> bool:
    return max(entry.share_inside(room), room.share_inside(entry)) > FILLS_ROOM


def _printed_label(box: Box, lookup: PhraseIndex, free: Collection[Phrase], unit: float) -> Phrase | None:
    """The free phrase before or over a fillable field."""
    before = lookup.before(box._replace(y1=min(box.y1, box.y0 + FIRST_LINE * unit)))
    above = [p for p in lookup.band(box.y0 - BELOW_GAP * unit, box.y0) if p.box.x_overlap(box) > 0]
    near = [before] if before and box.x0 - before.box.x1 < FARTHEST * unit else []
    return next((p for p in (*near, *reversed(above)) if p in free and any(map(str.isalpha, p.text))), None)
