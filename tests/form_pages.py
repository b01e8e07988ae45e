"""Forms for tests, read by the real reader."""

import pymupdf
from drawing import saved

from unbinder.config import Settings
from unbinder.extract.dataset.facts import Facts
from unbinder.extract.fields import page_fields
from unbinder.extract.forms.templates import FormTemplates, TemplateLibrary
from unbinder.pipeline.parse import parse_file
from unbinder.records.fields import DocumentFields
from unbinder.records.tags import Tags
from unbinder_training.demo.records import Paper


def new_form():
    pdf = pymupdf.open()
    return pdf, Paper(pdf)


def parsed(pdf, folder):
    return list(parse_file(saved(pdf, folder / "form.pdf")))


def fields_of(page, tags=None, templates=None):
    return page_fields(page, tags or Tags(), TemplateLibrary(templates or FormTemplates()), Settings().fields).fields


def values_of(page, tags=None, templates=None):
    return {field.name: field.value for field in fields_of(page, tags, templates)}


def facts_of(pages, settings=None, tags=None):
    tags = tags or [None] * len(pages)
    found = tuple(field for page, own in zip(pages, tags, strict=True) for field in fields_of(page, own))
    return Facts(pages, tags, DocumentFields(found), settings or Settings())


def words_reading(page, text):
    """The indexes of the first words that read so."""
    texts, wanted = [word.text for word in page.reading.words], text.split()
    start = next(at for at in range(len(texts)) if texts[at : at + len(wanted)] == wanted)
    return tuple(range(start, start + len(wanted)))
