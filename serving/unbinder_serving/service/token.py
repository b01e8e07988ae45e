"""The secret that lets a program or a browser in."""

import os
import secrets
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.writing import folder_lock, needing_room
from unbinder_serving.service import TOKEN_VARIABLE

TOKEN_FILE = "token"
MIN_TOKEN_LENGTH = 16


def given_token() -> str:
    """The environment's token; empty if it has none."""
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def server_token(folder: Path) -> str:
    """The environment's token, or else the one in the folder, which is made on first use."""
    token = given_token() or _stored_token(folder)
    if len(token) < MIN_TOKEN_LENGTH or not token.isascii():
        source = TOKEN_VARIABLE if given_token() else folder / TOKEN_FILE
        raise UnbinderError(
            f"{source} needs {MIN_TOKEN_LENGTH} or more ASCII characters; `openssl rand -hex 24` makes one"
        )
    return token


def _stored_token(folder: Path) -> str:
    path = folder / TOKEN_FILE
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with folder_lock(folder), needing_room(path):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_hex(24))
        return path.read_text(errors="replace").strip()
