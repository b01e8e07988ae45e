"""Training the encoders and the head together."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, nll_loss
from torchvision.transforms import v2

from unbinder.config.pages import EncoderSettings
from unbinder.pipeline import stages
from unbinder.predict.pages.encoder import load_tokenizer, thumbnail_pixels, token_arrays
from unbinder.progress import Progress
from unbinder.workspace import Workspace
from unbinder_models.devices import mixed_precision
from unbinder_models.pages.encoders import TextEncoder, pretrained_encoders
from unbinder_models.pages.images import ImageEncoder
from unbinder_models.weights import pretrained_folder
from unbinder_training.pages.learner import Learned, decoded_chances, score_sample
from unbinder_training.pages.recipe import PageRecipe
from unbinder_training.pages.training_set import TrainingSet

WORD_DROPOUT = 0.15
TERMS_DROPOUT = 0.5
WARM_UP_SHARE = 0.15
HEAD_RATE = 1e-3

RESCAN = v2.Compose(
    [
        v2.RandomAffine(degrees=3, translate=(0.04, 0.04), scale=(0.92, 1.05), fill=255),
        v2.ColorJitter(brightness=0.15, contrast=0.4),
        v2.RandomApply([v2.GaussianBlur(3)], p=0.3),
        v2.RandomErasing(p=0.5, scale=(0.005, 0.05), ratio=(0.05, 0.5)),
    ]
)
"""The same page, scanned and redacted differently."""


def fine_tune(
    ws: Workspace,
    training: TrainingSet,
    learned: Learned,
    settings: EncoderSettings,
    recipe: PageRecipe,
    device: torch.device,
    progress: Progress,
) -> tuple[ImageEncoder, TextEncoder]:
    """The pretrained encoders, trained further together with a copy of the head.

    That was learned on frozen encoders, so the first gradients are not noise.
    """
    sample, fused, tuning = training.sample, training.fused, recipe.fine_tune
    random = np.random.default_rng(recipe.seed)
    decoded = decoded_chances(sample, score_sample(learned, sample, fused), learned.types, training.labels)
    rows = _pages_to_learn(training, decoded.types.max(1) >= recipe.sure, tuning.pages, random)
    with torch.no_grad():
        before = sample.pages_before()
        context = torch.from_numpy(sample.signs @ learned.sign_weights) + learned.head.edges(fused[before])[:, 1]
    types = torch.from_numpy(decoded.types.argmax(1))
    starts = torch.from_numpy(decoded.starts).float()

    image, text = pretrained_encoders(settings)
    image = image.to(device)
    text = text.to(device)
    head = copy.deepcopy(learned.head).to(device)
    tokenizer = load_tokenizer(pretrained_folder(settings.text), settings.tokens)
    # The image encoder stays in evaluation mode: batches this small would wreck its normalisation statistics.
    text.train()
    groups = [{"params": [*image.parameters(), *text.parameters()]}, {"params": list(head.parameters())}]
    optimiser = torch.optim.AdamW(groups)
    steps = tuning.epochs * -(-len(rows) // tuning.batch)
    rates = [tuning.learning_rate, HEAD_RATE]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, total_steps=steps + 1, pct_start=WARM_UP_SHARE)
    progress.start(f"Fine-tuning on the {device.type.upper()}", steps)
    for _ in range(tuning.epochs):
        for batch in np.array_split(random.permutation(rows), steps // tuning.epochs):
            pixels = _rescanned([ws.results.get(stages.THUMBNAIL, sample.pages[at]) or b"" for at in batch])
            texts = [
                " ".join(w for w in sample.cues[at].text.split() if random.random() > WORD_DROPOUT) for at in batch
            ]
            tokens = {name: torch.from_numpy(each).to(device) for name, each in token_arrays(tokenizer, texts).items()}
            with mixed_precision(device, on_cpu=False):
                embeddings = torch.cat([image(pixels.to(device)), text(**tokens)], dim=1)
            # Terms alone can often settle a page, which would leave the encoders nothing to learn from.
            terms = training.terms[batch] * (torch.rand(len(batch), 1) < 1 - TERMS_DROPOUT)
            chances, _, edges = head(embeddings.float(), terms.to(device))
            loss = nll_loss(chances, types[batch].to(device)) + binary_cross_entropy_with_logits(
                edges[:, 0] + context[batch].to(device), starts[batch].to(device)
            )
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(groups[0]["params"], 1.0)
            optimiser.step()
            schedule.step()
            progress.advance()
    return image.eval(), text.eval()


def _pages_to_learn(
    training: TrainingSet, sure: NDArray[np.bool_], count: int, random: np.random.Generator
) -> NDArray[np.intp]:
    """Of the readable pages whose type is sure, all the labelled ones, topped up to `count` with others."""
    usable = [at for at in random.permutation(len(sure)) if sure[at] and training.sample.cues[at].readable]
    labelled = [at for at in usable if training.labels[at]]
    unlabelled = [at for at in usable if not training.labels[at]]
    return np.array(labelled + unlabelled[: max(0, count - len(labelled))])


def _rescanned(thumbnails: Sequence[bytes]) -> Tensor:
    return torch.cat([RESCAN(torch.from_numpy(thumbnail_pixels(each))[None]) for each in thumbnails])
