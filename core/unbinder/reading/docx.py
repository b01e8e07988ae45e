"""Word documents, without the text that Word itself would not show."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path
from typing import Any

from lxml import etree

from unbinder.errors import UnreadableFile
from unbinder.reading.typeset import TypesetSource

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MAX_BYTES = 500_000_000
TEXT_PARTS = re.compile(r"word/(document|header|footer|footnotes|endnotes|comments)\d*\.xml")
STYLE_MAP = "highlight[color='black'] => span.withheld\nstrike => s\ncomment-reference => sup"
NAMED_LIGHTNESS = {"black": 0.0, "darkBlue": 0.06, "white": 1.0}
LEAST_CONTRAST = 0.12
STYLES_FOLLOWED = 20


def open_docx(path: Path) -> TypesetSource:
    """The document as pages, with its headers before its body and its footers after."""
    import mammoth

    seen = io.BytesIO()
    try:
        with zipfile.ZipFile(path) as given, zipfile.ZipFile(seen, "w") as shown:
            if sum(part.file_size for part in given.infolist()) > MAX_BYTES:
                raise UnreadableFile(f"it unpacks to more than {MAX_BYTES:,} bytes; save it as a PDF")
            margins = _copy_as_seen(given, shown)
            embedded = [
                (Path(name).name, given.read(name)) for name in given.namelist() if name.startswith("word/embeddings/")
            ]
        body = mammoth.convert_to_html(seen, style_map=STYLE_MAP, include_embedded_style_map=False).value
    except (zipfile.BadZipFile, etree.XMLSyntaxError, KeyError, ValueError) as error:
        raise UnreadableFile("not a Word document, or encrypted or damaged; get another copy") from error
    head, foot = ("".join(dict.fromkeys(margins[part])) for part in ("header", "footer"))
    return TypesetSource(path, f"{head}<div class='cells'>{body}</div>{foot}", embedded)


def _copy_as_seen(given: zipfile.ZipFile, shown: zipfile.ZipFile) -> dict[str, list[str]]:
    """Copy the document without its hidden text.

    Returns the paragraphs of the headers and footers as HTML, since the converter leaves them out.
    """
    parser = etree.XMLParser(resolve_entities=False)
    margins: dict[str, list[str]] = {"header": [], "footer": []}
    styles = {}
    if "word/styles.xml" in given.namelist():
        found = etree.fromstring(given.read("word/styles.xml"), parser).iter(f"{W}style")
        styles = {style.get(f"{W}styleId"): style for style in found}
    for name in given.namelist():
        content = given.read(name)
        if part := TEXT_PARTS.fullmatch(name):
            root = etree.fromstring(content, parser)
            for run in list(root.iter(f"{W}r")):
                _withhold(run, list(_formats(run, styles)))
            if part[1] in margins:
                margins[part[1]] += (_as_html(each) for each in root.iter(f"{W}p") if _text(each).strip())
            content = etree.tostring(root)
        shown.writestr(name, content)
    return margins


def _text(element: Any) -> str:
    return "".join(text.text or "" for text in element.iter(f"{W}t"))


def _as_html(paragraph: Any) -> str:
    """A paragraph that `_withhold` has been through, which leaves a highlight only on the runs that it blacks out."""
    pieces = []
    for text in paragraph.iter(f"{W}t"):
        piece = escape(text.text or "")
        withheld = text.getparent().find(f"{W}rPr/{W}highlight") is not None
        pieces.append(f"<span class='withheld'>{piece}</span>" if withheld else piece)
    return f"<p>{''.join(pieces)}</p>"


def _formats(run: Any, styles: Mapping[str, Any]) -> Iterator[Any]:
    """What formats a run, the most particular first: the run's, its paragraph's and its cell's, with their styles."""
    for holder in (run, *run.iterancestors(f"{W}p", f"{W}tc")):
        for properties in holder.iterchildren(f"{W}rPr", f"{W}pPr", f"{W}tcPr"):
            yield properties
            link = next(properties.iterchildren(f"{W}rStyle", f"{W}pStyle"), None)
            for _ in range(STYLES_FOLLOWED):
                if link is None or (style := styles.get(link.get(f"{W}val"))) is None:
                    break
                yield from style.iterchildren(f"{W}rPr", f"{W}pPr")
                link = style.find(f"{W}basedOn")


def _withhold(run: Any, formats: list[Any]) -> None:
    """Drop a hidden run, and black out one that is set in the colour of its background."""

    def setting(name: str, attribute: str = "val") -> str | None:
        values = (found.get(f"{W}{attribute}", "on") for each in formats for found in each.iterchildren(f"{W}{name}"))
        return next((value for value in values if value not in ("auto", "none")), None)

    ink, highlight, shade = setting("color"), setting("highlight"), setting("shd", "fill")
    background = _lightness(highlight or shade or "white")
    # Word turns automatic ink white on dark shading, but not on a dark highlight.
    same = (
        abs(_lightness(ink) - background) < LEAST_CONTRAST if ink else bool(highlight) and background < LEAST_CONTRAST
    )
    if setting("vanish") in ("on", "1", "true") or (same and background > 1 - LEAST_CONTRAST):
        run.getparent().remove(run)
    elif same:
        letters = len(_text(run))
        run.clear()
        etree.SubElement(etree.SubElement(run, f"{W}rPr"), f"{W}highlight", {f"{W}val": "black"})
        etree.SubElement(run, f"{W}t").text = "x" * letters
    else:
        for marked in run.findall(f"{W}rPr/{W}highlight"):
            marked.getparent().remove(marked)


def _lightness(colour: str) -> float:
    if not re.fullmatch(r"[0-9A-Fa-f]{6}", colour):
        return NAMED_LIGHTNESS.get(colour, 0.5)
    red, green, blue = bytes.fromhex(colour)
    return (0.3 * red + 0.59 * green + 0.11 * blue) / 255
