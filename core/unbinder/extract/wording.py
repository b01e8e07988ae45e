"""What wording says about whether some text names a field, and how names are compared."""

import re
from functools import lru_cache

from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

LABEL_WORDS = 6
SENTENCE_WORDS = 5
RUNNING_WORDS = 10
TEXTS_REMEMBERED = 4096
"""Most of what is on a page is asked about several times, and is on the next copy of its form too."""

# The last alternative is the digit 1 as OCR misreads it.
_ITEM = re.compile(r"\(?(?:\d{1,2}[a-z]?|[a-z])[.,)](?:[\s.]+|(?=[A-Z][a-z]))(?=[^\W\d])|[|!I$]\.\s+")
_HINT = re.compile(r"\s*\((?:[^()\s]+\s+){2,}[^()]*(?:\)|$)")
_NOUNS = (
    "account address age agency amount attn author badge balance birth brand by case cc charge charges city class "
    "client code color colour comment comments company contact contract cost country county customer date dates "
    "department dept description details disposition district division dob due email fax fee from gender height id "
    "invoice item location month name names narrative no nr number occupation offence offense office officer order "
    "period phone price product project purpose qty quantity race rank rate re reason ref reference region remarks sex "
    "signature signed size state status subject subtotal summary tax tel telephone terms time title to total type unit "
    "vendor weight year zip"
)
FIELD_NOUNS = frozenset(_NOUNS.split())
"""What the labels of forms in general end with."""
_OF_A_SENTENCE = re.compile(
    r"\b(?:is|are|was|were|be|been|has|have|had|will|would|shall|should|must|said|says|stated|states|wrote|told|asked|"
    r"replied|added|that|this|these|follows?|following|includes?|including|he|she|we|they|it|you|please|example)\b",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\W*(?:dear|gentlemen|to whom|n\.?b|warning|caution|important|instructions?|https?"
    r"|page|table|fig(?:ure)?|appendix)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=TEXTS_REMEMBERED)
def field_name(label: str) -> str:
    """A label without its item number, its colon and any long hint in brackets."""
    item = _ITEM.match(label)
    name = label[item.end() :] if item else label
    return (_HINT.sub("", name) or name).strip(" :;,_|=-–—'‘’“”\"")


@lru_cache(maxsize=TEXTS_REMEMBERED)
def name_key(name: str) -> str:
    """Equal for names that differ only in item number, letter case, spacing or punctuation."""
    return plain(field_name(name).replace("#", "no").replace("%", "percent"))


def is_numbered(text: str) -> bool:
    return bool(_ITEM.match(text))


@lru_cache(maxsize=TEXTS_REMEMBERED)
def could_be_label(text: str, longest: int = LABEL_WORDS) -> bool:
    """Whether the text is a few words, more letters than digits, that are no part of a sentence."""
    name = field_name(text)
    letters = sum(map(str.isalpha, name))
    if letters < 2 or 2 * sum(map(str.isdigit, name)) > letters or len(name.split()) > longest or REDACTED in name:
        return False
    return not (_ASIDE.match(name) or _OF_A_SENTENCE.search(name))


def is_remark(name: str) -> bool:
    """A field on a form, but anywhere else the start of a footnote."""
    return plain(name) in ("note", "notes", "source", "sources")


@lru_cache(maxsize=TEXTS_REMEMBERED)
def names_a_field(text: str) -> bool:
    """Whether the wording alone is that of a label: `Invoice date`, `Place of birth`, `Order #`."""
    words = field_name(text).replace("(s)", "").replace("(S)", "").replace("/", " ").split()
    if not words or words[0][0].islower():
        return False
    heads = [words[-1], words[0]] if words[1:] and words[1].lower() == "of" else words[-1:]
    return (words[-1].endswith("#") or any(plain(word) in FIELD_NOUNS for word in heads)) and could_be_label(text)


def is_sentence(text: str) -> bool:
    words = text.split()
    if 2 * sum(word.islower() for word in words) < len(words) and not _OF_A_SENTENCE.search(text):
        return False
    return len(words) >= RUNNING_WORDS or (len(words) >= SENTENCE_WORDS and text.rstrip("\"'”’")[-1] in ".?!")
