"""The labels of an email's header, however OCR has spelt them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from unbinder.records.reading import Reading, Word
from unbinder.spelling import plain

OTHER = "other"
"""A line of the header that is no column of the messages table."""
SENT = ("sent", "verzonden", "gesendet", "envoyé", "enviado")
"""Labels that no memo or letter has."""
_SPELLINGS = {
    "from": ("from", "van", "von", "de"),
    "date": (*SENT, "date", "datum", "fecha"),
    "to": ("to", "aan", "an", "à", "para"),
    "cc": ("cc", "kopie"),
    "bcc": ("bcc",),
    "subject": ("subject", "subj", "onderwerp", "betreff", "objet", "asunto"),
    "attachments": ("attachments", "attachment", "bijlagen", "anlagen"),
    OTHER: ("importance", "priority", "sensitivity", "replyto", "categories", "messageid", "urgentie"),
}
COLUMNS = {spelling: column for column, spellings in _SPELLINGS.items() for spelling in spellings}
LONGEST_DEBRIS = 2
"""The most characters that OCR makes of a speck before a label."""
SHORT_LABEL = 3
LETTERS_FOR_A_SLIP = 6
"""A label may have one misread letter for each so many, and one more if it has its colon."""

_SIGNS = re.compile(
    r"^(?:Sent|Subject|Onderwerp|Betreff|Objet|Asunto|SUBJECT:|wrote:?|schreef|schrieb|écrit|escribió:)[:;]?$"
    r"|^\W?(?:From|To|FROM|Van|Von):",
    re.M,
)
_LABEL = re.compile(r"[^\w\s]{0,2}([\w!|$-]{1,14})(?:([:;]+|[.,]$|$)(.*))")


@dataclass(frozen=True, slots=True)
class HeaderLabel:
    """A label as it was read, with the words after it on its line."""

    column: str
    spelling: str
    sure: bool
    """Whether it is spelt right and has its colon. Any other may be the first word of a sentence."""
    word: Word
    value: tuple[Word, ...]


def may_hold_a_header(reading: Reading) -> bool:
    """Whether the page has a word that an email's header would. This costs little, and most pages fail it."""
    return bool(_SIGNS.search("\n".join([word.text for word in reading.words])))


def read_label(words: Sequence[Word]) -> HeaderLabel | None:
    """The label that begins a line, after any speck that OCR took for a character."""
    if label := _label(words):
        return label
    if len(words) > 1 and len(words[0].text) <= LONGEST_DEBRIS:
        label = _label(words[1:])
    return label if label and label.sure else None


def _label(words: Sequence[Word]) -> HeaderLabel | None:
    first, value = words[0], tuple(words[1:])
    if not (found := _LABEL.fullmatch(first.text)):
        return None
    name, mark, rest = found.groups()
    read, colon = plain(name), bool(mark)
    if rest:
        value = (replace(first, text=rest), *value)
    elif value and value[0].text in (":", ";"):
        colon, value = True, value[1:]
    # Without its colon it may begin a sentence, or a longer label such as "Sent by:".
    if not colon and (not name[0].isupper() or (read != "subject" and _runs_on_to_colon(first, value))):
        return None
    if not (spelling := _nearest_spelling(read, colon)):
        return None
    sure = colon and spelling == read and mark not in (".", ",")
    return HeaderLabel(COLUMNS[spelling], spelling, sure, first, value)


def _runs_on_to_colon(word: Word, rest: Sequence[Word]) -> bool:
    return bool(rest) and rest[0].text.endswith(":") and rest[0].box.x0 - word.box.x1 < word.box.height


@lru_cache(maxsize=1 << 12)
def _nearest_spelling(read: str, colon: bool) -> str:
    """The label that a word is, or that OCR misread as it; empty if there is none."""
    if read in COLUMNS:
        return read
    if len(read) == len("frorn"):
        read = read.replace("rn", "m").replace("ri", "n")
    for spelling in COLUMNS:
        if len(spelling) > SHORT_LABEL:
            slips = len(spelling) // LETTERS_FOR_A_SLIP + colon
        else:
            # Of two letters the first must hold, or "Re:" would be a label.
            slips = colon and spelling in ("to", "cc") and read[:1] == spelling[0]
        if Levenshtein.distance(read, spelling, score_cutoff=2) <= slips:
            return spelling
    return ""
