"""The shapes of exemption codes."""

import re

_OPEN, _CLOSE = r"[(\[{]", r"[)\]}]"
_PART = rf"{_OPEN}[0-9a-z]{{1,3}}{_CLOSE}"
_SECTION = r"(?:ss?\.?|sec\.?|sections?|art\.?|artikel|article|reg\.?|regulation|§+)"
_CODE = "|".join(
    [
        rf"{_OPEN}?[bkj]{_CLOSE}{_OPEN}?[1-9]{_CLOSE}?(?:{_OPEN}?[a-f]{_CLOSE}?)?(?:-\d)?",  # (b)(7)(C)
        rf"b-?{_OPEN}[1-9]{_CLOSE}(?:{_OPEN}?[a-f]{_CLOSE}?)?|b-?7[a-f](?:-\d)?|b-?[1-9](?:-\d)?",  # b(6), b7C
        rf"{_SECTION}?\d{{1,4}}(?:\.\d{{1,4}})?[a-z]?(?:{_PART}){{1,4}}",  # 7(1)(b), s.40(2), 552.117(a)(1)
        r"(?:s\.?|§+)\d{2,4}(?:\.\d{1,4})?[a-z]?",  # s47F, § 552.101
        r"(?:art\.?)?(?:5\.?[12]\.?\d|1[01]\.?[12])\.?[a-i](?:woo|wob)?",  # 5.1.2.e, 10.2.e
        r"(?:art\.?)?(?:5\.[12]\.\d)(?:woo)?|(?:art\.?)(?:5\.[12]|11\.1)",
        r"(?:foia)?(?:exemption|ex\.)\d[a-f]?",
    ]
)
_PHRASE = (
    r"redacted|withheld|exempt|no[nt]-?responsive|out(?:side)?(?:of)?scope|privileged|pii"
    r"|buiten(?:verzoek|reikwijdte|scope)|nietvantoepassingopverzoek|dubbel|geschwärzt|caviardé"
)
_CITATION = re.compile(rf"{_OPEN}?(?:(?:{_CODE}|{_PHRASE})[,;/&+.:-]?){{1,8}}+{_CLOSE}?")
_DUTCH = re.compile(r"(5)[.,]?([12])[.,]?(\d)[.,]?([a-i])|(1[01])[.,]?([12])[.,]?([a-i])")
_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2}){0,3}\.?[a-z]?|[a-z]")


def exemption_code(text: str) -> str:
    """The text, tidied, if it is nothing but exemption codes or a phrase such as "Non-responsive"."""
    tight = "".join(text.lower().split()).strip("|_'\"‘’`")
    if dutch := _DUTCH.fullmatch(tight):
        # Small print loses its dots in OCR; one spelling lets the codes be counted.
        return ".".join(part for part in dutch.groups() if part)
    return " ".join(text.split()).strip("|_'\"‘’` ") if _CITATION.fullmatch(tight) else ""


def is_key(text: str) -> bool:
    """Whether the text could be a number or letter that refers to a list of grounds. So could a heading's number."""
    return bool(_NUMBER.fullmatch("".join(text.lower().split())))
