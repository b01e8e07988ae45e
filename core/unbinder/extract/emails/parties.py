"""Splitting a header's value into its senders or recipients, and each of those into a name and an address."""

import re
from collections.abc import Iterator
from functools import lru_cache

from unbinder.records.messages import Party
from unbinder.records.reading import REDACTED

LONGEST_PARTY = 400
"""In characters."""

_GAP = "\ufffc"
"""Stands for a redaction while brackets are being taken apart."""
_MAILTO = re.compile(r"(?:(?:[\[({<]|\b[Il])ma[il1]{1,2}t\w?|\bma[il1]{2}t[o0])\b\s?[:;.]*|\[SMTP:|&lt[;:]?", re.I)
_ON_BEHALF = re.compile(r"\bon behalf of\b", re.I)
_BRACKETED = re.compile(r"<([^<>]*@[^<>]*)(?:>|$)")
_BARE = re.compile(r"[\w.+$!|\]'-]+ ?@ ?[\w$-]+(?:[.,]\w[\w-]*)*")
_SEMICOLONS = re.compile(r'(?:"[^";]*"|[^;])+')
_NAME_AFTER_GAP = re.compile(rf"{_GAP}\s(?=[^\w<(@,;{_GAP}]*[^\W\d_][\w'’-]*[,.]?\s[^\W\d_][\w'’-]*(?![\w.+'’-]*@))")
"""A box before a whole name has hidden the semicolon too."""
_COMMAS = re.compile(r'(?:"[^"]*"|<[^<>]*>|\([^()]*\)|,(?=\w+\W*$)(?<=\w,)|[^,])+')
_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|iv|esq|ph\.?d|m\.?d|inc|llc|ltd)\b\.?", re.I)
_QUOTES = "'\"‘’“”`"
_DEBRIS = f"{_QUOTES} ,;:|_<>[]{{}}\\/•*~"


@lru_cache(maxsize=1 << 16)
def read_sender(text: str) -> Party:
    """The name and address in a sender's line. Of a message sent on someone's behalf, they are that person's."""
    return _party(_ON_BEHALF.split(_marked(text))[-1])


@lru_cache(maxsize=1 << 14)
def read_recipients(text: str) -> tuple[Party, ...]:
    """The parties in a list of recipients. One who is withheld has neither name nor address."""
    # OCR makes colons of semicolons.
    text = re.sub(r":\s", "; ", _marked(text))
    parts = [part for listed in _SEMICOLONS.findall(text) for part in _split_at_redactions(listed)]
    found = (each for part in parts for each in _split_at_commas(part, listed=len(parts) > 1))
    return tuple(party for each in found for party in _beside_redactions(each))


def _marked(text: str) -> str:
    """The text with each redaction as one character, and with an angle bracket for each way to open an address."""
    text = re.sub(r"(?<=\w-) (?=\w)", "", text)  # a line may break at the hyphen of a name or an address
    return _MAILTO.sub("<", re.sub(r"&gt[;:]?", ">", text.replace(REDACTED, _GAP)))


def _split_at_redactions(text: str) -> Iterator[str]:
    start = 0
    for gap in _NAME_AFTER_GAP.finditer(text):
        if any(map(str.isalpha, text[start : gap.start()])):
            yield text[start : gap.end()]
            start = gap.end()
    yield text[start:]


def _split_at_commas(text: str, listed: bool) -> Iterator[str]:
    """The parties in some text, where a comma may instead part a surname from a given name.

    `listed` says that semicolons part the people.
    """
    pieces = [piece.strip() for piece in _COMMAS.findall(text) if piece.strip()]
    while pieces:
        piece = pieces.pop(0)
        if pieces and not re.search(f"[@>{_GAP}]", piece.lstrip(_GAP)):
            surname, given = _full_words(piece), _full_words(pieces[0])
            if given and (surname == 1 or given == 1 or (listed and len(pieces) == 1)):
                piece += f", {pieces.pop(0)}"
        while pieces and _SUFFIX.match(pieces[0]):
            piece += f", {pieces.pop(0)}"
        yield piece


def _full_words(piece: str) -> int:
    """How many words of a name are more than initials."""
    name = _BARE.sub("", re.split(r"[<(]", piece)[0])
    return sum(len(word.strip(_DEBRIS + ".")) > 1 for word in name.split())


def _beside_redactions(text: str) -> Iterator[Party]:
    """The party in the text, and any whom a redaction hides.

    A box after a name hides its address, and one before a name hides somebody else.
    """
    party = _party(text)
    if text.lstrip(_DEBRIS).startswith(_GAP) and not party.withheld:
        yield Party()
    if not party.withheld or _GAP in text:
        yield party


def _party(text: str) -> Party:
    """The name and address in the marked text of one party."""
    text = text[:LONGEST_PARTY]
    bracketed = _BRACKETED.search(text)
    found = bracketed or _BARE.search(text)
    address = _address(found[1] if bracketed else found[0]) if found else ""
    name = (text[: found.start()] if found else text).partition("<")[0]
    if found and text[found.start() - 1 : found.start()] == _GAP:
        address = ""
    name = re.sub(r"(?<=\S)\s[\[{][^\]}]*$", "", name)  # a "[mailto:" that was misread
    name = " ".join(name.replace(_GAP, " ").split())
    # After "Surname, Given" a bar is a misread initial; elsewhere it is the edge of a box.
    name = re.sub(r"^(\S+, \S+) \|$", r"\1 I", name)
    name = re.sub(r"^[\W\d]{1,2} (?=\S+, )", "", name)  # what is left of a box before a surname
    name = name.strip(_DEBRIS + "(") if name.count("(") != name.count(")") else name.strip(_DEBRIS)
    return Party("" if "@" in name or not any(map(str.isalpha, name)) else name, address)


def _address(text: str) -> str:
    """The address in lower case, without the spaces and commas that OCR puts in. Empty if it is partly withheld."""
    local, _, domain = text.strip(_DEBRIS + "().").rpartition("@")
    domain = re.sub(r"[.,\s]+", ".", re.split(r"[^\w$!|.,\s-]", domain)[0].strip(_DEBRIS))
    local = "".join(local.split()).replace("]", "j")
    return f"{local}@{domain}".lower().replace("$", "s") if local and domain and _GAP not in text else ""
