"""The shapes of exemption codes."""

import re
import unicodedata
from difflib import get_close_matches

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
_CITATION = re.compile(rf"(?:(?:{_UNMISTAKABLE}|{_PLAUSIBLE})[,;/&+.:-]?){{1,8}}")
_DUTCH = re.compile(r"(?:[5§]\W?([12])\W?([1-5])|(1[01])\W?([12]))\W?([a-i¢])")
_KEY = re.compile(r"\d{1,2}(?:\.\d{1,2}){0,3}\.?[a-z]?|[a-z]")
_LOOKALIKES = str.maketrans({"{": "(", "[": "(", "}": ")", "]": ")", "©": "C", "€": "e"})
_EDGE_DEBRIS = "\\/|_'\"‘’`.,:[] "
_BETWEEN_CITATIONS = re.compile(
    r"\s*[,;&+]\s*(?!\([0-9a-z]{1,3}\)\s*(?:$|[,;&+/]))|(?<=[\d)])\s*/\s*|(?<=\))\s*(?=\(b\)\(\d)", re.I
)
_FEDERAL = re.compile(r"\(?([bkj])\)?-?\(?([1-9])\)?(?:\(?([a-f])\)?)?(-\d)?", re.I)


def exemption_code(text: str) -> str:
    """The text, tidied, if it is nothing but exemption codes or a phrase such as "Non-responsive"."""
    text = " ".join(unicodedata.normalize("NFKC", text).split()).strip(_EDGE_DEBRIS).translate(_LOOKALIKES)
    text = re.sub(r"(?<=\w)(?:\) ?\(|X)(?=\w\))", ")(", text).replace("(¢)", "(c)")
    if dutch := _DUTCH.fullmatch(_tight(text)):
        # Small print loses its dots in OCR; one spelling lets the codes be counted. A "¢" may be c or e.
        return "5." * bool(dutch[1]) + ".".join(part for part in dutch.groups() if part).replace("¢", "?")
    if _CITATION.fullmatch(_tight(text)):
        return re.sub(r"(?<=\)) (?=\()", "", text)
    return next(iter(get_close_matches(text.lower(), _LONG_PHRASES, 1, cutoff=0.9)), "")


def citations(printed: str) -> set[str]:
    """The separate codes in one box, with b7c and (b)(7)(C) spelt alike."""

    def spelt(code: str) -> str:
        if federal := _FEDERAL.fullmatch(code.replace(" ", "")):
            act, number, letter, ground = federal.groups("")
            return f"({act.lower()})({number})" + (letter and f"({letter.upper()})") + ground
        if _FEDERAL.fullmatch(first := code.split()[0]):
            return spelt(first) + code.removeprefix(first)
        return code.capitalize() if code[0].isalpha() and not re.search(r"\d", code) else code

    codes = [code for code in _BETWEEN_CITATIONS.split(printed.strip()) if code]
    run_together = [code.split() if all(map(_FEDERAL.fullmatch, code.split())) else [code] for code in codes]
    return {spelt(code) for own in run_together for code in own}


def is_unmistakable(code: str) -> bool:
    """Whether only a redaction would say this. "B2" and "Exempt" also turn up in the shaded cells of tables."""
    return bool(re.match(_UNMISTAKABLE, _tight(code)))


def is_key(text: str) -> bool:
    """Whether the text could be a number or letter that refers to a list of grounds. So could a heading's number."""
    return bool(_KEY.fullmatch(_tight(text)))


def _tight(text: str) -> str:
    return "".join(text.lower().split())
