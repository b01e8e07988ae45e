"""The feature CRF: layout, fuzzy text and the user's regexes, each seen on the neighbouring lines too."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.predict.regions.chain import Scores
from unbinder.predict.regions.exemplars import Exemplars
from unbinder.predict.regions.features import layout_features
from unbinder.predict.regions.patterns import Patterns
from unbinder.predict.regions.units import CutPage

Features = dict[str, float]

GRAM = 4
WORDS_WEIGHT = 2.0
GRAMS_WEIGHT = 3.0
LAYOUT_WEIGHT = 0.5
NEIGHBOUR_WEIGHT = 0.3
NEARBY_LINES = 6
SAME_ROW_WEIGHT = 0.6
LINES_IN_A_ROW = 30
"""A title set sideways in the margin stands beside up to this many lines."""
FADE_IN_TEXT_HEIGHTS = 3.0
FAINTEST = 0.03
EXEMPLAR_WEIGHT = 20.0
"""What a perfect match adds to a tag's score. Changing section costs about a fifth of this."""
CHANCE_MATCH = 0.5
"""How far the best tag's match may stand above the average on a line that has nothing to do with it."""


@dataclass(frozen=True, slots=True)
class FeatureScorer:
    """Scores units with a weight for each named feature."""

    patterns: Patterns
    vocabulary: Mapping[str, int]
    weights: Scores
    """(features, tags)"""
    exemplars: Exemplars | None = None

    def emissions(self, pages: Sequence[CutPage]) -> Scores:
        rows = []
        for features in crf_features(pages, self.patterns):
            known = [name for name in features if name in self.vocabulary]
            values = np.array([features[name] for name in known])
            rows.append(values @ self.weights[[self.vocabulary[name] for name in known]])
        emissions = np.array(rows)
        if self.exemplars:
            matches = EXEMPLAR_WEIGHT * np.vstack([_matches(page, self.exemplars) for page in pages])
            known = matches.shape[1]
            emissions[:, :known] += matches
            # The tag for unfamiliar sections has no lines. As in the weights, it stands above the others' average.
            emissions[:, known:] += matches.mean(axis=1, keepdims=True) + CHANCE_MATCH
        return emissions


def _matches(page: CutPage, exemplars: Exemplars) -> Scores:
    """Each line's likeness to each tag, or that of a line nearby if it is still greater after fading."""
    direct = [exemplars.likeness(bare_letters(span.text)) for span in page.spans]
    matches = np.array(direct)
    for span, best in enumerate(matches):
        for other, weight in _lines_around(page, span):
            np.maximum(best, weight * direct[other], out=best)
    return matches


def crf_features(pages: Sequence[CutPage], patterns: Patterns) -> list[Features]:
    """The features of each unit of consecutive pages of one document."""
    layouts = iter(layout_features(pages, patterns))
    # Where words are tagged, their own letters count, and a line is known by its whole words.
    lines = [fuzzy_text(span.text, grams=page.level != "words") for page in pages for span in page.spans]
    features, first = [], 0
    for page in pages:
        on_page = lines[first : first + len(page.spans)]
        for unit, span in enumerate(page.span_of):
            line = first + span
            of_unit = {name: 1.0 if name.startswith("regex:") else LAYOUT_WEIGHT for name in next(layouts)}
            of_unit |= {"bias": 1.0} | lines[line]
            if page.level == "words":
                of_unit |= _word_features(page, unit)
            else:
                for other, weight in _lines_around(page, span):
                    for name, value in on_page[other].items():
                        of_unit[name] = max(weight * value, of_unit.get(name, 0.0))
            for side, other in (("previous", line - 1), ("next", line + 1)):
                if 0 <= other < len(lines):
                    of_unit |= {f"{name}@{side}": NEIGHBOUR_WEIGHT * value for name, value in lines[other].items()}
            features.append(of_unit)
        first += len(page.spans)
    return features


def fuzzy_text(text: str, grams: bool = True) -> Features:
    """Features of the words, and of runs of letters that outlive a misreading. Long lines say no more than short."""
    tokens = _tokens(text)
    words = [token for token in tokens if len(token) > 1]
    letters = "".join(tokens) if grams else ""
    runs = dict.fromkeys(letters[start : start + GRAM] for start in range(len(letters) - GRAM + 1))
    return {
        **{f"text:word={word}": WORDS_WEIGHT / math.sqrt(len(words) + 2) for word in words},
        **{f"text:letters={run}": GRAMS_WEIGHT / math.sqrt(len(runs) + 2 * GRAM) for run in runs},
    }


def bare_letters(text: str) -> str:
    """The text's letters in lower case, with a 0 for each number."""
    return "".join(_tokens(text))


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|0", re.sub(r"\d+", "0", text.casefold()))


def _lines_around(page: CutPage, span: int) -> Iterator[tuple[int, float]]:
    """The lines nearby, and how far the text of each counts as this line's own: an illegible line takes after them."""
    box = page.spans[span].box
    for other in range(max(0, span - LINES_IN_A_ROW), min(len(page.spans), span + LINES_IN_A_ROW + 1)):
        shared = box.y_overlap(page.spans[other].box)
        if shared > min(box.height, page.spans[other].box.height) / 2:
            weight = SAME_ROW_WEIGHT
        else:
            fade = math.exp(min(0.0, shared) / page.text_height / FADE_IN_TEXT_HEIGHTS)
            weight = NEIGHBOUR_WEIGHT * fade * (abs(other - span) <= NEARBY_LINES)
        if weight > FAINTEST:
            yield other, weight


def _word_features(page: CutPage, unit: int) -> Features:
    features = {f"{name}@word": value for name, value in fuzzy_text(page.units[unit].text).items()}
    for side, other in (("before", unit - 1), ("after", unit + 1)):
        if 0 <= other < len(page.units) and page.span_of[other] == page.span_of[unit]:
            features[f"text:word={bare_letters(page.units[other].text)}@{side}"] = 1.0
    return features
