"""The answer to each kind of request, made by the same stages as the command line's."""

from collections.abc import Sequence

from unbinder.errors import UnreadableFile
from unbinder.page_view import view_page
from unbinder.pipeline import parse_file
from unbinder.records.documents import ParsedPage
from unbinder_serving.service import replies
from unbinder_serving.service.served import Upload


def parse(upload: Upload) -> replies.Parsed:
    return replies.Parsed(pages=[view_page(page) for page in _parsed(upload)])


def _parsed(upload: Upload) -> Sequence[ParsedPage]:
    pages = list(parse_file(upload.path, upload.settings, upload.runtime.engine, upload.runtime.ocr_device))
    if all(page.reading.status == "failed" for page in pages):
        raise UnreadableFile(f"{upload.path.name}: {pages[0].reading.reason}")
    return pages
