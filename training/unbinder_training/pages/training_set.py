"""Everything that one training or evaluation works from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from pathlib import Path

import torch
from torch import Tensor

from unbinder.config.pages import SIGLIP, EncoderSettings
from unbinder.errors import UnbinderError
from unbinder.pipeline import stages
from unbinder.pipeline.embedding import STORED_TOGETHER, embed_for_training, encoders_identity
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.work import Keys
from unbinder.predict.pages.encoder import PageEncoder, encoder_info, stack_embeddings
from unbinder.predict.pages.terms import choose_terms, term_matrix
from unbinder.queries.stored import stored, stored_embeddings
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_models.pages.head import Fusion
from unbinder_training.pages.fusion import fit_fusion, name_weights
from unbinder_training.pages.page_sample import PageSample, sample_pages
from unbinder_training.pages.recipe import PageRecipe


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """A sample of pages with its labels, terms and vectors."""

    sample: PageSample
    labels: Sequence[PageLabel | None]
    """One for each page of the sample."""
    vocabulary: Sequence[str]
    terms: Tensor
    embeddings: Tensor
    image_width: int
    encoders: EncoderSettings
    fusion: Fusion
    """The vocabulary and the fusion never see a label, so they serve every fold."""
    fused: Tensor
    by_name: Mapping[str, Tensor] = field(default_factory=dict)
    """For each type, weights on the fused vector that say how like the type's name a page looks."""


def gather_training_set(
    ws: Workspace, recipe: PageRecipe, settings: EncoderSettings, runtime: Runtime, tuned: Path | None = None
) -> TrainingSet:
    """Samples and embeds pages, with the encoders that the settings name or their fine-tuned copies in `tuned`."""
    encoders = tuned or runtime.stock_encoders(settings)
    given = ws.labels.pages()
    sample = sample_pages(ws, given, recipe.unlabelled_pages)
    labels = [given.get(page) for page in sample.pages]
    readable = [cues.readable for cues in sample.cues]
    types = sorted({label.page_type for label in compress(labels, readable) if label and label.page_type})
    if not types:
        raise UnbinderError(
            "no page that has been read has a type yet. Label about four whole documents of each type, "
            "in the review app or in a sheet for `unbinder labels import`, then train again"
        )
    vocabulary = choose_terms(sample.cues)
    terms = torch.from_numpy(term_matrix(sample.cues, vocabulary))
    embeddings = embed_sample(ws, sample, encoders, runtime)
    width = encoder_info(encoders).image_width
    siglip = settings.image_architecture == SIGLIP
    fusion = fit_fusion(embeddings[readable], terms[readable], width, recipe, siglip)
    training = TrainingSet(
        sample=sample,
        labels=labels,
        vocabulary=vocabulary,
        terms=terms,
        embeddings=embeddings,
        image_width=width,
        encoders=settings,
        fusion=fusion,
        fused=fusion(embeddings, terms),
    )
    if siglip and not tuned and recipe.name_weight and len(types) > 1:
        weights = name_weights(embeddings[readable, :width], training.fused[readable], settings.image, tuple(types))
        return replace(training, by_name=dict(zip(types, recipe.name_weight * weights, strict=True)))
    return training


def embed_sample(ws: Workspace, sample: PageSample, encoders: Path, runtime: Runtime) -> Tensor:
    """The sample's embeddings, which are the stored ones if these encoders made them.

    No result is written, so a run may be at work meanwhile.
    """
    keys = Keys(ws, stages.EMBEDDING)
    if encoders_identity(ws) == encoder_info(encoders).identity and all(
        ws.results.key(stages.EMBEDDING, page) == keys.of_page(page) for page in sample.pages
    ):
        return torch.from_numpy(stored_embeddings(ws, sample.pages))
    runtime.progress.start("Embedding pages to learn from", len(sample.pages))
    encoder, rows = PageEncoder(encoders, runtime.backend), []
    step = encoder.batch * runtime.cores * STORED_TOGETHER
    for part in (sample.pages[start : start + step] for start in range(0, len(sample.pages), step)):
        rows += embed_for_training(ws, partial(stored, ws), part, encoder, runtime.cores)
        runtime.progress.advance(len(part))
    return torch.from_numpy(stack_embeddings(rows))
