"""A workspace: a plain folder with a collection's settings, labels, results and models."""

import fcntl
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

from unbinder.config import SETTINGS_FILE, Settings
from unbinder.errors import UnbinderError, WorkspaceBusy
from unbinder.records.documents import Document, LazyPages, PageId, ParsedPage
from unbinder.records.layout import Layout
from unbinder.records.reading import Reading
from unbinder.workspace.clusters import Clusters
from unbinder.workspace.database import transaction
from unbinder.workspace.failures import Failures
from unbinder.workspace.files import Files
from unbinder.workspace.history import History
from unbinder.workspace.labels import Labels, open_labels
from unbinder.workspace.models import Models
from unbinder.workspace.pages import Pages
from unbinder.workspace.results import LAYOUT, READ, Results, open_results
from unbinder.workspace.vectors import Vectors

LOG = "unbinder.log"
NEW_SETTINGS = """\
# Settings for this workspace. Anything left out has its default. For example:
#
# reading:
#   languages: [eng, nld]
"""


class Workspace:
    """An open workspace folder, which is created if need be. Opening is cheap: use one for each thread."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).resolve()
        if not (self.root / "labels.sqlite").exists():
            _create(self.root)
        self._open(Models(self.root / "models"), self.root)
        self.settings = Settings.of(self.root)

    @classmethod
    def in_memory(cls, folder: Path, settings: Settings, models: Models) -> Self:
        """A workspace that stores nothing, in which the stages work on a few pages with another's models."""
        ws = cls.__new__(cls)
        ws.root, ws.settings = folder, settings
        ws._open(models.pinned(), None)
        return ws

    def _open(self, models: Models, folder: Path | None) -> None:
        self.models = models
        self.labels = Labels(open_labels(folder and folder / "labels.sqlite"))
        self.db = open_results(folder and folder / "results.sqlite")
        self.files = Files(self.db, self.root)
        self.pages = Pages(self.db)
        self.results = Results(self.db)
        self.failures = Failures(self.db)
        self.clusters = Clusters(self.db, self.labels.db)
        self.history = History(self.labels.db)
        self.vectors = Vectors(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.labels.db.close()
        self.db.close()

    def transaction(self) -> AbstractContextManager[None]:
        """A block whose writes to the results are all kept, or none."""
        return transaction(self.db)

    @contextmanager
    def pinning_models(self) -> Iterator[None]:
        """Within the block the models stay as they are now, so that no stage uses a newer one than those before it."""
        models = self.models
        self.models = self.models.pinned()
        try:
            yield
        finally:
            self.models = models

    def page_ids(self) -> Iterator[PageId]:
        """Every page that is counted, in order."""
        return (page for file in self.files.with_pages() for page in file.page_ids)

    def parsed(self, page: PageId) -> ParsedPage | None:
        """A page's reading and layout; None until it has been read."""
        reading = self.results.load(READ, Reading, page)
        return ParsedPage(page, reading, self.results.load(LAYOUT, Layout, page) or Layout()) if reading else None

    def parsed_pages(self, pages: Sequence[PageId]) -> Sequence[ParsedPage]:
        """Pages that have been read, each loaded when it is indexed."""
        return LazyPages.of(pages, self.parsed)

    def documents(self) -> Iterator[Document]:
        return (document for file in self.files.with_pages() for document in self.pages.documents(file.fileid))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Hold the lock on bringing results up to date. Labelling does not need it."""
        with (self.root / "run.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise WorkspaceBusy(f"another run is working in {self.root}; wait for it to end, or stop it") from None
            with _logging_to(self.root / LOG):
                yield


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    """Log to a file for the length of the block. Tracebacks can quote a page, so it lies in the workspace."""
    logger = logging.getLogger("unbinder")
    handler = logging.FileHandler(path, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()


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
