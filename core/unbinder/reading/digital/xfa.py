"""The values of a dynamic XFA form, whose pages hold only a notice that the viewer cannot show it."""

import re
from collections.abc import Iterator

import pymupdf
from lxml import etree
from pymupdf import mupdf

from unbinder.errors import UnreadablePage
from unbinder.reading.pdf_limits import MAX_COMMAND_BYTES, REFERENCE

_XHTML = "{http://www.w3.org/1999/xhtml}"
_UNSEEN = ("hidden", "invisible", "inactive")


def xfa_values(document: pymupdf.Document) -> list[tuple[str, str]]:
    """Each value that the form would show, after its caption. A form with fillable fields shows its values in those."""
    kind, parts = document.xref_get_key(document.pdf_catalog(), "AcroForm/XFA")
    if kind == "null" or document.is_form_pdf:
        return []
    numbers = list(map(int, REFERENCE.findall(parts)))
    if kind == "xref" and not document.xref_is_stream(numbers[0]):
        numbers = list(map(int, REFERENCE.findall(document.xref_object(numbers[0]))))
    try:
        root = etree.fromstring(_joined_streams(document, numbers), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise UnreadablePage(f"its XFA form is damaged ({error}); print it to a new PDF") from error
    fields = root.findall("{*}template//{*}field")
    captions = {_bound_name(field): _caption(field) for field in fields if _is_shown(field)}
    values = (value for data in root.iterfind("{*}datasets/{*}data") for value in _values(data))
    return [(captions.get(name) or name, value) for name, value in values if name in captions or not fields]


def _joined_streams(document: pymupdf.Document, numbers: list[int]) -> bytes:
    streams, size = list(filter(document.xref_is_stream, numbers)), 0
    for number in streams:
        stream = mupdf.pdf_open_stream_number(mupdf.pdf_specifics(document.this), number)
        if (size := size + mupdf.fz_skip(stream, MAX_COMMAND_BYTES + 1)) > MAX_COMMAND_BYTES:
            raise UnreadablePage(f"its XFA form is over {MAX_COMMAND_BYTES:,} bytes; print it to a new PDF")
    return b"".join(map(document.xref_stream, streams))


def _is_shown(field: etree._Element) -> bool:
    hidden = any(element.get("presence") in _UNSEEN for element in (field, *field.iterancestors()))
    return not hidden and all(field.find(f"{{*}}ui/{{*}}{kind}") is None for kind in ("passwordEdit", "imageEdit"))


def _bound_name(field: etree._Element) -> str:
    """The name of the field's element in the data. A field may be bound to a path such as `$.a.b[0]`."""
    bind = field.find("{*}bind[@ref]")
    return re.sub(r".*\.|\[.*", "", bind.get("ref", "")) if bind is not None else field.get("name", "")


def _caption(field: etree._Element) -> str:
    found = (field.find(path) for path in ("{*}caption/{*}value", "{*}assist/{*}toolTip"))
    return next(filter(None, (_text(element) for element in found if element is not None)), "")


def _values(group: etree._Element) -> Iterator[tuple[str, str]]:
    for element in group.iterchildren(etree.Element):
        if all(child.tag.startswith(_XHTML) for child in element.iterchildren(etree.Element)):
            yield etree.QName(element).localname, _text(element)
        else:
            yield from _values(element)


def _text(element: etree._Element) -> str:
    return " ".join(" ".join(element.itertext()).split())
