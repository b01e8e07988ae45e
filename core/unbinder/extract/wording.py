"""What wording says about whether some text names a field, and how names are compared."""

import math
import re
from functools import lru_cache

from unbinder.logistic import Features, shipped_models
from unbinder.prose import AUXILIARIES, PRONOUNS, word_set
from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

LABEL_WORDS = 6
"""The most words in an ordinary label."""
LIKELY = 0.5
"""The probability from which a model's label is accepted."""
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
FIELD_NOUNS = word_set(_NOUNS)
"""What the labels of forms in general end with."""
# Each of these is one feature of the models in coefficients.json. None decides alone.
_REPORTING = word_set("said says stated states wrote writes told asked replied added explained noted")
_INTRODUCING = word_set("follow follows following include includes including example please see namely")
_ARTICLES = word_set("the a an")
_REMARKS = word_set("note notes nb source sources")
_NOTICES = word_set("warning caution important instruction instructions notice page http https")
_SALUTATION = re.compile(r"\W*(?:dear|gentlemen|ladies|to whom|hello|hi)\b", re.IGNORECASE)
_CAPTION = re.compile(
    r"(?i:page|table|fig(?:ure)?|appendix|exhibit|chart)\.? ?[A-Z]?[-.]?[\dIVX]*\b(?: of \d+)?(?![a-z])"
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
    """Whether the text starts with an item number, such as `3.` or `(b)`."""
    return bool(_ITEM.match(text))


@lru_cache(maxsize=TEXTS_REMEMBERED)
def wording_features(text: str) -> Features:
    """What the words of a possible label show, for the models that judge labels."""
    name = field_name(text)
    words = re.findall(r"[^\W_]+", name.lower().replace(".", "")) or [""]
    letters, digits = sum(map(str.isalpha, name)), sum(map(str.isdigit, name))
    caption = _CAPTION.match(name)
    return {
        "length": math.log(len(name.split()) or 1),
        "long": len(name.split()) > LABEL_WORDS,
        "one_letter": letters < 2,
        "digits": digits / (letters + digits or 1),
        "mostly_digits": 2 * digits > letters,
        "lower_case_start": name[:1].islower(),
        "lower_case_phrase": name[:1].islower() and len(words) > 2,
        "ends_in_field_noun": _has_field_noun(name),
        "opens_question": words[0] in AUXILIARIES,
        "auxiliary_verb": not AUXILIARIES.isdisjoint(words[1:]),
        "pronoun": not PRONOUNS.isdisjoint(words),
        "opens_with_article": words[0] in _ARTICLES and len(words) > 1,
        "reporting_verb": not _REPORTING.isdisjoint(words[1:]),
        "introduces": not _INTRODUCING.isdisjoint(words),
        "salutation": bool(_SALUTATION.match(name)),
        "caption": bool(caption and (caption.end() == len(name) or digits) and len(words) > 1),
        "notice_word": len(words) == 1 and words[0] in _NOTICES,
        "remark_word": len(words) == 1 and words[0] in _REMARKS,
    }


@lru_cache(maxsize=TEXTS_REMEMBERED)
def could_be_label(text: str, longest: int = LABEL_WORDS) -> bool:
    """Whether a phrase of at most `longest` words is worded more like a label than like a sentence or a number."""
    name = field_name(text)
    if len(name.split()) > longest or REDACTED in name or not any(map(str.isalpha, name)):
        return False
    return shipped_models("unbinder.extract")["phrase"].probability(wording_features(text)) >= LIKELY


@lru_cache(maxsize=TEXTS_REMEMBERED)
def names_a_field(text: str) -> bool:
    """Whether the wording alone is that of a label: `Invoice date`, `Place of birth`, `Order #`."""
    name = field_name(text)
    return not name[:1].islower() and _has_field_noun(name) and could_be_label(text)


def _has_field_noun(name: str) -> bool:
    words = name.replace("(s)", "").replace("(S)", "").replace("/", " ").split() or [""]
    heads = [words[-1], words[0]] if words[1:] and words[1].lower() == "of" else words[-1:]
    return words[-1].endswith("#") or any(plain(word) in FIELD_NOUNS for word in heads)
