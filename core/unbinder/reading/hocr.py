"""Reading hOCR files."""

import mmap
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lxml import etree

from unbinder.errors import UnreadableFile, UnreadablePage
from unbinder.geometry import Box, Frame, enclose
from unbinder.records.reading import REDACTED, Reading, Redaction, Word

MAX_PAGE_BYTES = 50_000_000
MAX_PAGE_WORDS = 100_000

_LINE_CLASSES = frozenset({"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"})
_WORD_CLASSES = frozenset({"ocrx_word", "ocr_word"})
_NUMBER = r"\s+(-?\d{1,9}(?:\.\d+)?)"
_BBOX = re.compile(r"\bbbox" + _NUMBER * 4)
_CONFIDENCE = re.compile(r"\bx_wconf" + _NUMBER)
_PAGE_TAG = re.compile(rb"<\w+\s[^<>]*?\bclass\s{0,9}=[\s\"']{0,9}[^\"'<>=]{0,200}\bocr_page\b", re.IGNORECASE)


class HocrSource:
    """An hOCR file. It keeps only where each page starts, and parses a page when it is asked for."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            self._starts = [tag.start() for tag in _PAGE_TAG.finditer(data)] + [len(data)]
            closed = re.search(rb"</(html|body)>|</div>\s*$", data[-1024:], re.IGNORECASE)
        self.pages = len(self._starts) - 1
        if not self.pages:
            raise UnreadableFile("holds no `ocr_page` element, so it is not hOCR in UTF-8")
        self.damage = "" if closed else f"cut short at page {self.pages}; get another copy"

    def attachments(self) -> Iterator[tuple[str, list[bytes]]]:
        return iter(())

    def close(self) -> None:
        """The file is open only while a page is read."""

    def read(self, number: int) -> Reading:
        if not 1 <= number <= self.pages:
            raise UnreadablePage(f"{self._path.name} has no page {number}; supply hOCR for every page")
        if self.damage and number == self.pages:
            raise UnreadablePage(f"{self._path.name} is {self.damage}")
        start, end = self._starts[number - 1 : number + 1]
        if end - start > MAX_PAGE_BYTES:
            raise self._too_much(f"{MAX_PAGE_BYTES:,} bytes")
        with self._path.open("rb") as file:
            file.seek(start)
            markup = file.read(end - start)
        try:
            root = etree.fromstring(markup.decode(), parser := etree.HTMLParser(remove_comments=True))
        except UnicodeDecodeError as error:
            raise UnreadablePage(f"{self._path.name} is not in UTF-8; save it in that encoding") from error
        # The parser mends what it can, but past its own limits it drops the rest of the page without raising.
        if root is None or parser.error_log.filter_from_fatals():
            raise UnreadablePage(f"{self._path.name} has broken markup, or tags that are never closed; export it again")
        words = tuple(islice(_words(root), MAX_PAGE_WORDS + 1))
        if len(words) > MAX_PAGE_WORDS:
            raise self._too_much(f"{MAX_PAGE_WORDS:,} words")
        page = next((_box(element) for element in root.iter("*") if "ocr_page" in _classes(element)), None)
        if not page or not page.area:
            page = enclose([Box(0, 0, 1, 1), *(word.box for word in words)])
        redactions = tuple(Redaction(word.box, "black") for word in words if word.text == REDACTED)
        return Reading("ok" if words else "blank", Frame(page.x1, page.y1), words, redactions, source="hocr")

    def _too_much(self, limit: str) -> UnreadablePage:
        return UnreadablePage(f"{self._path.name} has more than {limit} on a page; give each page its own `ocr_page`")


def _classes(element: etree._Element) -> list[str]:
    return element.get("class", "").split()


def _box(element: etree._Element) -> Box | None:
    if not (found := _BBOX.search(element.get("title", ""))):
        return None
    x0, y0, x1, y1 = map(float, found.groups())
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _words(root: etree._Element) -> Iterator[Word]:
    line = -1
    for element in root.iter("*"):
        classes = _classes(element)
        if _LINE_CLASSES.intersection(classes):
            line += 1
            inner = (name for child in element.iterdescendants("*") for name in _classes(child))
            if (_WORD_CLASSES | _LINE_CLASSES).isdisjoint(inner) and (box := _box(element)):
                yield from _spread(" ".join("".join(element.itertext()).split()), box, line)
        elif _WORD_CLASSES.intersection(classes) and (box := _box(element)):
            # Character boxes come as child elements on lines of their own.
            pieces = (piece for piece in element.itertext() if not (piece.isspace() and "\n" in piece))
            if text := " ".join("".join(pieces).split()):
                stated = _CONFIDENCE.search(element.get("title", ""))
                confidence = min(1.0, max(0.0, float(stated[1]) / 100)) if stated else 1.0
                yield Word(text, box, confidence, bold=element.find(".//strong") is not None, line=line)


def _spread(text: str, box: Box, line: int) -> Iterator[Word]:
    """The words of a line that has no word boxes, placed as if every character were equally wide."""
    for word in re.finditer(r"\S+", text):
        x0, x1 = (box.x0 + box.width * offset / len(text) for offset in word.span())
        yield Word(word[0], Box(x0, box.y0, x1, box.y1), line=line)
