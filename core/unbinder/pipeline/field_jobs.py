"""Reading the fields of stored pages, in the workers when there are many."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from unbinder.config.fields import FieldSettings
from unbinder.extract import fields
from unbinder.extract.forms.templates import Library, Templates
from unbinder.payload import from_json, to_json
from unbinder.pipeline.runtime import Runtime
from unbinder.execution.workers import WorkerFailure
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import DocumentFields
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace, stages

PAGES_IN_A_JOB = 32
JOBS_DONE_HERE = 4
"""So few are over before a worker could start."""
JOBS_IN_A_ROUND = 256
"""A cluster draws thousands of jobs ahead if it is let, and these carry their pages."""


@dataclass(frozen=True, slots=True)
class FieldsJob:
    stored: Sequence[tuple[PageId, bytes, bytes, bytes | None]]
    """Each page's reading, layout and tags."""
    templates: bytes
    settings: FieldSettings


def fields_of_pages(
    ws: Workspace, pages: Iterable[PageId], templates: Templates, runtime: Runtime
) -> Iterator[DocumentFields]:
    """In the order of the pages, which must have been read."""
    jobs = _jobs(ws, iter(pages), templates)
    for job in islice(jobs, JOBS_DONE_HERE if runtime.cores > 1 else None):
        yield from read_fields(job)
    for first in jobs:
        for job, found in runtime.engine.map(read_fields, chain([first], islice(jobs, JOBS_IN_A_ROUND)), ordered=True):
            yield from read_fields(job) if isinstance(found, WorkerFailure) else found


def read_fields(job: FieldsJob) -> list[DocumentFields]:
    return [
        fields.page_fields(
            ParsedPage(page, stages.READ.decode(reading), stages.LAYOUT.decode(layout)),
            stages.TAGS.decode(tags) if tags else Tags(),
            _library(job.templates),
            job.settings,
        )
        for page, reading, layout, tags in job.stored
    ]


def _jobs(ws: Workspace, pages: Iterator[PageId], templates: Templates) -> Iterator[FieldsJob]:
    forms, payload = to_json(templates), ws.results.payload
    while part := list(islice(pages, PAGES_IN_A_JOB)):
        stored = [
            (page, payload(stages.READ, page) or b"", payload(stages.LAYOUT, page) or b"", payload(stages.TAGS, page))
            for page in part
        ]
        yield FieldsJob(stored, forms, ws.settings.fields)


@lru_cache(maxsize=1)
def _library(templates: bytes) -> Library:
    return Library(from_json(Templates, templates))
