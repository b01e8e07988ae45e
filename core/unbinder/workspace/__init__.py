"""A workspace: a plain folder with a collection's settings, labels, results and models."""

import fcntl
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from unbinder.config import SETTINGS_FILE, Settings
from unbinder.errors import UnbinderError, WorkspaceBusy
from unbinder.records.documents import Document, PageId, ParsedPage
from unbinder.records.layout import Layout
from unbinder.workspace import stages
from unbinder.workspace.files import Files
from unbinder.workspace.labels import Labels, open_labels
from unbinder.workspace.models import Models
from unbinder.workspace.pages import Pages
from unbinder.workspace.results import Results, open_results

PAGES_HELD = 32
NEW_SETTINGS = """\
# Settings for this workspace. Anything left out has its default. For example:
#
# reading:
#   languages: [eng, nld]
"""


class Workspace:
    """Opens the folder, creating it if need be. Opening is cheap: use one instance for each thread."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).resolve()
        if not (self.root / "labels.sqlite").exists():
            _create(self.root)
        self.settings = Settings.of(self.root)
        self.labels = Labels(open_labels(self.root / "labels.sqlite"))
        self.db = open_results(self.root / "results.sqlite")
        self.files = Files(self.db, self.root)
        self.pages = Pages(self.db)
        self.results = Results(self.db)
        self.models = Models(self.root / "models")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.labels.db.close()
        self.db.close()

    def page_ids(self) -> Iterator[PageId]:
        return (page for file in self.files.with_pages() for page in file.page_ids)

    def parsed(self, page: PageId) -> ParsedPage | None:
        """None until the page has been read."""
        reading = self.results.get(stages.READ, page)
        return ParsedPage(page, reading, self.results.get(stages.LAYOUT, page) or Layout()) if reading else None

    def parsed_pages(self, pages: Sequence[PageId]) -> Sequence[ParsedPage]:
        """Pages that have been read, each fetched when it is indexed: a document can be thousands of pages long."""
        return _Fetched(pages, lru_cache(maxsize=PAGES_HELD)(self.parsed))

    def documents(self) -> Iterator[Document]:
        return (document for file in self.files.with_pages() for document in self.pages.documents(file.fileid))

    @contextmanager
    def running(self) -> Iterator[None]:
        """The right to bring results up to date, which one process has at a time. Labelling does not need it."""
        with (self.root / "run.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise WorkspaceBusy(f"another run is working in {self.root}; wait for it to end, or stop it") from None
            yield


class _Fetched(Sequence[ParsedPage]):
    def __init__(self, pages: Sequence[PageId], fetch: Callable[[PageId], ParsedPage | None]) -> None:
        self.pages, self.fetch = pages, fetch

    def __len__(self) -> int:
        return len(self.pages)

    def __getitem__(self, at: Any) -> Any:
        return _Fetched(self.pages[at], self.fetch) if isinstance(at, slice) else self.fetch(self.pages[at])


def _create(root: Path) -> None:
    # The labels are made first, so results without them mean that they have been lost.
    if (root / "results.sqlite").exists() and not (labels := root / "labels.sqlite").exists():
        raise UnbinderError(f"{labels} is missing; put it back, or make an empty file there to go on with no labels")
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        root.chmod(0o700)
        if not (root / SETTINGS_FILE).exists():
            (root / SETTINGS_FILE).write_text(NEW_SETTINGS)
    except OSError as error:
        remedy = "check the disk's free space and permissions"
        raise UnbinderError(f"cannot make a workspace at {root}: {error.strerror}; {remedy}") from error
