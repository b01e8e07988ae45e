"""Receiving a form's `file` straight into a private folder, and refusing it as soon as it is past a limit."""

import asyncio
import mimetypes
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from fastapi import HTTPException, Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

FIELD = b"file"
BYTES_IN_MEGABYTE = 1_000_000
MAX_STEM_BYTES = 200
MAX_SUFFIX_BYTES = 20
MAX_FORM_BYTES = 65_536
"""All that a form may hold besides the file."""
SILENCE_SECONDS = 120
"""How long an upload may stall. A client that has vanished would otherwise keep its place in the queue for ever."""
NO_FILE = "send one file as multipart/form-data in the field `file`; a URL or a path is never opened"
UPLOAD_SPEC = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "required": ["file"],
                    "properties": {"file": {"type": "string", "format": "binary"}},
                }
            }
        },
    }
}


@dataclass(frozen=True, slots=True)
class Form:
    file: Path
    fields: Mapping[str, str]
    """The form's other parts."""


async def receive_file(request: Request, folder: Path, megabytes: int, suffixes: Collection[str] | None) -> Path:
    """The file of `receive_form`."""
    return (await receive_form(request, folder, megabytes, suffixes)).file


async def receive_form(request: Request, folder: Path, megabytes: int, suffixes: Collection[str] | None) -> Form:
    """Write a form's file into the folder as it arrives. With no `suffixes`, a file of any kind is taken."""
    too_large = HTTPException(413, f"the file is larger than {megabytes:,} MB; `GET /v1/models` gives the limits")
    limit = megabytes * BYTES_IN_MEGABYTE
    if int(request.headers.get("content-length", 0)) > limit + MAX_FORM_BYTES:
        raise too_large
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() != b"multipart/form-data" or not options.get(b"boundary"):
        raise HTTPException(422, NO_FILE)
    form = _FormReader(folder, suffixes)
    received = 0
    try:
        parser = form.parser(options[b"boundary"])
        chunks = request.stream()
        while chunk := await asyncio.wait_for(anext(chunks), SILENCE_SECONDS):
            parser.write(chunk)
            received += len(chunk)
            if form.written > limit:
                raise too_large
            if received - form.written > MAX_FORM_BYTES:
                raise HTTPException(422, NO_FILE)
    except TimeoutError:
        raise HTTPException(408, f"no part of the upload came for {SILENCE_SECONDS} seconds") from None
    except FormParserError:
        raise HTTPException(422, f"the form is malformed; {NO_FILE}") from None
    finally:
        if form.file:
            form.file.close()
    if not form.path or form.file:
        raise HTTPException(422, "the form ends before its file does" if form.path else NO_FILE)
    return Form(form.path, {name: value.decode(errors="replace") for name, value in form.fields.items()})


class _FormReader:
    def __init__(self, folder: Path, suffixes: Collection[str] | None) -> None:
        self.folder, self.suffixes = folder, suffixes
        self.path: Path | None = None
        self.file: BinaryIO | None = None
        """Open while its part is arriving."""
        self.written = 0
        self.fields: dict[str, bytearray] = {}
        self._headers = bytearray()
        self._field = bytearray()

    def parser(self, boundary: bytes) -> MultipartParser:
        return MultipartParser(
            boundary,
            {
                "on_part_begin": self._headers.clear,
                "on_header_field": lambda data, start, end: self._headers.extend(data[start:end].lower()),
                "on_header_value": lambda data, start, end: self._headers.extend(data[start:end]),
                "on_header_end": lambda: self._headers.extend(b"\n"),
                "on_headers_finished": self._begin,
                "on_part_data": self._write,
                "on_part_end": self._end,
            },
        )

    def _header(self, name: bytes) -> tuple[bytes, dict[bytes, bytes]]:
        values = (line.removeprefix(name) for line in bytes(self._headers).split(b"\n") if line.startswith(name))
        return parse_options_header(next(values, None))

    def _begin(self) -> None:
        options = self._header(b"content-disposition")[1]
        if options.get(b"name") != FIELD:
            self._field = self.fields[options.get(b"name", b"").decode(errors="replace")] = bytearray()
            return
        if self.path or b"filename" not in options:
            raise HTTPException(422, NO_FILE)
        media_type = self._header(b"content-type")[0].decode("latin-1")
        self.path = self.folder / _safe_name(options[b"filename"].decode(errors="replace"), media_type, self.suffixes)
        self.path.touch(mode=0o600)
        self.file = self.path.open("wb")

    def _write(self, data: bytes, start: int, end: int) -> None:
        if self.file:
            self.written += self.file.write(data[start:end])
        else:
            self._field.extend(data[start:end])

    def _end(self) -> None:
        if self.file:
            self.file.close()
            self.file = None


def _safe_name(given: str, media_type: str, suffixes: Collection[str] | None) -> str:
    """The name without its folders. Its ending says how to read the file, or else its media type does."""
    name = PureWindowsPath(PureWindowsPath(re.sub(r"[\x00-\x1f\x7f]", "", given)).name)
    stem, suffix = name.stem, name.suffix
    if suffixes is None:
        suffix = suffix.encode()[:MAX_SUFFIX_BYTES].decode(errors="ignore")
    elif suffix.lower() not in suffixes:
        stem, suffix = name.name, mimetypes.guess_extension(media_type) or ""
    if suffixes is not None and suffix.lower() not in suffixes:
        raise HTTPException(422, f"the file's name must end in one of {', '.join(sorted(suffixes))}")
    return (stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore").strip(".") or "upload") + suffix
