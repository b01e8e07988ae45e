"""The stage table. Raise a stage's version with any change to its output, and workspaces redo it and those after it."""

# fmt: off
from typing import Any

from unbinder.extract.narratives import Narrative
from unbinder.pipeline import (
    clustering,
    coding,
    document_stages,
    duplicates,
    embedding,
    messages,
    page_rules,
    page_stages,
    printouts,
    splitting,
    stamping,
    templates,
    values,
)
from unbinder.pipeline.stage import Scope, Stage
from unbinder.records.codes import Ranking, Suggestion
from unbinder.records.cues import Embedding, PageCues, Thumbnail
from unbinder.records.documents import Document
from unbinder.records.duplicates import Duplicates, Sketch
from unbinder.records.fields import DatasetRow, DocumentFields
from unbinder.records.labels import DuplicateLabel, LinkLabel, PageLabel, RedactionLabel, RegionLabel, ValueLabel
from unbinder.records.layout import Layout
from unbinder.records.messages import DocumentMessages
from unbinder.records.printout_cues import PrintoutCues
from unbinder.records.printouts import PrintoutPage
from unbinder.records.reading import Reading
from unbinder.records.stamps import PageStamps
from unbinder.records.tags import Tags
from unbinder.records.values import FoundValues
from unbinder.records.withholding import Withholding

READ = Stage(
    "read", Reading, Scope.PAGE, version=7, compute=page_stages.read, settings=("reading",), labels=(RedactionLabel,),
    activity="Reading pages")
LAYOUT = Stage(
    "layout", Layout, Scope.PAGE, version=6, compute=page_stages.layout, fallback=page_stages.plain_layout,
    needs=(READ,), settings=("layout",))
CUES = Stage("cues", PageCues, Scope.PAGE, version=3, compute=page_stages.cues, needs=(READ, LAYOUT))
PRINTOUT_CUES = Stage(
    "printout cues", PrintoutCues, Scope.PAGE, version=1, compute=page_stages.printout_cues, needs=(READ,))
WITHHOLDING = Stage(
    "withholding", Withholding, Scope.PAGE, version=1, compute=page_stages.withholding, needs=(READ, LAYOUT))
THUMBNAIL = Stage(
    "thumbnail", Thumbnail, Scope.PAGE, version=2, compute=page_stages.thumbnail, fallback=page_stages.plain_thumbnail,
    needs=(READ,))
STAMPS = Stage("stamps", PageStamps, Scope.FILE, version=1, compute=stamping.stamp_files, needs=(CUES,))
EMBEDDING = Stage(
    "embedding", Embedding, Scope.FILE, version=1, compute=embedding.embed_files, needs=(THUMBNAIL, CUES),
    depends_on=embedding.encoders_identity, when=embedding.is_needed)
SPLIT = Stage(
    "split", Document, Scope.FILE, version=4, compute=splitting.split_files, needs=(CUES, STAMPS, EMBEDDING),
    model="pages", labels=(PageLabel,), depends_on=page_rules.adopted_rules, activity="Finding documents")
SKETCH = Stage("sketch", Sketch, Scope.DOCUMENT, version=1, compute=duplicates.sketch_document, needs=(CUES, SPLIT))
DUPLICATES = Stage(
    "duplicates", Duplicates, Scope.COLLECTION, version=1, compute=duplicates.find_duplicates, needs=(READ, SKETCH),
    labels=(DuplicateLabel,))
CLUSTERS = Stage(
    "clusters", int, Scope.FILE, version=1, compute=clustering.assign_clusters, needs=(EMBEDDING,), model="clusters",
    when=clustering.has_clusters, activity="Clustering pages")
GALLERY = Stage(
    "gallery", clustering.Gallery, Scope.COLLECTION, version=1, compute=clustering.describe_clusters,
    needs=(CLUSTERS, CUES, EMBEDDING), model="clusters", when=clustering.has_clusters)
TAGS = Stage(
    "tags", Tags, Scope.DOCUMENT, version=1, compute=document_stages.tags, needs=(READ, LAYOUT, SPLIT),
    model="regions", labels=(RegionLabel, LinkLabel), when=document_stages.has_regions, activity="Tagging regions")
MESSAGES = Stage(
    "messages", DocumentMessages, Scope.DOCUMENT, version=2, compute=messages.find_in_document, needs=(READ, STAMPS),
    settings=("fields.legible_from",), activity="Finding emails")
TEMPLATES = Stage(
    "templates", templates.LearnedForms, Scope.COLLECTION, version=4, compute=templates.learn_forms,
    needs=(READ, LAYOUT), settings=("fields.sample",), when=templates.are_wanted)
PRINTOUTS = Stage(
    "printouts", PrintoutPage, Scope.FILE, version=2, compute=printouts.read_files,
    needs=(READ, CUES, PRINTOUT_CUES), settings=("fields.legible_from", "records.starts_at"), labels=(PageLabel,),
    activity="Reading printouts")
FIELDS = Stage(
    "fields", DocumentFields, Scope.DOCUMENT, version=4, compute=document_stages.fields,
    needs=(READ, LAYOUT, STAMPS, TAGS, TEMPLATES, PRINTOUTS, MESSAGES), settings=("fields.legible_from",),
    labels=(ValueLabel,), activity="Reading fields")
VALUE_MODEL = Stage(
    "value model", values.PackedModel, Scope.COLLECTION, version=1, compute=values.share_model, model="values",
    when=values.has_model)
VALUES = Stage(
    "values", FoundValues, Scope.DOCUMENT, version=1, compute=values.find_values,
    needs=(READ, LAYOUT, PRINTOUTS, MESSAGES, FIELDS, VALUE_MODEL), when=values.has_model,
    activity="Finding taught values")
DATASET = Stage(
    "dataset", DatasetRow, Scope.DOCUMENT, version=2, compute=document_stages.dataset_row,
    needs=(READ, LAYOUT, SPLIT, TAGS, PRINTOUTS, FIELDS, VALUES), when=document_stages.has_dataset,
    labels=(ValueLabel,), depends_on=values.example_columns, activity="Calculating columns",
    settings=("dataset", "fields.parsers", "layex", "codes.narrative_labels"))
NARRATIVE = Stage(
    "narrative", Narrative, Scope.DOCUMENT, version=3, compute=document_stages.narrative,
    needs=(READ, LAYOUT, TAGS, PRINTOUTS, FIELDS), settings=("codes.narrative_labels",), activity="Finding narratives")
CODES = Stage("codes", Suggestion, Scope.FILE, version=1, compute=coding.code_files, needs=(NARRATIVE,), model="codes")
RANKING = Stage(
    "code ranking", Ranking, Scope.COLLECTION, version=1, compute=coding.rank_documents, needs=(CODES,), model="codes")

STAGES: tuple[Stage[Any], ...] = tuple(each for each in list(globals().values()) if isinstance(each, Stage))
"""In the order above, in which a stage can only come after its needs."""
PAGE_STAGES = tuple(stage for stage in STAGES if stage.scope is Scope.PAGE)
