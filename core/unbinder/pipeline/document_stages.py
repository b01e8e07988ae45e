"""The stages that work on one document at a time."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from unbinder.execution.backend import Backend
from unbinder.extract.corrections import corrected_cells, corrected_fields
from unbinder.extract.dataset.calculated import Dataset
from unbinder.extract.dataset.facts import Facts
from unbinder.extract.emails.overlay import values_by_page, with_header_fields
from unbinder.extract.fields import page_fields
from unbinder.extract.narratives import Narrative, narrative_regions
from unbinder.extract.page_breaks import JoinedFields
from unbinder.extract.printouts.overlay import with_printout_fields
from unbinder.pipeline.inputs import DocumentInputs
from unbinder.pipeline.templates import LearnedForms
from unbinder.pipeline.values import example_columns, value_labels
from unbinder.predict.regions.anchoring import apply_labels, fully_labelled
from unbinder.records.documents import LazyPages, ParsedPage
from unbinder.records.fields import DatasetRow, DocumentFields
from unbinder.records.labels import LinkLabel, RegionLabel
from unbinder.records.messages import DocumentMessages
from unbinder.records.printouts import PrintoutPage
from unbinder.records.stamps import PageStamps
from unbinder.records.tags import Tags
from unbinder.records.values import FoundValues
from unbinder.workspace import Workspace

if TYPE_CHECKING:
    from unbinder.predict.regions.tagger import Tagger


def has_regions(ws: Workspace) -> bool:
    return bool(ws.models.latest("regions") or ws.labels.ever_given(RegionLabel))


def tags(inputs: DocumentInputs) -> list[Tags]:
    """Each page's regions, with people's labels laid over the model's."""
    pages = inputs.pages
    labels = [
        (inputs.labels_of(RegionLabel, page), inputs.labels_of(LinkLabel, page)) for page in inputs.document.pages
    ]
    found = [Tags()] * len(pages)
    if inputs.model:
        tagger = _tagger(inputs.model, inputs.model.stat().st_mtime_ns, inputs.backend)
        settled = (
            (links or not tagger.finds_links(inputs.document.type)) and fully_labelled(page, regions)
            for page, (regions, links) in zip(pages, labels, strict=True)
        )
        found = found if all(settled) else tagger.tag(pages, inputs.document.type)
    return [apply_labels(page, tags, *own) for page, tags, own in zip(pages, found, labels, strict=True)]


@lru_cache(maxsize=1)
def _tagger(folder: Path, published: int, backend: Backend) -> "Tagger":
    from unbinder.predict.regions.tagger import Tagger

    return Tagger(folder, backend)


def fields(inputs: DocumentInputs) -> DocumentFields:
    """The document's fields and checkboxes, joined across pages, with people's corrections."""
    library, settings = inputs.get(LearnedForms).library, inputs.settings.fields
    header_values, joined = values_by_page(inputs.get(DocumentMessages).messages), JoinedFields(settings)

    def read(page: ParsedPage) -> DocumentFields:
        own = page_fields(page, inputs.get(Tags, page.id), library, settings, inputs.get(PageStamps, page.id))
        printed = with_printout_fields(own.fields, inputs.get(PrintoutPage, page.id))
        joined.add(page, replace(own, fields=tuple(with_header_fields(printed, page, header_values[page.id]))))
        return own

    found = inputs.map_pages(read)
    return DocumentFields(
        corrected_fields(joined.fields, value_labels(inputs, "fields")),
        tuple(text for page in found for text in page.form_text),
        tuple(declined for page in found for declined in page.declined),
    )


def has_dataset(ws: Workspace) -> bool:
    return bool(ws.settings.dataset.columns or ws.settings.dataset.calculated or example_columns(ws))


def facts(inputs: DocumentInputs) -> Facts:
    """All that the columns of the dataset may ask about the document."""
    taught = inputs.get(FoundValues).values
    places = {page: at for at, page in enumerate(inputs.document.pages)}
    pages = LazyPages.of(inputs.document.pages, lambda page: corrected_cells(inputs.pages[places[page]], inputs.labels))
    found, failures = inputs.get(DocumentFields), inputs.upstream_failures
    return Facts(pages, inputs.each(Tags), found, inputs.settings, taught, value_labels(inputs, "documents"), failures)


def dataset_row(inputs: DocumentInputs) -> DatasetRow:
    return Dataset(inputs.settings.dataset.with_columns(inputs.depends_on)).row(inputs.document.type, facts(inputs))


def narrative(inputs: DocumentInputs) -> Narrative:
    form_text = inputs.get(DocumentFields).form_text
    return Narrative(tuple(narrative_regions(inputs.pages, inputs.each(Tags), inputs.settings.codes, form_text)))
