"""Everything that one training or evaluation works from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from unbinder.errors import UnbinderError
from unbinder.pipeline import stages
from unbinder.pipeline.embedding import embed_pages
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.stored import stored, stored_embeddings
from unbinder.predict.pages.encoder import PageEncoder, encoder_info, stack_embeddings
from unbinder.predict.pages.terms import choose_terms, term_matrix
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_training.pages.page_sample import PageSample, gather_pile
from unbinder_training.pages.recipe import PageRecipe


@dataclass(frozen=True, slots=True)
class TrainingSet:
    pile: PageSample
    labels: Sequence[PageLabel | None]
    """One for each page of the pile."""
    vocabulary: Sequence[str]
    terms: Tensor
    embeddings: Tensor
    image_width: int


def gather_lesson(ws: Workspace, recipe: PageRecipe, encoders: Path, runtime: Runtime) -> TrainingSet:
    given = ws.labels.pages()
    pile = gather_pile(ws, given, recipe.unlabelled_pages)
    labels = [given.get(page) for page in pile.pages]
    if not any(label and label.page_type and cues.readable for label, cues in zip(labels, pile.cues, strict=True)):
        raise UnbinderError(
            "no page that has been read has a type yet. Label about four whole documents of each type, "
            "in the review app or in a sheet for `unbinder labels import`, then train again"
        )
    vocabulary = choose_terms(pile.cues)
    terms = torch.from_numpy(term_matrix(pile.cues, vocabulary))
    embeddings = embed_pile(ws, pile, encoders, runtime)
    return TrainingSet(pile, labels, vocabulary, terms, embeddings, encoder_info(encoders).image_width)


def embed_pile(ws: Workspace, pile: PageSample, encoders: Path, runtime: Runtime) -> Tensor:
    """The stored embeddings if these encoders made them. Nothing is written, so a run may be at work meanwhile."""
    identity = encoder_info(encoders).identity
    if all(ws.results.key(stages.EMBEDDING, page) == identity for page in pile.pages):
        return torch.from_numpy(stored_embeddings(ws, pile.pages))
    runtime.progress.note(f"Embedding {len(pile.pages):,} pages to learn from.")
    encoder = PageEncoder(encoders, runtime.backend)
    return torch.from_numpy(stack_embeddings(embed_pages(partial(stored, ws), pile.pages, encoder, runtime.cores)))
