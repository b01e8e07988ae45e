"""What each branch of the page model is worth.

    python benchmarks/page_branches.py texts CORPUS/page-texts     # TF-IDF, the text encoder, and both
    python benchmarks/page_branches.py pages WORKSPACE TRAIN.csv TEST.csv   # image only, text only, and fused

The workspace must have read the files that both sheets name, and hold some labels, which are not used.
Nothing is written to it.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from unbinder.config.pages import EncoderSettings
from unbinder.execution.backend import OnnxBackend
from unbinder.labelling.label_sheets import read_label_sheet
from unbinder.predict.pages.encoder import PageEncoder, token_arrays
from unbinder.predict.pages.model import Calibration
from unbinder.predict.pages.split import decide_pages
from unbinder.spreadsheets.sheet_rows import read_columns
from unbinder.workspace import Workspace
from unbinder_models.pages.stock import stock_encoders
from unbinder_serving.runtime import open_runtime
from unbinder_training.pages.fusion import fit_fusion
from unbinder_training.pages.learner import learn, score_sample
from unbinder_training.pages.recipe import Branches, PageRecipe
from unbinder_training.pages.training_set import gather_training_set
from unbinder_training.scores import compare

VIEWS = {"image only": Branches(image=1, text=0, terms=0), "text only": Branches(image=0), "fused": Branches()}


def texts(folder: Path) -> None:
    encoder = PageEncoder(stock_encoders(EncoderSettings()), OnnxBackend())
    train, test = (
        [r for _, r in read_columns(folder / f"{n}.csv", [("text", "page_type")])[1]] for n in ("train", "test")
    )
    pages, types = [row["text"] for row in train + test], np.array([row["page_type"] for row in train + test])
    tfidf = TfidfVectorizer(binary=True, min_df=2, max_features=8000).fit(pages[: len(train)]).transform(pages)
    encoded = sparse.csr_array(np.vstack([encoder.text(token_arrays(encoder.tokenizer, [text]))[0] for text in pages]))
    known = np.arange(len(pages)) < len(train)
    few = np.concatenate([np.flatnonzero(known & (types == kind))[:8] for kind in np.unique(types)])
    for name, x in {"TF-IDF": tfidf, "encoder": encoded, "both": sparse.hstack([tfidf, encoded * 0.7]).tocsr()}.items():
        model = LogisticRegression(C=25, max_iter=300, tol=1e-5)
        folds = cross_val_score(model, x[known], types[known], cv=3).mean()
        full, little = (model.fit(x[rows], types[rows]).score(x[~known], types[~known]) for rows in (known, few))
        print(f"{name:8} cross-validated {folds:.3f}  test {full:.3f}  test from 8 pages a type {little:.3f}")


def pages(root: Path, train: Path, test: Path) -> None:
    with Workspace(root) as ws, open_runtime(ws.settings) as runtime:
        given, truth = ({label.page: label for label in read_label_sheet(ws, s, "")} for s in (train, test))
        training = gather_training_set(ws, PageRecipe(), ws.settings.pages.encoders, runtime)
    sample = training.sample
    labels = [given.get(page) for page in sample.pages]
    for name, branches in VIEWS.items():
        recipe = PageRecipe(branches=branches)
        fusion = fit_fusion(training.embeddings, training.terms, training.image_width, recipe)
        with torch.no_grad():
            fused = fusion(training.embeddings, training.terms)
        learned = learn(sample, fusion, fused, labels, recipe)
        scores, found = score_sample(learned, sample, fused), {}
        for run in sample.runs:
            verdicts = decide_pages(sample.pages[run], scores[run], learned.types, labels[run], Calibration())
            found |= dict(zip(sample.pages[run], verdicts, strict=True))
        accuracy = np.mean([found[page].nearest_type == label.page_type for page, label in truth.items()])
        documents = compare(*(spans([said[page].starts_document for page in truth]) for said in (truth, found)))
        print(f"{name:10} type accuracy {accuracy:.3f}  document F1 {documents.f1:.3f}")


def spans(starts: list[bool]) -> list[tuple[int, int]]:
    return list(pairwise([*np.flatnonzero(starts).tolist(), len(starts)]))


if __name__ == "__main__":
    {"texts": texts, "pages": pages}[sys.argv[1]](*map(Path, sys.argv[2:]))
