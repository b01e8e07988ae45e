import numpy as np
import pytest
from PIL import Image

from unbinder.reading.redactions.classifier import OTHER, classify
from unbinder_training.redactions.__main__ import main
from unbinder_training.redactions.examples import UNCLEAR, page_examples
from unbinder_training.redactions.pages import generate_note

UNSEEN = 10**6
"""A seed beyond those that any weights are trained on."""


@pytest.fixture(scope="module")
def unseen_pages():
    return list(filter(None, map(page_examples, range(UNSEEN, UNSEEN + 12))))


def f1_on(pages, weights=None):
    classes = np.concatenate([page.classes for page in pages])
    features = np.vstack([page.features.with_text_kinds(page.text_kinds) for page in pages])[classes != UNCLEAR]
    withheld = classes[classes != UNCLEAR] != OTHER
    found = classify(features, weights)[:, OTHER] < 0.5
    return 2 * np.sum(found & withheld) / (found.sum() + withheld.sum())


def test_the_shipped_weights_suit_the_features(unseen_pages):
    assert f1_on(unseen_pages) > 0.85


def test_the_whole_script_writes_adjusted_weights_that_find_redactions(tmp_path, unseen_pages):
    (tmp_path / "redactions/pages").mkdir(parents=True)
    note = generate_note(UNSEEN)
    Image.fromarray(note.pixels).save(tmp_path / "redactions/pages/note.png")
    rows = [",".join(["note.png", *map(str, each.box)]) for each in note.withheld]
    (tmp_path / "redactions/boxes.csv").write_text("\n".join(["file,x0,y0,x1,y1", *rows]))
    main(["--corpus", str(tmp_path), "--pages", "30", "--epochs", "30", "--to", str(tmp_path / "weights.npz")])
    with np.load(tmp_path / "weights.npz") as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored}
    assert weights["adjustment"].any()
    assert f1_on(unseen_pages, weights) > 0.6


def test_a_folder_that_is_no_corpus_is_refused_before_any_training(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["--corpus", str(tmp_path)])
    assert "has no redactions/boxes.csv" in capsys.readouterr().err
