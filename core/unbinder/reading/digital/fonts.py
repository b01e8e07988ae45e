"""Fonts whose characters do not say what they show."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import pymupdf
from pymupdf import mupdf

from unbinder.geometry import Box, Frame
from unbinder.reading.digital.characters import Characters
from unbinder.reading.pdf import MUPDF_ERRORS
from unbinder.records.reading import Word
from unbinder.spelling import plain

UNMAPPED_SHARE, SYMBOL_SHARE, VOWEL_SHARE = 0.1, 0.3, 0.2
MIN_CHARACTERS, MIN_LETTERS = 4, 80
MIN_SYMBOLS, MIN_WORD_LENGTH = 5, 4

UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_LIGATURES = "ﬀﬁﬂﬃﬄﬆ"
_PICTURE_FONT = re.compile("symbol|dings|dingbat|awesome|icon|math|barcode|cmsy|cmex", re.IGNORECASE)
_RARE_SYMBOL = re.compile(r"[!\"#&*+;<=>?@\[\\\]^`{|}~\xa1-\xbf]")


def with_stated_case(words: list[Word], page: pymupdf.Page, frame: Frame) -> list[Word]:
    """The words in the case that the page's ActualText states.

    A font may map capitals and small capitals alike. Only the case is taken, since ActualText can say anything and
    nobody sees it.
    """
    stated = defaultdict(list)
    for x0, y0, x1, y1, text, *_ in page.get_text("words"):
        stated[text.casefold()].append((frame.to_upright(Box(x0, y0, x1, y1)), text))
    cased = []
    for word in words:
        text = next((text for box, text in stated[word.text.casefold()] if box.holds_centre(word.box)), word.text)
        cased.append(replace(word, text=text) if text != word.text and len(text) == len(word.text) else word)
    return cased


def with_ligatures(characters: Characters, page: pymupdf.Page) -> Characters:
    """The characters, with each ligature that has no code named by its embedded font, where that knows it."""
    unmapped = [found.start() for found in UNMAPPED.finditer(characters.text)]
    if not (unmapped := [index for index in unmapped if _among_letters(characters, index)]):
        return characters
    text = list(characters.text)
    fonts = cache(lambda name: list(_embedded(page, name)))
    ligature = cache(lambda name, glyph: {_ligature(font, glyph) for font in fonts(name)})
    for index in unmapped:
        # Subsets of one typeface number their glyphs differently, so all that could be meant must agree.
        first, *others = ligature(characters.fonts[characters.font[index]], int(characters.glyph[index])) or {""}
        text[index] = first if first and not others else text[index]
    return replace(characters, text="".join(text))


def _among_letters(characters: Characters, index: int) -> bool:
    beside = (at for at in (index - 1, index + 1) if 0 <= at < len(characters.text))
    return any(characters.word[at] == characters.word[index] and characters.text[at].isalpha() for at in beside)


def _embedded(page: pymupdf.Page, name: str) -> Iterator[pymupdf.Font]:
    for number, _, _, stated, *_ in page.get_fonts():
        if plain(name) in plain(stated) and (program := page.parent.extract_font(number)[3]):
            with suppress(*MUPDF_ERRORS):  # a damaged font knows nothing
                yield pymupdf.Font(fontbuffer=program)


def _ligature(font: pymupdf.Font, glyph: int) -> str:
    name = mupdf.fz_get_glyph_name2(font.this, glyph).split(".")[0].replace("_", "") if glyph > 0 else ""
    for code in _LIGATURES:
        if name in (unicodedata.normalize("NFKC", code), f"uni{ord(code):X}") or 0 < glyph == font.has_glyph(ord(code)):
            return code
    return ""


def lacks_letters(word: Word, font: str) -> bool:
    """Whether a word of a text font holds a character that only OCR can name."""
    return bool(UNMAPPED.search(word.text) and any(map(str.isalpha, word.text)) and not _PICTURE_FONT.search(font))


def garbled_fonts(words: Sequence[Word], fonts: Sequence[str]) -> set[str]:
    """The fonts whose words make no sense. `fonts` names each word's font."""
    texts = defaultdict(list)
    for word, font in zip(words, fonts, strict=True):
        texts[font].append(word.text)
    return {font for font, text in texts.items() if not _PICTURE_FONT.search(font) and _is_garbled(text)}


def _is_garbled(words: Sequence[str]) -> bool:
    text = "".join(word for word in words if len(word) > 1)
    if len(text) >= MIN_CHARACTERS and len(UNMAPPED.findall(text)) > UNMAPPED_SHARE * len(text):
        return True
    # A font mapped to the wrong characters spells symbols, or words without vowels. Codes and rows of stars do too,
    # so only distinct words count, and only if they have no digits or a variety of symbols.
    distinct = {word for word in words if len(word) >= MIN_WORD_LENGTH}
    text = "".join(distinct)
    symbols = _RARE_SYMBOL.findall(text)
    if len(set(symbols)) >= MIN_SYMBOLS and len(symbols) > SYMBOL_SHARE * len(text):
        return True
    letters = "".join(word for word in distinct if word.isascii() and word.isalpha()).lower()
    vowels = sum(map(letters.count, "aeiouy"))
    return len(letters) >= max(MIN_LETTERS, len(text) / 2) and vowels < VOWEL_SHARE * len(letters)
