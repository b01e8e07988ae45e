"""Fit the models that judge fields' labels, on generated pages: `python -m unbinder_training.field_labels`."""

from collections.abc import Iterator
from random import Random

from unbinder.extract.forms.colons import ColonClassifier
from unbinder.extract.wording import wording_features
from unbinder.logistic import shipped_models
from unbinder_training.generated.field_labels import generate_page, label, not_a_label, question
from unbinder_training.logistic import Example, describe_fit, fit_logistic, ship_models

PACKAGE = "unbinder.extract"
TRAINING_SEED, HELD_OUT_SEED = 0, 1
PAGES = 1000
QUESTION_SHARE = 0.03
PENALTY = 0.5


def phrase_examples(count: int, seed: int) -> Iterator[Example]:
    random = Random(seed)
    for _ in range(count):
        yield wording_features((question if random.random() < QUESTION_SHARE else label)(random)), True
        yield wording_features(not_a_label(random)), False


def colon_examples(model: str, pages: int, seed: int) -> Iterator[Example]:
    random = Random(seed)
    for lines in (generate_page(random) for _ in range(pages)):
        colons = ColonClassifier([line.phrase for line in lines])
        for line in lines:
            of_model = (colon for colon in colons.measure(line.phrase) if colon.model == model)
            yield from ((colon.features, colon.stop in line.label_stops) for colon in of_model)


def examples(model: str, size: int, seed: int) -> list[Example]:
    """One model's examples, from this many phrases of each kind or this many pages."""
    return list(phrase_examples(size, seed) if model == "phrase" else colon_examples(model, size, seed))


def main() -> None:
    models = {}
    # The features of a colon include what the first model says of the other labels on its page.
    for name in ("phrase", "first_colon", "later_colon"):
        models[name] = fit_logistic(examples(name, PAGES, TRAINING_SEED), PENALTY)
        target = ship_models(PACKAGE, models)
        shipped_models.cache_clear()
        print(f"{name}, held out: {describe_fit(models[name], examples(name, PAGES // 4, HELD_OUT_SEED))}")
    print(f"Wrote {target}")


if __name__ == "__main__":
    main()
