import csv

from drawing import picture, typed

from unbinder.config.reading import ReadingSettings
from unbinder.logistic import shipped_models
from unbinder.reading.ocr.choice import choose_engines
from unbinder_training.ocr_models import page_examples, read_transcripts


def test_a_transcript_labels_the_words_inside_its_boxes_with_features_that_the_shipped_model_knows(tmp_path):
    picture(typed("Harbour dues were paid\nand this line is not transcribed")[0]).save(tmp_path / "page.png")
    with (tmp_path / "lines.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("file", "x0", "y0", "x1", "y1", "text"), ("page.png", 150, 210, 900, 265, "Harbour fees were paid")]
        )
    ((path, truth),) = read_transcripts([tmp_path / "lines.csv"]).items()
    examples = page_examples(path, truth, choose_engines(ReadingSettings(), "cpu"))["word"]
    assert [right for _, right in examples] == [True, False, True, True]
    assert all(
        features.keys() <= shipped_models("unbinder.reading.ocr")["word"].weights.keys() for features, _ in examples
    )
