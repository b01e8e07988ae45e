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

_SIGNS = re.compile(
    r"^(?:Sent|Subject|Onderwerp|Betreff|Objet|Asunto|SUBJECT:|wrote:?|schreef|schrieb|écrit|escribió:)[:;]?$"
    r"|^\W?(?:From|To|FROM|Van|Von):",
    re.M,
)
_LABEL = re.compile(r"[^\w\s]{0,2}([\w!|$-]{1,14})(?:([:;]+|[.,]$|$)(.*))")


@dataclass(frozen=True, slots=True)
class HeaderLabel:
    column: str
    spelling: str
    sure: bool
    """Whether it is spelt right and has its colon. Any other may be the first word of a sentence."""
    word: Word
    value: tuple[Word, ...]


def may_hold_a_header(reading: Reading) -> bool:
    """A test that costs little, and that most other pages fail."""
    return bool(_SIGNS.search("\n".join([word.text for word in reading.words])))


def read_label(words: Sequence[Word]) -> HeaderLabel | None:
    """The label that begins a line, after any speck that OCR took for a character."""
    speck = len(words) > 1 and len(words[0].text) <= LONGEST_DEBRIS
    return _label(words) or (label if speck and (label := _label(words[1:])) and label.sure else None)


def _label(words: Sequence[Word]) -> HeaderLabel | None:
    if not (found := _LABEL.fullmatch(words[0].text)):
        return None
    read, colon, value = plain(found[1]), bool(found[2]), tuple(words[1:])
    if found[3]:
        value = (replace(words[0], text=found[3]), *value)
    elif value and value[0].text in (":", ";"):
        colon, value = True, value[1:]
    # Without its colon it may begin a sentence, or a longer label such as "Sent by:".
    if not colon and (
        not found[1][0].isupper()
        or (
            value
            and value[0].text.endswith(":")
            and value[0].box.x0 - words[0].box.x1 < words[0].box.height
            and read != "subject"
        )
    ):
        return None
    if not (spelling := _nearest(read, colon)):
        return None
    return HeaderLabel(
        COLUMNS[spelling], spelling, colon and spelling == read and found[2] not in (".", ","), words[0], value
    )


@lru_cache(maxsize=1 << 12)
def _nearest(read: str, colon: bool) -> str:
    """Without a colon, only a long label may be misspelt."""
    if read in COLUMNS:
        return read
    read = read.replace("rn", "m").replace("ri", "n") if len(read) == 5 else read
    for spelling in COLUMNS:
        short = len(spelling) < 4
        # Of two letters the first must hold, or "Re:" would be a label.
        slips = (
            len(spelling) // 6 + colon if not short else colon and spelling in ("to", "cc") and read[:1] == spelling[0]
        )
        if Levenshtein.distance(read, spelling, score_cutoff=2) <= slips:
            return spelling
    return ""
