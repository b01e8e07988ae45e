"""Replay labelling on the piles, and plot type accuracy against the labels spent.

Labels come from train.pdf, a page at a time, and accuracy is measured on test.pdf. A start is one random page, which
both strategies are given and which counts as a label.

    python benchmarks/labelling.py CORPUS -w WS --plot docs/labelling.svg
"""

import argparse
import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from lxml import etree
from lxml.builder import ElementMaker

from unbinder.discovery.fitting import fit_clusters
from unbinder.labelling.sampling.drawing import choose
from unbinder.labelling.sampling.pool import Pool
from unbinder.predict.clusters import NOISE, ClusterInfo
from unbinder.predict.pages.encoder import encoder_info
from unbinder.predict.pages.model import Calibration
from unbinder.predict.pages.split import decide_pages
from unbinder.predict.pages.terms import choose_terms, term_matrix
from unbinder.records.documents import UNKNOWN, PageId, PageVerdict
from unbinder.records.labels import PageLabel
from unbinder.shuffling import shuffled
from unbinder.workspace import Workspace
from unbinder.workspace.file_names import FileNames
from unbinder_serving import api
from unbinder_serving.runtime import open_runtime
from unbinder_training.pages.fusion import fit_fusion
from unbinder_training.pages.learner import learn, score_sample
from unbinder_training.pages.page_sample import sample_pages
from unbinder_training.pages.recipe import PageRecipe
from unbinder_training.pages.training_set import embed_sample

TARGET = 0.97
STEPS = (*range(1, 13), *range(14, 25, 2), 28, 32, 36, 40, 45, 50, 60, 70, 80, 100)
MEASURES = {"nearest_type": "Nearest type", "page_type": "Page type (unknown counts as wrong)"}
COLOURS = {"mix": "#0b5cad", "random": "#b4530a"}


class Replay:
    def __init__(self, ws: Workspace, offered: Mapping[PageId, PageLabel], scored: Mapping[PageId, PageLabel]) -> None:
        self.offered, self.scored, self.recipe = offered, scored, PageRecipe()
        self.sample = sample_pages(ws, {**offered, **scored}, 0)
        with open_runtime(ws.settings, workers=1) as runtime:
            encoders = runtime.stock_encoders(ws.settings.pages.encoders)
            embeddings, info = embed_sample(ws, self.sample, encoders, runtime), encoder_info(encoders)
        terms = torch.from_numpy(term_matrix(self.sample.cues, choose_terms(self.sample.cues)))
        readable = torch.tensor([cues.readable for cues in self.sample.cues])
        self.fusion = fit_fusion(embeddings[readable], terms[readable], info.image_width, self.recipe)
        self.fused = self.fusion(embeddings, terms)
        self.row = {page: at for at, page in enumerate(self.sample.pages)}
        self.embeddings = embeddings.numpy()
        self.candidates = [page for page in offered if readable[self.row[page]]]
        vectors = self.embedded(self.candidates)
        clusters = fit_clusters(ClusterInfo(info.identity, info.image_width), vectors, [{}] * len(vectors))
        self.clusters = np.array([each.cluster if each.inside else NOISE for each in clusters.nearest(vectors)])

    def embedded(self, pages: Sequence[PageId]) -> np.ndarray:
        return self.embeddings[[self.row[page] for page in pages]]

    def verdicts(self, labelled: Sequence[PageId]) -> dict[PageId, PageVerdict]:
        given = {page: self.offered[page] for page in labelled}
        sample, labels = self.sample, [given.get(page) for page in self.sample.pages]
        learned = learn(sample, self.fusion, self.fused, labels, self.recipe)
        scores = score_sample(learned, sample, self.fused)
        runs = (
            decide_pages(sample.pages[run], scores[run], learned.types, labels[run], Calibration())
            for run in sample.runs
        )
        return dict(zip(sample.pages, (verdict for run in runs for verdict in run), strict=True))

    def pool(self, labelled: Sequence[PageId], verdicts: Mapping[PageId, PageVerdict]) -> Pool:
        return Pool(
            fileids=[page.fileid for page in self.candidates],
            numbers=np.array([page.number for page in self.candidates]),
            types=[verdicts[page].page_type if verdicts else UNKNOWN for page in self.candidates],
            confidence=np.array([verdicts[page].confidence if verdicts else 0 for page in self.candidates]),
            clusters=self.clusters,
            done=labelled,
            typical=[],
            scores=lambda pages: [verdicts[page].scores for page in pages],
            embeddings=self.embedded,
        )

    def curve(self, strategy: str, start: int, steps: Sequence[int]) -> np.ndarray:
        """A row for each step and a column for each measure."""
        blank = self.pool([], {})
        at_random = blank.pages(shuffled(blank.keys, str(start)))
        labelled, verdicts, rows = list(at_random[:1]), {}, []
        for spent in steps:
            if strategy == "random":
                labelled = list(at_random[:spent])
            elif spent > len(labelled):
                pool = self.pool(labelled, verdicts)
                labelled += pool.pages(
                    choose(pool, "mix", spent - len(labelled), str(start), np.arange(len(at_random)))
                )
            verdicts = self.verdicts(labelled)
            rows.append(
                [
                    np.mean([getattr(verdicts[page], measure) == true.page_type for page, true in self.scored.items()])
                    for measure in MEASURES
                ]
            )
        return np.array(rows)


def read_truth(ws: Workspace, sheet: Path) -> dict[PageId, PageLabel]:
    names = FileNames(ws.files)
    with sheet.open(newline="") as file:
        rows = [(PageId(names.fileid(row["file"]), int(row["page"])), row) for row in csv.DictReader(file)]
    return {page: PageLabel(page, row["page_type"], row["starts_document"] == "1") for page, row in rows}


def labels_needed(accuracies: np.ndarray, steps: Sequence[int]) -> str:
    return next(
        (str(spent) for spent, value in zip(steps, accuracies, strict=True) if value >= TARGET), f">{steps[-1]}"
    )


def plot(curves: Mapping[str, np.ndarray], steps: Sequence[int], path: Path) -> None:
    """For each measure, the mean over the starts as a line and their range as a band."""
    svg = ElementMaker(namespace="http://www.w3.org/2000/svg", nsmap={None: "http://www.w3.org/2000/svg"})
    width, height, top, floor = 340, 220, 40, 0.5

    def x(spent: float) -> str:
        return f"{width * spent / steps[-1]:.1f}"

    def y(accuracy: float) -> str:
        return f"{height * (1 - max(accuracy, floor)) / (1 - floor):.1f}"

    def points(values: np.ndarray) -> list[str]:
        return [f"{x(spent)},{y(value)}" for spent, value in zip(steps, values, strict=True)]

    panels = []
    for column, title in enumerate(MEASURES.values()):
        panel = svg.g(
            svg.text(title, {"font-weight": "bold"}, y="-16"), transform=f"translate({50 + 400 * column},{top})"
        )
        for level in (0.5, 0.6, 0.7, 0.8, 0.9, TARGET):
            dashed = {"stroke": "#333", "stroke-dasharray": "4 3"} if level == TARGET else {"stroke": "#ddd"}
            panel.append(svg.line(dashed, x2=str(width), y1=y(level), y2=y(level)))
            panel.append(svg.text(f"{level:.2f}", {"text-anchor": "end"}, x="-6", y=y(level), dy="4"))
        for spent in range(0, steps[-1] + 1, 10):
            panel.append(svg.text(str(spent), {"text-anchor": "middle"}, x=x(spent), y=str(height + 16)))
        panel.append(svg.text("Pages labelled", {"text-anchor": "middle"}, x=str(width / 2), y=str(height + 36)))
        for place, (strategy, runs) in enumerate(curves.items()):
            values, colour = runs[:, :, column], COLOURS[strategy]
            band = " ".join(points(values.max(0)) + points(values.min(0))[::-1])
            line = " ".join(points(values.mean(0)))
            panel.append(svg.polygon(points=band, fill=colour, opacity="0.15"))
            panel.append(svg.polyline({"stroke-width": "2"}, points=line, fill="none", stroke=colour))
            panel.append(svg.text(strategy, fill=colour, x=str(width - 60), y=str(height - 28 + 16 * place)))
        panels.append(panel)
    background = svg.rect(width="100%", height="100%", fill="white")
    style = {"font-family": "sans-serif", "font-size": "12", "viewBox": "0 0 810 310"}
    picture = svg.svg(style, svg.title("Type accuracy against pages labelled"), background, *panels)
    path.write_bytes(etree.tostring(picture, pretty_print=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-w", "--workspace", type=Path, required=True, help="the piles are read into it if it is new")
    parser.add_argument("--starts", type=int, default=8)
    parser.add_argument("--most", type=int, default=60, help="labels to spend")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    torch.set_num_threads(1)
    piles, steps = args.corpus / "piles", [spent for spent in STEPS if spent <= args.most]
    with Workspace(args.workspace) as ws:
        if not ws.pages.ledger().pages:
            api.run(ws, [piles / "train.pdf", piles / "test.pdf"])
        replay = Replay(ws, read_truth(ws, piles / "train.csv"), read_truth(ws, piles / "test.csv"))
    curves = {name: np.array([replay.curve(name, start, steps) for start in range(args.starts)]) for name in COLOURS}
    for column, title in enumerate(MEASURES.values()):
        print(f"{title}: labels until {TARGET}")
        for strategy, runs in curves.items():
            mean = runs[:, :, column].mean(0)
            each = " ".join(labels_needed(run[:, column], steps) for run in runs)
            print(f"  {strategy}: {labels_needed(mean, steps)} for the mean accuracy; by start: {each}")
            print("    " + " ".join(f"{spent}:{value:.3f}" for spent, value in zip(steps, mean, strict=True)))
    if args.plot:
        plot(curves, steps, args.plot)


if __name__ == "__main__":
    main()
