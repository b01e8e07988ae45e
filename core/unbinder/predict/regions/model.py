"""One trained tagger, and the folder that holds it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from safetensors.numpy import load_file, save_file

from unbinder.execution.backend import Backend
from unbinder.predict.regions.assembly import Assembler
from unbinder.predict.regions.chain import Chain, Scores
from unbinder.predict.regions.crf import FeatureScorer
from unbinder.predict.regions.exemplars import Exemplars
from unbinder.predict.regions.forest import Forest
from unbinder.predict.regions.layoutlm import Encoder, NetworkScorer
from unbinder.predict.regions.patterns import Patterns
from unbinder.predict.regions.scheme import Scheme, Tag
from unbinder.predict.regions.spacing import Spacing
from unbinder.predict.regions.units import CutPage
from unbinder.records.tags import Tags

NETWORK = "layoutlm"
INT8_NETWORK = "layoutlm-int8"
"""What a CPU runs, where the folder has it."""


class Scorer(Protocol):
    def emissions(self, pages: Sequence[CutPage]) -> Scores:
        """The score of every tag for every unit of consecutive pages: (units, tags)."""


@dataclass(frozen=True, slots=True)
class RegionModel:
    """A tagger: what scores units, decodes their tags, and makes regions of those."""

    scorer: Scorer
    chain: Chain
    assembler: Assembler

    def tag(self, pages: Sequence[CutPage]) -> list[Tags]:
        """Tags for consecutive pages, each of which has words, decoded as one chain."""
        return self.assembler.assemble(pages, self.scorer.emissions(pages), self.chain)


def save_model(folder: Path, source: FeatureScorer | Encoder, chain: Chain, assembler: Assembler) -> None:
    """Writes a tagger into a folder: everything but a network's weights."""
    folder.mkdir(parents=True, exist_ok=True)
    about: dict[str, Any] = {"scheme": asdict(assembler.scheme), "patterns": asdict(source.patterns)}
    parts = {"chain": chain, "joiner": assembler.joiner, "linker": assembler.linker, "spacing": assembler.spacing}
    arrays = {f"{name}.{key}": array for name, part in parts.items() if part for key, array in asdict(part).items()}
    if isinstance(source, FeatureScorer):
        about |= {"model": "crf", "features": source.vocabulary}
        if source.exemplars:
            about["exemplars"] = source.exemplars.lines
        arrays["weights"] = source.weights
    else:
        about |= {"model": "layoutlm", "features": source.hints, "window": source.length}
        source.tokenizer.save(str(folder / "tokenizer.json"))
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / "tagger.safetensors")
    (folder / "tagger.json").write_text(json.dumps(about), encoding="utf-8")


def load_model(folder: Path, backend: Backend) -> RegionModel:
    """The tagger in a folder, with its network, if it has one, on the back end."""
    about = json.loads((folder / "tagger.json").read_bytes())
    arrays = load_file(folder / "tagger.safetensors")

    def part(name: str, kind: type) -> Any:
        keys = [f"{name}.{field.name}" for field in fields(kind)]
        return kind(*(arrays[key] for key in keys)) if keys[0] in arrays else None

    stored, patterns = about["scheme"], Patterns(**about["patterns"])
    linked = tuple((key, value) for key, value in stored["linked_labels"])
    scheme = Scheme(stored["level"], tuple(Tag(*tag) for tag in stored["tags"]), linked)
    scorer: Scorer
    if about["model"] == "crf":
        exemplars = Exemplars(about["exemplars"]) if "exemplars" in about else None
        scorer = FeatureScorer(patterns, about["features"], arrays["weights"], exemplars)
    else:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        small = backend.device == "cpu" and (folder / f"{INT8_NETWORK}.onnx").exists()
        network = backend.load(folder, INT8_NETWORK if small else NETWORK)
        scorer = NetworkScorer(Encoder(tokenizer, patterns, about["features"], about["window"]), network)
    assembler = Assembler(scheme, part("joiner", Forest), part("linker", Forest), part("spacing", Spacing))
    return RegionModel(scorer, part("chain", Chain), assembler)
