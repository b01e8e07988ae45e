"""Reading one file without a workspace."""

import os
from collections.abc import Iterator
from pathlib import Path

from unbinder.config import Settings
from unbinder.config.run import Device
from unbinder.errors import UnbinderError, UnreadableFile
from unbinder.execution.workers import Executor, WorkerFailure
from unbinder.pipeline.intake import probe_files
from unbinder.pipeline.page_jobs import PageJob, parse_page
from unbinder.pipeline.stages import LAYOUT, READ
from unbinder.reading.input_files import CHANGED_WHILE_READ, ChangeDetector, hash_file, probe_file
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.records.documents import PageId, ParsedPage


def parse_file(
    path: str | os.PathLike[str],
    settings: Settings | None = None,
    executor: Executor | None = None,
    device: Device = "cpu",
    handwriting: HandwritingReader | None = None,
) -> Iterator[ParsedPage]:
    """Every page in order, failed ones included. Pages are read in this process unless an executor is given.

    A file that cannot be opened raises UnreadableFile at once. One that is cut short raises it after its last
    page, unless a failed page has already told of the loss.
    """
    path, settings = Path(path).absolute(), settings or Settings()
    watch = ChangeDetector(path)
    contents = next(probe_files(executor, [path]))[1] if executor else probe_file(path)
    if not contents.pages:
        raise UnreadableFile(f"{path.name}: {contents.fault or 'it has no pages'}")
    fileid = hash_file(path).fileid
    jobs = (
        PageJob(PageId(fileid, number), path, settings, (READ, LAYOUT), device, handwriting=handwriting)
        for number in range(1, contents.pages + 1)
    )

    def pages() -> Iterator[ParsedPage]:
        untold = contents.fault
        here = ((job, parse_page(job)) for job in jobs)
        for job, result in executor.map(parse_page, jobs, ordered=True) if executor else here:
            if watch.changed():
                raise UnbinderError(f"{path.name}: {CHANGED_WHILE_READ}; try again once it lies still")
            page = parse_page(job.failed(result.reason)) if isinstance(result, WorkerFailure) else result
            if page.reading.status == "failed":
                untold = ""
            yield page
        if untold:
            raise UnreadableFile(f"{path.name}: {untold}")

    return pages()
