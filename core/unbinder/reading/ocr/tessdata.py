"""Where Tesseract's language files are."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

_SYSTEM_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
    f"{sys.prefix}/share/tessdata",
)


def find_tessdata(languages: Sequence[str], named: Path | None) -> Path | None:
    """The folder that holds data for all the languages. A folder the user names is the only one tried."""
    folders = [named] if named else map(Path, filter(None, (os.environ.get("TESSDATA_PREFIX"), *_SYSTEM_FOLDERS)))
    return next((f for f in folders if all((f / f"{name}.traineddata").is_file() for name in languages)), None)
