"""Fitting the fusion to the collection. It needs no labels."""

import torch
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from unbinder.errors import UnbinderError
from unbinder.predict.pages.terms import rarity
from unbinder_models.pages.head import Branch, Fusion
from unbinder_training.pages.recipe import PageRecipe


def fit_fusion(embeddings: Tensor, terms: Tensor, image_width: int, recipe: PageRecipe) -> Fusion:
    shares = (recipe.branches.image, recipe.branches.text, recipe.branches.terms)
    if not sum(shares):
        raise UnbinderError("the recipe turns every branch off; give image, text or terms a share above 0")
    fusion = Fusion((image_width, embeddings.shape[1] - image_width, terms.shape[1]), recipe.rank)
    branches = [branch for branch in fusion.branches if isinstance(branch, Branch)]
    branches[2].scale.copy_(torch.from_numpy(rarity(terms.numpy())))
    for branch, view, share in zip(branches, fusion.views(embeddings, terms), shares, strict=True):
        branch.centre.copy_(torch.nn.functional.normalize(view * branch.scale).mean(0))
        rank = min(recipe.rank, *view.shape)
        directions = randomized_svd(branch.spread(view).numpy(), rank, n_iter=3, random_state=recipe.seed)[2]
        branch.basis[:, :rank] = torch.from_numpy(directions.T) * (share / sum(shares)) ** 0.5
    return fusion
