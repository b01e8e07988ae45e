"""SigLIP, which tells kinds of page apart better than the small networks, and can be asked about a type by name."""

from collections.abc import Mapping, Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import normalize
from transformers import SiglipTextModel, SiglipVisionConfig, SiglipVisionModel

from unbinder.config.pages import SIGLIP
from unbinder_models.pages.images import ImageEncoder
from unbinder_models.weights import pretrained_folder

EARLIER_LAYER = 9
PROMPTS = ("{}", "a scanned {}", "a scanned page of a {} document")
PROMPT_TOKENS = 64
"""It was trained on texts padded to this length, and reads the last place."""


class SiglipEncoder(ImageEncoder):
    """The mean of an earlier layer's patches, which keeps the layout, and then the vector that texts are matched to."""

    def __init__(self) -> None:
        config = SiglipVisionConfig(attn_implementation="eager")
        super().__init__(SIGLIP, 2 * config.hidden_size)
        self.vision_model = SiglipVisionModel(config).vision_model

    def forward(self, pixels: Tensor) -> Tensor:
        net = self.vision_model
        states = earlier = net.embeddings((pixels.unsqueeze(1).to(self.mean) / 127.5 - 1).expand(-1, 3, -1, -1))
        for depth, layer in enumerate(net.encoder.layers, 1):
            states = layer(states, None)
            earlier = states if depth == EARLIER_LAYER else earlier
        parts = earlier.mean(1), net.head(net.post_layernorm(states))
        return normalize(torch.cat([normalize(part) for part in parts], dim=1))

    def load_pretrained(self, weights: Mapping[str, Tensor]) -> None:
        self.vision_model.load_state_dict(
            {name: weights[f"vision_model.{name}"] for name in self.vision_model.state_dict()}
        )


def name_vectors(source: str, names: Sequence[str]) -> Tensor:
    """A row for each name, to be multiplied with the last columns of a page's image vector."""
    folder = pretrained_folder(source)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    network = SiglipTextModel.from_pretrained(folder)
    tokenizer.enable_truncation(PROMPT_TOKENS)
    tokenizer.enable_padding(length=PROMPT_TOKENS, pad_id=tokenizer.token_to_id("</s>"))
    texts = [prompt.format(name.replace("_", " ")) for name in names for prompt in PROMPTS]
    with torch.no_grad():
        vectors = network.eval()(torch.tensor([each.ids for each in tokenizer.encode_batch(texts)])).pooler_output
    return normalize(vectors).reshape(len(names), len(PROMPTS), -1).mean(1)
