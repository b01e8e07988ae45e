"""Fine-tuning LayoutLM and its CRF layer together."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import LayoutLMModel

from unbinder.config.regions import LayoutLmRecipe
from unbinder.errors import UnbinderError
from unbinder.predict.regions.chain import Chain, Scores
from unbinder.predict.regions.features import layout_features
from unbinder.predict.regions.layoutlm import Encoder, Windows
from unbinder.predict.regions.patterns import Patterns
from unbinder.predict.regions.scheme import Scheme
from unbinder.progress import Progress
from unbinder_models.devices import mixed_precision
from unbinder_models.layoutlm import LayoutTagger
from unbinder_models.weights import pretrained_folder
from unbinder_training.regions.examples import Example

PRETRAINED_FILES = ("config.json", "model.safetensors", "tokenizer.json")
MOST_HINTS = 384
WARM_UP_SHARE = 0.06
CRF_RATE_FACTOR = 5
CACHE_BYTES = 2**30
"""The frozen layers' output is kept up to this size, and computed again each epoch beyond it."""


@dataclass(slots=True)
class Prepared:
    """An example as the network's inputs and targets."""

    pages: list[Windows]
    tags: Tensor
    """The number of each unit's tag, or -1."""
    lower: list[Tensor] | None = None

    def digest(self) -> str:
        arrays = (array for page in self.pages for array in (page.ids, page.boxes, page.hints))
        return hashlib.sha256(b"".join(array.tobytes() for array in (*arrays, self.tags.numpy()))).hexdigest()


class Tuner:
    """A network, and what is needed to train it one epoch at a time."""

    def __init__(
        self,
        examples: Sequence[Example],
        scheme: Scheme,
        patterns: Patterns,
        recipe: LayoutLmRecipe,
        seed: int,
        device: torch.device,
    ) -> None:
        self.scheme, self.recipe, self.seed, self.device = scheme, recipe, seed, device
        torch.manual_seed(seed)
        seen = Counter(
            name for example in examples for unit in layout_features(example.pages, patterns) for name in unit
        )
        hints = sorted(seen, key=lambda name: (not name.startswith("regex:"), -seen[name], name))[:MOST_HINTS]
        tokenizer, pretrained = _load_pretrained(recipe)
        length = min(recipe.window, pretrained.config.max_position_embeddings)
        self.encoder = Encoder(tokenizer, patterns, {name: n for n, name in enumerate(hints)}, length)
        self.network = LayoutTagger(pretrained, len(scheme.tags), len(hints), recipe.frozen_layers, recipe.dropout)
        self.network.to(device)
        self.network.crf.cpu()  # with the pooled scores: it takes a step for each unit, which a GPU does no faster
        self._cache_left = CACHE_BYTES
        self.examples = [self.prepare(example) for example in examples]
        self.examples *= math.ceil(recipe.min_steps_per_epoch * recipe.batch_size / len(examples))
        self.steps_per_epoch = math.ceil(len(self.examples) / recipe.batch_size)
        network = self.network
        added = [p for part in (network.hints_in, network.hints_out, network.head) for p in part.parameters()]
        self._rates = [recipe.learning_rate, recipe.head_learning_rate, CRF_RATE_FACTOR * recipe.head_learning_rate]
        groups = (network.tuned.parameters(), added, network.crf.parameters())
        self.optimizer = torch.optim.AdamW([{"params": list(group)} for group in groups], fused=True)

    def prepare(self, example: Example) -> Prepared:
        pages = self.encoder.encode(example.pages)
        numbers = {tag: number for number, tag in enumerate(self.scheme.tags)}
        return Prepared(pages, torch.tensor([numbers.get(tag, -1) if tag else -1 for tag in example.tags]))

    def train_epoch(self, epoch: int, progress: Progress) -> float:
        """Trains one epoch, and returns its mean loss. It depends on its number alone, so a resumed run repeats it."""
        recipe = self.recipe
        random = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(int(random.integers(2**31)))
        order = random.permutation(len(self.examples))
        units_per_step = sum(int((example.tags >= 0).sum()) for example in self.examples) / self.steps_per_epoch
        self.network.train()
        total = 0.0
        for step in range(self.steps_per_epoch):
            done = (epoch * self.steps_per_epoch + step + 0.5) / (recipe.epochs * self.steps_per_epoch)
            for group, rate in zip(self.optimizer.param_groups, self._rates, strict=True):
                group["lr"] = rate * min(done / WARM_UP_SHARE, (1 - done) / (1 - WARM_UP_SHARE))
            batch = [self.examples[i] for i in order[step * recipe.batch_size : (step + 1) * recipe.batch_size]]
            losses = map(self._loss, self._emissions(batch), batch)
            loss = torch.stack(list(losses)).sum() / units_per_step
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
            total += loss.item()
            progress.advance()
        return total / self.steps_per_epoch

    @torch.no_grad()
    def emissions(self, example: Prepared) -> Scores:
        self.network.eval()
        return self._emissions([example])[0].numpy()

    @property
    def chain(self) -> Chain:
        crf = self.network.crf
        parts = (crf.transitions, crf.start_transitions, crf.end_transitions)
        return Chain(*(part.detach().cpu().numpy().copy() for part in parts))

    def _loss(self, emissions: Tensor, example: Prepared) -> Tensor:
        if self.recipe.crf:
            return self.network.crf_loss(emissions, example.tags)
        return torch.nn.functional.cross_entropy(emissions, example.tags, ignore_index=-1, reduction="sum")

    def _emissions(self, batch: Sequence[Prepared]) -> list[Tensor]:
        """For each example, the scores of its units: (units, tags)."""
        pages = [page for example in batch for page in example.pages]
        lower = [window for example in batch for page in self._lower(example) for window in page]
        hints = [torch.from_numpy(window) for page in pages for window in page.hints]
        mask = [torch.ones(len(window)) for window in lower]
        padded = (pad_sequence(part, batch_first=True).to(self.device, torch.float32) for part in (lower, hints, mask))
        with mixed_precision(self.device):
            scores = self.network.upper(*padded)
        by_page = iter(scores.float().cpu().split([len(page.ids) for page in pages]))
        return [torch.cat([_pooled(next(by_page), page) for page in example.pages]) for example in batch]

    @torch.no_grad()
    def _lower(self, example: Prepared) -> list[Tensor]:
        if example.lower is not None:
            return example.lower
        lower = []
        for page in example.pages:
            ids, boxes = (torch.from_numpy(part).to(self.device) for part in (page.ids, page.boxes))
            with mixed_precision(self.device):
                lower.append(self.network.lower(ids, boxes, torch.ones_like(ids)).to("cpu", torch.float16))
        self._cache_left -= sum(part.nbytes for part in lower)
        if self._cache_left >= 0:
            example.lower = lower
        return lower


def _load_pretrained(recipe: LayoutLmRecipe) -> tuple[Tokenizer, LayoutLMModel]:
    weights = pretrained_folder(recipe.weights)
    if missing := [name for name in PRETRAINED_FILES if not (weights / name).exists()]:
        raise UnbinderError(f"{weights} lacks {' and '.join(missing)}; copy the whole of LayoutLM's folder there")
    # Eager attention is many times faster than the fused kind in bfloat16 on a CPU.
    return Tokenizer.from_file(str(weights / "tokenizer.json")), LayoutLMModel.from_pretrained(
        weights,
        attn_implementation="eager",
        attention_probs_dropout_prob=0.0,
        hidden_dropout_prob=recipe.dropout,
        use_safetensors=True,
    )


def _pooled(scores: Tensor, page: Windows) -> Tensor:
    """The scores of a page's units, from those of its windows' pieces."""
    weighted = scores[:, : page.units.shape[1]] * torch.from_numpy(page.weights)[..., None]
    units = torch.from_numpy(page.units).clamp(min=0).flatten()
    return torch.zeros(int(units.max()) + 1, scores.shape[-1]).index_add(0, units, weighted.flatten(0, 1))
