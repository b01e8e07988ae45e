"""Fitting the boundary model's prior, which ships with the library.

    python -m unbinder_training.pages.prior WORKSPACE...

It learns from generated files, and from the documents that are labelled whole in each workspace. Only the weights of
the signs are kept, so no word of those documents is.
"""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from unbinder.pipeline.parse import parse_file
from unbinder.predict.pages.boundaries import PRIOR_FILE, UNREADABLE, derived_signs, direct_signs
from unbinder.predict.pages.cues import find_cues
from unbinder.predict.pages.repetition import Lookalikes
from unbinder.predict.pages.signs import Signs
from unbinder.predict.pages.stamps import find_stamps
from unbinder.queries.stored import stored_cues
from unbinder.records.cues import PageCues
from unbinder.records.stamps import PageStamps
from unbinder.workspace import Workspace
from unbinder_training.logistic import fit_weights
from unbinder_training.pages.generated_files import generate_file

FORMS = ("form",)
MOSTLY_FORMS = (*FORMS * 10, "letter", "memo")
GENERATED: list[tuple[int, tuple[str, ...], float]] = [
    *((documents, (), 0) for documents in (1,) * 50 + (2, 3, 4) * 5 + (16,) * 30),
    *((documents, FORMS, 0) for documents in (5, 12, 24) * 5),
    *[(30, FORMS, 0.15)] * 8,
    *[(24, MOSTLY_FORMS, 0)] * 3,
]
"""Each generated file's number of documents, their kinds, and the share of them that have attachments."""
SHUFFLES = 8
ALONE_WEIGHT, FEW_WEIGHT = 0.5, 0.05
"""What a file of one document and a file of a few count for, beside all the shuffles together."""
UNSTAMPED_SHARE = 0.4
LOST_NUMBER_SHARES = (0, 0, 0.3, 1)
"""Of a file's printed page numbers. Each share is as likely as the others."""
PAGES_IN_A_SOURCE = 250
"""What each workspace counts for, however many pages it has."""
GENERATED_PAGES = 750
PENALTY = 0.15
PRINTED_PENALTY = PENALTY / 8
PRINTED = ("numbered", "follows the", "after the last", "within ", "document number", "page counter")
"""These signs read what a release says of itself. They may grow large, since nothing should outweigh them lightly."""
UNREADABLE_ODDS = -4.0
"""A blank or failed page shows nothing to learn from, and joins the document before it."""
AGAINST = (
    *("same ", "shares ", "starts ", "says it", "short file", "numbered past", "bare figure", "follows ", "within "),
    *("next page counts from earlier", "after: encloses", "after: to be", "after: body", "after: ends", "sparse"),
    *("after a letter", "signed but", "may be", "sentence ", "table ", "shorter ", "head echoes", "lacks "),
    *("document number stays", "page counter follows", "one-off"),
)
"""How the names begin of the signs that can only count against a start. The others can only count for one.

With so few documents to learn from, that keeps a sign from being turned round by chance.
"""

Pages = Sequence[PageCues]


@dataclass(frozen=True, slots=True)
class Example:
    """One file."""

    signs: Signs
    lookalikes: Lookalikes
    starts: NDArray[np.bool_]
    weight: float = 1.0


def file_example(pages: Pages, starts: Sequence[bool], weight: float = 1.0) -> Example:
    stamps = find_stamps(page.margin_numbers for page in pages)
    signs, lookalikes = direct_signs(pages, [stamps.get(at, PageStamps()) for at in range(len(pages))], pages[0])
    return Example(signs, lookalikes, np.array(starts), weight)


def generated_files() -> Iterator[tuple[Pages, list[bool]]]:
    """The pages of each generated file, and whether each starts a document."""
    with tempfile.TemporaryDirectory() as folder:
        for seed, (documents, kinds, attachments) in enumerate(GENERATED):
            pdf, starts = generate_file(seed, documents, kinds, attachments)
            pdf.save(path := Path(folder, f"{seed}.pdf"))
            pages = [find_cues(page.reading, page.layout) for page in parse_file(path)]
            yield pages, starts
            if kinds == FORMS and not attachments:
                yield list(map(_words_alone, pages)), starts


def _words_alone(page: PageCues) -> PageCues:
    """The page's words without its other cues, as of a form whose start shows only by its repeating."""
    return PageCues(page.text, words=page.words, bottom=1, readable=True)


def whole_documents(ws: Workspace) -> list[Pages]:
    """The readable pages of each document whose pages are all labelled."""
    labels = ws.labels.pages()
    whole = (each.pages for each in ws.documents() if all(page in labels for page in each.pages))
    return [pages for each in whole if (pages := [cues for cues in stored_cues(ws, each) if cues.readable])]


def rearranged(documents: Sequence[Pages], random: Random) -> Iterator[Example]:
    """The documents as other releases might have filed them: shuffled, a few to a file, and each by itself."""

    def filed(chosen: Sequence[Pages], weight: float) -> Example:
        pages = [page for document in chosen for page in document]
        # The other signs must learn to stand in where there are no stamps, or no page numbers.
        if random.random() < UNSTAMPED_SHARE:
            pages = list(map(_unstamped, pages))
        pages = with_lost_numbers(pages, random)
        return file_example(pages, [not at for document in chosen for at in range(len(document))], weight)

    for _ in range(SHUFFLES):
        yield filed(random.sample(documents, len(documents)), 1 / SHUFFLES)
    for document in documents:
        yield filed([document], ALONE_WEIGHT)
        yield filed(random.sample(documents, min(len(documents), random.randint(2, 4))), FEW_WEIGHT)


def with_lost_numbers(pages: Pages, random: Random) -> list[PageCues]:
    """The pages of one file, of which none, some or all have had their printed number lost by OCR."""
    lost = random.choice(LOST_NUMBER_SHARES)
    return [replace(page, number=0, total=0) if random.random() < lost else page for page in pages]


def _unstamped(page: PageCues) -> PageCues:
    texts = [page.text, page.head, page.foot]
    for number in page.margin_numbers:
        texts = [text.replace(number.stamp.text, "") for text in texts]
    return replace(page, text=texts[0], head=texts[1], foot=texts[2], margin_numbers=())


def weighted_as(pages: float, examples: Sequence[Example]) -> list[Example]:
    """The examples, with their weights scaled so that together they count for this many pages."""
    total = sum(each.weight * (len(each.starts) - 1) for each in examples)
    return [replace(each, weight=each.weight * pages / total) for each in examples]


def fit_prior(examples: Sequence[Example]) -> dict[str, float]:
    """The weight of each sign. They are fitted twice, since the derived signs need weights for the direct ones."""
    weights = _fit(examples)
    derived = [
        replace(each, signs=each.signs | derived_signs(each.signs, each.lookalikes, weights)) for each in examples
    ]
    return _fit(derived) | {UNREADABLE: UNREADABLE_ODDS}


def _fit(examples: Sequence[Example]) -> dict[str, float]:
    names = list(examples[0].signs)
    x = np.vstack([_columns(each.signs, names)[1:] for each in examples])
    y = np.concatenate([each.starts[1:] for each in examples])
    counts = np.concatenate([np.full(len(each.starts) - 1, each.weight) for each in examples])
    penalties = np.array([PRINTED_PENALTY if name.startswith(PRINTED) else PENALTY for name in names])
    directions = [0 if name == "always" else -1 if name.startswith(AGAINST) else 1 for name in names]
    fitted = fit_weights(x, y, counts, penalties, directions)
    return {name: round(float(weight), 3) for name, weight in zip(names, fitted, strict=True)}


def _columns(signs: Signs, names: Sequence[str]) -> NDArray[np.float64]:
    return np.column_stack([signs[name] for name in names])


def main(workspaces: Sequence[str]) -> None:
    examples = weighted_as(GENERATED_PAGES, [file_example(*file) for file in generated_files()])
    for folder in workspaces:
        with Workspace(folder) as ws:
            examples += weighted_as(PAGES_IN_A_SOURCE, list(rearranged(whole_documents(ws), Random(0))))
    PRIOR_FILE.write_text(json.dumps(fit_prior(examples), indent=2) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
