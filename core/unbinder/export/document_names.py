"""Naming each document's file by a template, such as `{date}_{from}_{stamp}`.

A name always ends in `--` and the docid. That keeps it unique, and is how a later export knows a file to withdraw.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

from unbinder.errors import UnbinderError
from unbinder.extract.emails.parties import read_recipients, read_sender
from unbinder.pipeline.values import dataset_settings
from unbinder.queries.correspondence import document_messages
from unbinder.queries.stored import stored_rows
from unbinder.records.documents import Document
from unbinder.records.messages import Message
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps

BY_TYPE = "{type}"
LONGEST_PART = 60
LONGEST_NAME = 180
"""In bytes. With the docid, the suffix and a draft's prefix, it stays under the 255 that file systems allow."""
MESSAGE_PARTS = ("date", "from", "to", "subject")
NO_VALUE = "none"

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class DocumentNamer:
    """Names each document's file.

    A name is made from its own document alone, so that it holds no word of another that may be withdrawn.
    """

    def __init__(self, ws: Workspace, template: str = BY_TYPE) -> None:
        self.ws, self.template = ws, template
        self._places: dict[str, Callable[[Document], str]] = {
            "type": lambda document: document.type,
            "file": lambda document: PurePath(ws.files.name(document.pages[0].fileid)).stem,
            "page": lambda document: f"{document.pages[0].number:04}",
            "stamp": lambda document: page_stamps(ws, document.pages[0]).text.partition(";")[0],
        }
        known = list(dict.fromkeys([*self._places, *MESSAGE_PARTS, *dataset_settings(ws).columns]))
        if unknown := [name for name in _PLACEHOLDER.findall(template) if name not in known]:
            raise UnbinderError(f"--name has {{{unknown[0]}}}, and the parts of a name are: {', '.join(known)}")
        if set(_PLACEHOLDER.sub("", template)) & set("{}/\\") or not template.strip():
            raise UnbinderError("--name is text and {parts}, with no folders, such as {date}_{from}_{stamp}")

    def __call__(self, document: Document) -> str:
        """The file's name without its suffix."""
        message = cache(lambda: next((found[0] for _, found in document_messages(self.ws, [document])), None))
        name = _PLACEHOLDER.sub(
            lambda part: _safe(self._part(part[1], document, message))[:LONGEST_PART], self.template
        )
        return _safe(name).encode()[:LONGEST_NAME].decode(errors="ignore").lstrip("-") + f"--{document.docid}"

    def _part(self, name: str, document: Document, message: Callable[[], Message | None]) -> str:
        if name in self._places:
            return self._places[name](document) or NO_VALUE
        if name in MESSAGE_PARTS and (top := message()):
            return _of_message(top, name).strip() or _state(top[name].state)
        ((_, row),) = stored_rows(self.ws, [document])
        if not (column := row.columns.get(name)):
            return NO_VALUE
        return _state(column.state) if column.value is None else str(column.value).removesuffix(".0")


def _of_message(message: Message, name: str) -> str:
    value = message[name]
    if name == "date":
        return message.date.iso[:10]
    if name == "subject":
        return re.sub(r"\W+", " ", value.text)
    if name == "to":
        parties = list(read_recipients(value.text))
    else:
        parties = [read_sender(value.text)] if value.state == "present" else []
    return re.sub(r"\W+", " ", next((party.name or party.address for party in parties), ""))


def _state(state: str) -> str:
    return state if state in ("redacted", "unreadable", "doubtful") else NO_VALUE


def _safe(text: str) -> str:
    """The text with `_` in place of all but letters, digits and hyphens."""
    return re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", text))
