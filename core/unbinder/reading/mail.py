"""EML and MSG files, set as a mail program prints them."""

import mimetypes
from base64 import b64encode
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from html import escape
from itertools import filterfalse
from pathlib import Path
from typing import Any

import lxml.html

from unbinder.errors import UnreadableFile
from unbinder.reading.typeset import TypesetSource

HEADERS = ("From", "Date", "To", "Cc", "Bcc", "Subject")
MAX_BYTES = 500_000_000


def open_message(path: Path) -> TypesetSource:
    """The message as pages: its header, then its body. The rest are its attachments."""
    if path.stat().st_size > MAX_BYTES:
        raise UnreadableFile(f"a message may have up to {MAX_BYTES:,} bytes; save its attachments apart")
    content = _from_outlook(path) if path.suffix.lower() == ".msg" else path.read_bytes()
    message = message_from_bytes(content, policy=policy.default)
    rows = [(name, ", ".join(map(str, values))) for name in HEADERS if any(values := message.get_all(name, []))]
    if not rows:
        raise UnreadableFile("named as an email but has no sender, date or subject; get another copy")
    parts = list(_parts(message))
    shown, attached = list(filter(_is_body, parts)), list(filterfalse(_is_body, parts))
    pictures = {
        str(part["Content-ID"]).strip("<>"): part for part in attached if part.get_content_maintype() == "image"
    }
    drawn: set[int] = set()
    body = "".join(_body(part, pictures, drawn) for part in shown)
    files = [_attachment(part) for part in attached if id(part) not in drawn]
    if files:
        rows.append(("Attachments", "; ".join(name for name, _ in files)))
    header = "<br>".join(f"<b>{name}:</b> {escape(value)}" for name, value in rows)
    return TypesetSource(path, f"<p style='margin-bottom: 20pt'>{header}</p>{body}", files)


def _from_outlook(path: Path) -> bytes:
    """An Outlook message in the form of an EML file."""
    import extract_msg

    try:
        found: Any
        with extract_msg.openMsg(path) as found:
            message = found.asEmailMessage()
            del message["Subject"]  # a message that was never sent has it only as a property
            message["Subject"] = " ".join((found.subject or "").split())
            return message.as_bytes()
    except (extract_msg.exceptions.ExMsgBaseException, AttributeError) as error:
        raise UnreadableFile("not an Outlook message, or too damaged to open; get another copy") from error


def _parts(part: Any) -> Iterator[Any]:
    """The message's leaves. Of alternatives, only the one that a mail program shows: no other may be redacted."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative":
        forms = list(part.iter_parts())
        readable = [each for each in forms if each.get_body(("html", "plain"))]
        yield from (leaf for each in forms if each not in readable[:-1] for leaf in _parts(each))
    else:
        for each in part.iter_parts():
            # An Outlook message that is attached to another comes as a part with a header.
            yield from [each] if each["From"] or each["Subject"] else _parts(each)


def _is_body(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename())


def _text(part: Any) -> str:
    """The text of a part. Mail programs show it even if its character set has a name that they do not know."""
    try:
        return part.get_content()
    except LookupError:
        return part.get_payload(decode=True).decode(errors="replace")


def _body(part: EmailMessage, pictures: dict[str, EmailMessage], drawn: set[int]) -> str:
    """A part as HTML, with its pictures written into it. The id of each of those is added to `drawn`."""
    text = _text(part)
    if part.get_content_subtype() == "plain" or not text.strip():
        return f"<div class='plain'>{escape(text)}</div>"
    page = lxml.html.document_fromstring(text.encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8"))
    for image in page.iter("img"):
        if picture := pictures.get(image.get("src", "").removeprefix("cid:")):
            image.set("src", f"data:{picture.get_content_type()};base64,{b64encode(picture.get_content()).decode()}")
            drawn.add(id(picture))
    html = "".join(lxml.html.tostring(each, encoding="unicode") for each in page.xpath("head/style | body"))
    return html.replace("<body", "<div").replace("</body>", "</div>")


def _attachment(part: Any) -> tuple[str, bytes]:
    if part.is_multipart() or part["From"]:
        inner = part.get_payload(0) if part.get_content_maintype() == "message" else part
        return f"{(part.get_filename() or 'message').removesuffix('.eml')}.eml", inner.as_bytes()
    name = part.get_filename() or f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"
    return name, part.get_payload(decode=True) or b""
