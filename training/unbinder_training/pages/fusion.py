"""Fitting the fusion to the collection. It needs no labels."""

from functools import lru_cache

import torch
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from unbinder.errors import UnbinderError
from unbinder.predict.pages.terms import rarity
from unbinder_models.pages.head import Branch, Fusion
from unbinder_training.pages.recipe import SIGLIP_BRANCHES, Branches, PageRecipe

NAME_PENALTY = 0.1


def fit_fusion(embeddings: Tensor, terms: Tensor, image_width: int, recipe: PageRecipe, siglip: bool = False) -> Fusion:
    """The fusion that keeps the directions in which these pages differ most, in each view."""
    chosen = recipe.branches or (SIGLIP_BRANCHES if siglip else Branches())
    shares = (chosen.image, chosen.text, chosen.terms)
    if not sum(shares):
        raise UnbinderError("the recipe turns every branch off; give image, text or terms a share above 0")
    fusion = Fusion((image_width, embeddings.shape[1] - image_width, terms.shape[1]), recipe.rank)
    branches = [branch for branch in fusion.branches if isinstance(branch, Branch)]
    branches[2].scale.copy_(torch.from_numpy(rarity(terms.numpy())))
    if siglip and len(embeddings) > 1:  # a few of a transformer's dimensions would drown the rest
        branches[0].scale.copy_(1 / embeddings[:, :image_width].std(0).clamp(min=1e-4))
    for branch, view, share in zip(branches, fusion.views(embeddings, terms), shares, strict=True):
        branch.centre.copy_(torch.nn.functional.normalize(view * branch.scale).mean(0))
        rank = min(recipe.rank, *view.shape)
        directions = randomized_svd(branch.spread(view).numpy(), rank, n_iter=3, random_state=recipe.seed)[2]
        branch.basis[:, :rank] = torch.from_numpy(directions.T) * (share / sum(shares)) ** 0.5
    return fusion


def name_weights(images: Tensor, fused: Tensor, source: str, types: tuple[str, ...]) -> Tensor:
    """A row for each type, whose product with a fused vector is the standardised likeness of page and name."""
    names = _name_vectors(source, types)
    likeness = images[:, -names.shape[1] :] @ names.T
    likeness = likeness - likeness.mean(0)
    gram = fused.T @ fused + NAME_PENALTY * torch.eye(fused.shape[1])
    return torch.linalg.solve(gram, fused.T @ likeness / likeness.std().clamp(min=1e-6)).T


@lru_cache(maxsize=1)
def _name_vectors(source: str, types: tuple[str, ...]) -> Tensor:
    from unbinder_models.pages.siglip import name_vectors

    return name_vectors(source, types)
