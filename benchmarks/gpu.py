"""Times unbinder's trainers, back ends and OCR on one device, and then a whole run over scans.

    python benchmarks/gpu.py                       on a GPU
    python benchmarks/gpu.py --device cpu --tiny   to try the script itself

The pages are the demo's. A trainer's time includes scoring and export, and the run's includes starting the workers.
Each back end's answers are compared with those of the CPU's default back end.
"""

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from unbinder.config.regions import LayoutLmRecipe, RegionSettings
from unbinder.config.run import Device
from unbinder.errors import UnbinderError
from unbinder.execution import cuda
from unbinder.execution.backend import Backend, OnnxBackend
from unbinder.execution.workers import WorkerFailure, Workers, usable_cores
from unbinder.pipeline import stages
from unbinder.pipeline.ocr_trial import time_ocr
from unbinder.predict.pages.encoder import PageEncoder, stack_embeddings
from unbinder.predict.regions.model import NETWORK
from unbinder.predict.regions.tagger import ANY_TYPE, CONTENTS, Tagger
from unbinder.records.labels import RegionLabel
from unbinder.workspace import Workspace
from unbinder_models.placement import place
from unbinder_models.torch_backend import TorchBackend, why_no_torch_cuda
from unbinder_models.weights import pretrained_folder
from unbinder_serving import api
from unbinder_training.demo.pile import generate_pile
from unbinder_training.pages.recipe import FineTuning, PageRecipe

WINDOW = 512
TINY_LAYOUTLM = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}

Figures = dict[str, object]


@dataclass(frozen=True, slots=True)
class Size:
    documents: int
    labelled: int
    scanned_documents: int
    windows: int
    """In one batch."""
    repeats: int


FULL, TINY = Size(100, 24, 500, 128, 5), Size(6, 6, 1, 2, 1)


def seconds(step: Callable[[], object]) -> float:
    """Every step ends with its answers on the host, so none leaves the GPU still working."""
    began = time.perf_counter()
    step()
    return time.perf_counter() - began


def rate(count: int, step: Callable[[], object], repeats: int) -> float:
    """A second, at the median of several tries. The caller has made one already, to warm up."""
    return round(count / float(np.median([seconds(step) for _ in range(repeats)])), 1)


def label_pile(ws: Workspace, folder: Path, size: Size, workers: int) -> None:
    """Pages get their true types. Regions are labelled with the layout's own kinds, which is enough for timing."""
    pile = generate_pile(folder, size.documents, size.labelled, scanned=0)
    api.run(ws, [pile.pdf], device="cpu", workers=workers)
    api.import_labels(ws, pile.labels, who="benchmark")
    labelled = list(ws.page_ids())[: sum(document.pages for document in pile.documents[: size.labelled])]
    regions = ((page.id, region) for page in ws.parsed_pages(labelled) for region in page.layout.regions)
    ws.labels.add((RegionLabel(page, (region.box,), region.kind) for page, region in regions), "benchmark")


def tiny_layoutlm(ws: Workspace, folder: Path) -> LayoutLmRecipe:
    from tokenizers import Tokenizer
    from transformers import LayoutLMConfig, LayoutLMModel

    LayoutLMModel(LayoutLMConfig(**TINY_LAYOUTLM)).save_pretrained(folder)
    tokenizer = Tokenizer.from_file(str(pretrained_folder(ws.settings.pages.encoders.text) / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.save(str(folder / "tokenizer.json"))
    return LayoutLmRecipe(weights=str(folder), frozen_layers=1, epochs=1, min_steps_per_epoch=8, learning_rate=3e-3)


def time_trainers(ws: Workspace, device: Device, tuning: FineTuning, layoutlm: LayoutLmRecipe) -> Figures:
    """The default page model comes last, so that the rest of the benchmark uses it."""
    trainers: dict[str, Callable[[], object]] = {
        "pages_fine_tuned": lambda: api.train_pages(
            ws, PageRecipe(try_stronger=False, fine_tune=tuning), device=device
        ),
        "pages": lambda: api.train_pages(ws, PageRecipe(try_stronger=False), device=device),
        "layoutlm_crf": lambda: api.train_regions(
            ws, RegionSettings(model="layoutlm", layoutlm=layoutlm), device=device
        ),
    }
    return {name: round(seconds(train), 1) for name, train in trainers.items()}


def backends(device: Device) -> dict[str, Backend | str]:
    """Each back end, or why it cannot run here. On a CPU, torch leaves the 8-bit networks to ONNX Runtime."""
    if device == "cpu":
        return {"onnx": OnnxBackend(), "torch": TorchBackend("cpu", half=False)}
    return {
        "onnx": cuda.why_no_onnx_cuda() or OnnxBackend("cuda", half=True),
        "torch": why_no_torch_cuda() or TorchBackend(),
    }


def time_encoders(ws: Workspace, backend: Backend, size: Size) -> Figures:
    folder, pages = ws.models.versions("pages")[-1] / "encoders", list(ws.page_ids())
    given = [ws.results.get(stages.THUMBNAIL, page) for page in pages], [ws.pages.text(page) for page in pages]
    encoder = PageEncoder(folder, backend)
    found, wanted = (stack_embeddings(each.embed(*given)) for each in (encoder, PageEncoder(folder, OnnxBackend())))
    cosines = (found * wanted).sum(1) / np.linalg.norm(found, axis=1) / np.linalg.norm(wanted, axis=1)
    return {
        "pages_embedded_a_second": rate(len(pages), lambda: encoder.embed(*given), size.repeats),
        "least_cosine_with_cpu": round(float(cosines.min()), 4),
    }


def time_tagger(ws: Workspace, backend: Backend, size: Size) -> Figures:
    """Pages go through the whole tagger, a window at a time. The batch of full windows times its network alone."""
    bundle, pages = ws.models.versions("regions")[-1], list(ws.parsed_pages(list(ws.page_ids())))
    tagger = Tagger(bundle, backend)
    found, wanted = (
        [[(region.label, region.words) for region in tags.regions] for tags in each.tag(pages, ANY_TYPE)]
        for each in (tagger, Tagger(bundle, OnnxBackend()))
    )
    folder = bundle / json.loads((bundle / CONTENTS).read_bytes())[ANY_TYPE]
    hints, shape = json.loads((folder / f"{NETWORK}.json").read_bytes())["hints"], (size.windows, WINDOW)
    batch = {
        "ids": np.random.default_rng(0).integers(1000, 30_000, shape),
        "boxes": np.zeros((*shape, 4), np.int64),
        "hints": np.zeros((*shape, hints), np.float32),
        "mask": np.ones(shape, np.int64),
    }
    network = backend.load(folder, NETWORK)
    network(batch)
    return {
        "pages_tagged_a_second": rate(len(pages), lambda: tagger.tag(pages, ANY_TYPE), size.repeats),
        "share_tagged_as_on_cpu": round(sum(a == b for a, b in zip(found, wanted, strict=True)) / len(pages), 4),
        "windows_a_second": rate(size.windows, lambda: network(batch), size.repeats),
    }


def time_reading(device: Device) -> Figures:
    """One worker's time for a scan, as in the trial by which `auto` chooses."""
    with Workers(1, cuda.TRIAL_SECONDS) as apart:
        cost = apart.call(time_ocr, device)
    if isinstance(cost, WorkerFailure):
        return {"failed": cost.reason}
    return {"ms_in_shared_networks": round(1000 * cost.network), "ms_in_the_worker": round(1000 * cost.own)}


def time_run(trained: Workspace, folder: Path, device: Device, size: Size, workers: int) -> Figures:
    """Every stage, with the models just trained, over scans that they have not seen."""
    pile = generate_pile(folder, size.scanned_documents, labelled=0, scanned=1, seed=1)
    shutil.copytree(trained.models.root, folder / "workspace/models")
    with Workspace(folder / "workspace") as ws:
        spent = seconds(lambda: api.run(ws, [pile.pdf], device=device, workers=workers))
        ledger = ws.pages.ledger()
    return {"scans": ledger.pages, "failed": ledger.failed, "scans_a_second": round(ledger.pages / spent, 2)}


def measure(folder: Path, device: Device, tiny: bool, workers: int) -> Figures:
    size, placement = TINY if tiny else FULL, place(device, workers)
    with Workspace(folder / "trained") as ws:
        label_pile(ws, folder / "digital", size, workers)
        tuning = FineTuning(enabled=True, epochs=1, pages=4) if tiny else FineTuning(enabled=True)
        layoutlm = tiny_layoutlm(ws, folder / "layoutlm") if tiny else LayoutLmRecipe()
        for name in (ws.settings.pages.encoders.image, ws.settings.pages.encoders.text, layoutlm.weights):
            pretrained_folder(name)  # so that no download is timed
        return {
            "gpus": cuda.gpu_names() if device == "cuda" else [],
            "workers": workers,
            "placement": placement.reason,
            "training_seconds": time_trainers(ws, device, tuning, layoutlm),
            "backends": {
                name: each if isinstance(each, str) else time_encoders(ws, each, size) | time_tagger(ws, each, size)
                for name, each in backends(device).items()
            },
            "ocr": {each: time_reading(each) for each in dict.fromkeys(("cpu", placement.ocr_device))},
            "run": time_run(ws, folder / "scans", device, size, workers),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--tiny", action="store_true", help="a few pages and a toy LayoutLM, whose times mean nothing")
    parser.add_argument("--workers", type=int, default=usable_cores())
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps(measure(Path(scratch), options.device, options.tiny, options.workers), indent=2))
    except UnbinderError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
