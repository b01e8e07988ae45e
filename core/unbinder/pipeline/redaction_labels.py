"""Applying people's redaction labels to pages that have been read, at once and without the originals.

That takes words out, but cannot bring any back. So an amended page is also left due to be read again.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from unbinder.payload import encode, key_of
from unbinder.pipeline.page_jobs import PageJob, PageOutcome, process_page
from unbinder.pipeline.stage import Scope
from unbinder.pipeline.stages import PAGE_STAGES, READ, STAGES, THUMBNAIL
from unbinder.pipeline.withdrawal import mark_models_holding, withdraw_outputs, words_in
from unbinder.pipeline.work import record_failures
from unbinder.predict.pages.cues import make_thumbnail
from unbinder.progress import Progress
from unbinder.reading.redactions.finalising import finalise_redactions
from unbinder.reading.render import black_out
from unbinder.records.documents import PageId
from unbinder.records.labels import RedactionLabel
from unbinder.records.reading import PageImage, Reading
from unbinder.workspace import Workspace

LABELLED = "+"
"""In a page's key, the digest of its labels follows this. Nothing comes before it while the page is only amended."""

LabelsByPage = Mapping[PageId, Sequence[RedactionLabel]]


def labels_by_file(ws: Workspace) -> Mapping[str, LabelsByPage]:
    found: dict[str, dict[PageId, list[RedactionLabel]]] = defaultdict(dict)
    for label in ws.labels.of_kind(RedactionLabel):
        found[label.page.fileid].setdefault(label.page, []).append(label)
    return dict(found)


def with_labels(keys: Mapping[str, str], labels: Sequence[RedactionLabel]) -> Mapping[str, str]:
    """The keys of a page's stages, given those of a page with no labels."""
    return {stage: key + LABELLED + _digest(labels) for stage, key in keys.items()} if labels else keys


def amend_pages(ws: Workspace, progress: Progress) -> set[PageId]:
    """Apply new redaction labels, and give the pages that are still to be read again. A run may be at work."""
    amended, gone = set(), set()
    for page in ws.labels.page_revisions(RedactionLabel):
        labels = ws.labels.of_kind(RedactionLabel, *page)
        with ws.transaction():
            listed = any(copy.has_pages for copy in ws.files.copies(page.fileid))
            if (key := ws.results.key(READ, page)) is None or not listed:
                continue
            finished = ws.results.finished(READ.name, [page.fileid]).get(page.fileid)
            if changed := key.partition(LABELLED)[2] != _digest(labels):
                gone |= _amend(ws, page, labels, progress)
            if changed or key.startswith(LABELLED):
                amended.add(page)
                # Later stages go on with the file, and the next run finds that its key is not the one it should be.
                if finished and (changed or not finished.startswith(LABELLED)):
                    ws.results.finish(READ.name, [(page.fileid, LABELLED + key_of(finished, labels))])
    if gone:
        ws.pages.purge_index()
        mark_models_holding(ws, gone, progress)
    return amended


def _digest(labels: Sequence[RedactionLabel]) -> str:
    return key_of(labels) if labels else ""


def _amend(ws: Workspace, page: PageId, labels: Sequence[RedactionLabel], progress: Progress) -> set[str]:
    """Apply the labels to the stored page, and give the words that it has lost."""
    before = ws.results.get(READ, page)
    assert before
    reading = finalise_redactions(before, labels)
    if {each.box for each in reading.redactions} - {each.box for each in before.redactions}:
        withdraw_outputs(ws, page.fileid, progress)
    stored = {READ.name: encode(reading), THUMBNAIL.name: _thumbnail(ws.results.payload(THUMBNAIL, page), reading)}
    job = PageJob(page, Path(), ws.settings, PAGE_STAGES, stored=stored, has_original=False)
    outcome = process_page(job)
    assert isinstance(outcome, PageOutcome)
    if document := ws.pages.document_at(page):
        for stage in (stage for stage in STAGES if stage.scope is Scope.DOCUMENT):
            ws.results.delete(stage, document.pages)
            ws.results.reopen(stage.name, [document.pages[0].fileid])
    store_page(ws, job, dict.fromkeys(outcome.payloads, LABELLED + _digest(labels)), outcome)
    return words_in(before) - words_in(reading)


def _thumbnail(earlier: bytes | None, reading: Reading) -> bytes:
    pixels = cv2.imdecode(np.frombuffer(earlier, np.uint8), cv2.IMREAD_GRAYSCALE) if earlier else None
    if pixels is None:
        return make_thumbnail(None, reading)
    image = PageImage(pixels, max(pixels.shape) / max(reading.frame.upright))
    black_out(image, reading, upright=True)
    return make_thumbnail(image, reading)


def store_page(ws: Workspace, job: PageJob, keys: Mapping[str, str], outcome: PageOutcome) -> None:
    """Replace all of a page's results in one transaction."""
    with ws.transaction():
        # Later results refer to words by their index, so none may outlive the reading it was made from.
        ws.results.discard(job.page)
        for stage, payload in outcome.payloads.items():
            ws.results.put_payload(stage, job.page, keys[stage], payload)
            if stage not in job.stored:
                record_failures(ws, stage, [job.page], [each for each in outcome.failures if each.stage == stage])
        ws.pages.record(job.page, outcome.status, outcome.reason, outcome.covered_text, outcome.text)
        ws.results.clear_attempts(job.page)
