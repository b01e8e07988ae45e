"""The shapes of exemption codes."""

import re
import unicodedata

from rapidfuzz import fuzz, process

_PART = r"\([0-9a-z]{1,3}\)"
_SECTION = r"(?:ss?\.?|sec\.?|sections?|art\.?|artikel|article|reg\.?|regulation|§+)"
_UNMISTAKABLE = (
    r"\(?[bkj]\)\([1-9]\)?(?:\(?[a-f]\)?)?(?:-\d)?|b\([1-9]\)(?:\(?[a-f]\)?)?|b-?7[a-f](?:-\d)?"  # (b)(7)(C), b7C
    r"|b7\([a-f]\)"
    r"|(?:art\.?)?(?:5\.[12]\.\d|1[01]\.[12])\.[a-i?](?:woo|wob)?"  # 5.1.2.e
    r"|redacted|no[nt]-?responsive|buiten(?:verzoek|reikwijdte)|geschwärzt|caviardé"
)
_PLAUSIBLE = (
    r"b-?[1-9](?:-\d)?|1\.4\([a-h]\)"  # b6, and a reason for classifying
    rf"|{_SECTION}?(?:\d{{2,4}}(?:\.\d{{1,4}})?[a-z]?|\d{_PART})(?:{_PART}){{1,4}}"  # s.40(2), 552.117(a), 7(1)(b)
    r"|(?:s\.?|§+)\d{2,4}(?:\.\d{1,4})?[a-z]?"  # s47F, § 552.101
    r"|(?:art\.?)?5\.[12]\.\d(?:woo)?|art\.?(?:5\.[12]|11\.1)"
    r"|(?:foia)?(?:exemption|ex\.)\d[a-f]?"
    r"|withheld|exempt|out(?:side)?(?:of)?scope|privileged|pii|dubbel"
)
_LONG_PHRASES = ("buiten verzoek", "buiten reikwijdte", "non-responsive", "not responsive", "out of scope")
PHRASE_LIKENESS = 90
"""Out of 100: a long phrase is known through a slip of OCR in one letter."""
_CITATION = re.compile(rf"(?:(?:{_UNMISTAKABLE}|{_PLAUSIBLE})[,;/&+.:-]?){{1,8}}")
_DUTCH = re.compile(r"(?:[5§]\W?([12])\W?([1-5])|(1[01])\W?([12]))\W?([a-i¢])")
_KEY = re.compile(r"\d{1,2}(?:\.\d{1,2}){0,3}\.?[a-z]?|[a-z]")
_LOOKALIKES = str.maketrans({"{": "(", "[": "(", "}": ")", "]": ")", "©": "C", "€": "e"})
_EDGE_DEBRIS = "\\/|_'\"‘’`.,:[] "
_BETWEEN_PARTS = re.compile(r"(?<=\w)(?:\) ?\(|X)(?=\w\))")
"""OCR reads the ")(" of "(b)(6)" with a space in it, or as an X."""
_BETWEEN_CITATIONS = re.compile(
    r"\s*[,;&+]\s*(?!\([0-9a-z]{1,3}\)\s*(?:$|[,;&+/]))|(?<=[\d)])\s*/\s*|(?<=\))\s*(?=\(b\)\(\d)", re.I
)
_FEDERAL = re.compile(r"\(?([bkj])\)?-?\(?([1-9])\)?(?:\(?([a-f])\)?)?(-\d)?", re.I)


def exemption_code(text: str) -> str:
    """The text, tidied, if it is nothing but exemption codes or a phrase such as "Non-responsive"."""
    text = " ".join(unicodedata.normalize("NFKC", text).split()).strip(_EDGE_DEBRIS).translate(_LOOKALIKES)
    text = _BETWEEN_PARTS.sub(")(", text).replace("(¢)", "(c)")
    tight = _tight(text)
    if dutch := _DUTCH.fullmatch(tight):
        # Small print loses its dots in OCR; one spelling lets the codes be counted. A "¢" may be c or e.
        parts = ".".join(filter(None, dutch.groups())).replace("¢", "?")
        return f"5.{parts}" if dutch[1] else parts
    if _CITATION.fullmatch(tight):
        return re.sub(r"(?<=\)) (?=\()", "", text)
    nearest = process.extractOne(text.lower(), _LONG_PHRASES, scorer=fuzz.ratio, score_cutoff=PHRASE_LIKENESS)
    return nearest[0] if nearest else ""


def citations(printed: str) -> set[str]:
    """The separate codes in one box, with b7c and (b)(7)(C) spelt alike."""
    codes: list[str] = []
    for code in filter(None, _BETWEEN_CITATIONS.split(printed.strip())):
        words = code.split()
        codes += words if all(map(_FEDERAL.fullmatch, words)) else [code]
    return set(map(_usual_spelling, codes))


def _usual_spelling(code: str) -> str:
    if federal := _FEDERAL.fullmatch(code.replace(" ", "")):
        act, number, letter, ground = federal.groups("")
        return f"({act.lower()})({number})" + (letter and f"({letter.upper()})") + ground
    first = code.split()[0]
    if _FEDERAL.fullmatch(first):
        return _usual_spelling(first) + code.removeprefix(first)
    return code.capitalize() if code[0].isalpha() and not re.search(r"\d", code) else code


def is_unmistakable(code: str) -> bool:
    """Whether only a redaction would say this. "B2" and "Exempt" also turn up in the shaded cells of tables."""
    return bool(re.match(_UNMISTAKABLE, _tight(code)))


def is_key(text: str) -> bool:
    """Whether the text could be a number or letter that refers to a list of grounds. So could a heading's number."""
    return bool(_KEY.fullmatch(_tight(text)))


def _tight(text: str) -> str:
    return "".join(text.lower().split())
