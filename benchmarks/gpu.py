"""Times networks shaped like the tagger and the page classifier, and checks that their labels agree with the CPU's.

    python benchmarks/gpu.py                       on a GPU
    python benchmarks/gpu.py --device cpu --tiny   to try the script itself

It needs only torch and transformers, and downloads nothing: the weights are random. Inputs start on the host and
labels end there. Reading pages, tokenising and ONNX Runtime are not timed. Random weights leave many near ties, so
they understate the agreement of a trained model.
"""

import argparse
import copy
import json
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize
from transformers import BertConfig, BertModel, LayoutLMConfig, LayoutLMModel, ResNetConfig, ResNetModel

TAGS, TYPES, VOCABULARY = 9, 8, 30_522
WINDOW, PAGE_TOKENS, IMAGE_SIDE = 512, 128, 224
FROZEN_SHARE = 1 / 3
TARGET_PER_SECOND = 1000
TINY = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
MINILM = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}


class Tagger(nn.Module):
    """LayoutLM base with a linear-chain CRF over every token."""

    def __init__(self, tiny: bool) -> None:
        super().__init__()
        self.encoder = LayoutLMModel(LayoutLMConfig(**(TINY if tiny else {})))
        self.encoder.config._attn_implementation = "sdpa"
        layers = self.encoder.encoder.layer
        for frozen in (self.encoder.embeddings, layers[: round(len(layers) * FROZEN_SHARE)]):
            frozen.requires_grad_(False)
        self.head = nn.Linear(self.encoder.config.hidden_size, TAGS)
        self.transitions = nn.Parameter(torch.randn(TAGS, TAGS) / 10)

    def example(self, count: int) -> list[Tensor]:
        corners = torch.randint(900, (count, WINDOW, 2))
        boxes = torch.cat([corners, corners + torch.randint(100, corners.shape)], dim=2)
        return [torch.randint(VOCABULARY, (count, WINDOW)), boxes]

    def emissions(self, ids: Tensor, boxes: Tensor) -> Tensor:
        return self.head(self.encoder(input_ids=ids, bbox=boxes).last_hidden_state).float()

    def forward(self, ids: Tensor, boxes: Tensor) -> Tensor:
        steps = self.emissions(ids, boxes).unbind(1)
        best, came_from = steps[0], []
        for step in steps[1:]:
            best, previous = (best[:, :, None] + self.transitions).max(1)
            best = best + step
            came_from.append(previous)
        path = [best.argmax(1, keepdim=True)]
        for previous in reversed(came_from):
            path.append(previous.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1)

    def loss(self, ids: Tensor, boxes: Tensor) -> Tensor:
        emissions, tags = self.emissions(ids, boxes), ids % TAGS
        gold = emissions.gather(2, tags[..., None]).sum((1, 2)) + self.transitions[tags[:, :-1], tags[:, 1:]].sum(1)
        total, *steps = emissions.unbind(1)
        for step in steps:
            total = (total[:, :, None] + self.transitions).logsumexp(1) + step
        return (total.logsumexp(1) - gold).mean()


class Classifier(nn.Module):
    """The `resnet18` choice of image encoder, which is heavier than the default, and MiniLM, fused by a linear head."""

    def __init__(self, tiny: bool) -> None:
        super().__init__()
        widths = [8, 8, 8, 8] if tiny else [64, 128, 256, 512]
        shape = {"embedding_size": widths[0], "hidden_sizes": widths, "depths": [2] * 4, "layer_type": "basic"}
        self.image, self.text = ResNetModel(ResNetConfig(**shape)), BertModel(BertConfig(**(TINY if tiny else MINILM)))
        width = widths[-1] + self.text.config.hidden_size
        self.head = nn.Linear(width, TYPES, bias=False)
        # Random encoders give every page nearly the same vector. Uncentred, all would get one label and "agree".
        self.register_buffer("centre", torch.zeros(width))
        with torch.no_grad():
            self.centre = self.eval().embed(*self.example(8)).mean(0)

    def example(self, count: int) -> list[Tensor]:
        pixels = torch.randint(256, (count, IMAGE_SIDE, IMAGE_SIDE), dtype=torch.uint8)
        return [pixels, torch.randint(VOCABULARY, (count, PAGE_TOKENS))]

    def embed(self, pixels: Tensor, tokens: Tensor) -> Tensor:
        seen = self.image((pixels[:, None] / 127.5 - 1).expand(-1, 3, -1, -1)).pooler_output.flatten(1)
        read = self.text(input_ids=tokens).last_hidden_state.mean(1)
        return torch.cat([normalize(seen.float()), normalize(read.float())], dim=1) - self.centre

    def forward(self, pixels: Tensor, tokens: Tensor) -> Tensor:
        return self.head(self.embed(pixels, tokens)).argmax(1)

    def loss(self, pixels: Tensor, tokens: Tensor) -> Tensor:
        return cross_entropy(self.head(self.embed(pixels, tokens)), tokens[:, 0] % TYPES)


def seconds_each(step: Callable[[], object], repeats: int) -> float:
    """The median, after two to warm up. Each step ends by copying to the host, which waits for the GPU."""
    times = []
    for _ in range(2 + repeats):
        began = time.perf_counter()
        step()
        times.append(time.perf_counter() - began)
    return sorted(times[2:])[repeats // 2]


def measure(on_cpu: Tagger | Classifier, compared: int, options: argparse.Namespace) -> dict[str, object]:
    device, network = options.device, copy.deepcopy(on_cpu.eval()).to(options.device)
    optimiser = torch.optim.AdamW(weights for weights in network.parameters() if weights.requires_grad)

    def labels(inputs: list[Tensor]) -> Tensor:
        with torch.no_grad(), torch.autocast(device, torch.float16):
            return network(*(each.to(device) for each in inputs)).cpu()

    def train(inputs: list[Tensor]) -> float:
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            loss = network.loss(*(each.to(device) for each in inputs))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return loss.item()

    sample, batch, lesson = map(on_cpu.example, (compared, options.batch, options.training_batch))
    with torch.no_grad():
        expected = on_cpu(*sample)
    agreement = (labels(sample) == expected).float().mean().item()
    rate = options.batch / seconds_each(lambda: labels(batch), options.repeats)
    network.train()
    return {
        "per_second": round(rate, 1),
        "target_on_an_h100": TARGET_PER_SECOND,
        "agreement_with_cpu": round(agreement, 4),
        "labels_compared": expected.numel(),
        "distinct_labels": len(expected.unique()),
        "training_step_seconds": round(seconds_each(lambda: train(lesson), options.repeats), 4),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--tiny", action="store_true", help="toy networks and batches, whose times mean nothing")
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--training-batch", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        parser.error("torch sees no GPU; `--device cpu --tiny` tries the script without one")
    if options.tiny:
        options.batch, options.training_batch, options.repeats = 2, 2, 1
    torch.manual_seed(0)
    report = {
        "device": torch.cuda.get_device_name() if options.device == "cuda" else "cpu",
        "torch": torch.__version__,
        "batch": options.batch,
        "training_batch": options.training_batch,
        "tagger_windows": measure(Tagger(options.tiny), 2 if options.tiny else 16, options),
        "classifier_pages": measure(Classifier(options.tiny), 4 if options.tiny else 256, options),
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
