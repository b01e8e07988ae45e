"""Running one page through its stages. Workers run this."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from unbinder.config import Settings
from unbinder.config.run import Device
from unbinder.errors import UnreadableFile
from unbinder.geometry import Frame
from unbinder.payload import decode, encode
from unbinder.pipeline.inputs import PageInputs, caught
from unbinder.pipeline.stage import Stage
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.records.documents import Failure, PageId, ParsedPage
from unbinder.records.layout import Layout
from unbinder.records.reading import Reading


@dataclass(frozen=True, slots=True)
class PageJob:
    page: PageId
    path: Path
    settings: Settings
    stages: Sequence[Stage[Any]]
    device: Device = "cpu"
    hocr: Path | None = None
    stored: Mapping[str, bytes] = field(default_factory=dict)
    """The results that are up to date, by stage name."""
    labels: Sequence[Any] = ()
    has_original: bool = True
    handwriting: HandwritingReader | None = None

    def failed(self, reason: str) -> "PageJob":
        """The job that accounts for a page which could not be read at all."""
        return replace(self, stored={self.stages[0].name: encode(_failed_reading(reason))})


@dataclass(frozen=True, slots=True)
class PageOutcome:
    status: str
    reason: str
    covered_text: bool
    text: str
    payloads: Mapping[str, bytes]
    """By stage name."""
    failures: Sequence[Failure]


@dataclass(frozen=True, slots=True)
class Unavailable:
    """The file could not be opened this time. That says nothing about the page, which is left for a later run."""

    reason: str


def parse_page(job: PageJob) -> ParsedPage:
    """The page's reading and layout, for a caller with no workspace."""
    inputs, failures = _compute(job)
    reading = inputs.get(Reading)
    if failures and reading.status != "failed":
        reading = replace(reading, reason=str(failures[0]))
    return ParsedPage(job.page, reading, inputs.get(Layout))


def process_page(job: PageJob) -> PageOutcome | Unavailable:
    """The results of the job's stages, ready to store."""
    try:
        inputs, failures = _compute(job)
    except UnreadableFile as error:
        return Unavailable(str(error))
    reading = inputs.get(Reading)
    payloads = {stage.name: job.stored.get(stage.name) or encode(inputs.get(stage.result)) for stage in job.stages}
    return PageOutcome(
        reading.status, reading.reason, reading.covered_text, inputs.get(Layout).text, payloads, failures
    )


def _failed_reading(reason: str) -> Reading:
    return Reading("failed", Frame(0, 0), reason=reason)


@contextmanager
def _collecting_afterwards() -> Iterator[None]:
    """Suspend garbage collection: a page makes hundreds of thousands of small tuples, and no cycles."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_collecting_afterwards()
def _compute(job: PageJob) -> tuple[PageInputs, list[Failure]]:
    inputs = PageInputs(job.page, job.path, job.settings, job.device, job.hocr, job.handwriting, labels=job.labels)
    if not job.has_original:
        inputs.picture = lambda: None
    failures: list[Failure] = []
    for stage in job.stages:
        if payload := job.stored.get(stage.name):
            inputs.results[stage.result] = decode(stage.result, payload)
            continue
        with caught(stage.name, job.page, failures):
            inputs.results[stage.result] = stage.compute(inputs)
            continue
        if stage.result is Reading:
            inputs.results[Reading] = _failed_reading(failures[-1].reason)
        else:
            inputs.results[stage.result] = stage.fallback(inputs) if stage.fallback else stage.result()
    return inputs, failures
