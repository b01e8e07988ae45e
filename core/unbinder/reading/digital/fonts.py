"""Fonts whose characters do not say what they show."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pymupdf

from unbinder.geometry import Box, Frame
from unbinder.records.reading import Word

UNMAPPED_SHARE, SYMBOL_SHARE, VOWEL_SHARE = 0.1, 0.3, 0.2
MIN_CHARACTERS, MIN_LETTERS = 4, 80

UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_PICTURE_FONT = re.compile("symbol|dings|dingbat|awesome|icon|math|barcode|cmsy|cmex", re.IGNORECASE)
_RARE_SYMBOL = re.compile(r"[!\"#&*+;<=>?@\[\\\]^`{|}~\xa1-\xbf]")


def with_stated_case(words: list[Word], page: pymupdf.Page, frame: Frame) -> list[Word]:
    """Where a font maps capitals and small capitals alike, the page states the right letters as ActualText.

    Only their case is taken from there, since ActualText can say anything and nobody sees it.
    """
    stated = defaultdict(list)
    for x0, y0, x1, y1, text, *_ in page.get_text("words"):
        stated[text.casefold()].append((frame.to_upright(Box(x0, y0, x1, y1)), text))
    cased = []
    for word in words:
        text = next((text for box, text in stated[word.text.casefold()] if box.holds_centre(word.box)), word.text)
        cased.append(replace(word, text=text) if text != word.text and len(text) == len(word.text) else word)
    return cased


def garbled_fonts(words: Sequence[Word], fonts: Sequence[str]) -> set[str]:
    """`fonts` names each word's font."""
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
    distinct = {word for word in words if len(word) > 3}
    symbols = _RARE_SYMBOL.findall(text := "".join(distinct))
    if len(set(symbols)) >= 5 and len(symbols) > SYMBOL_SHARE * len(text):
        return True
    letters = "".join(word for word in distinct if word.isascii() and word.isalpha()).lower()
    return len(letters) >= max(MIN_LETTERS, len(text) / 2) and sum(map(letters.count, "aeiouy")) < VOWEL_SHARE * len(
        letters
    )
