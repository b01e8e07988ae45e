"""How likely a word is to be right, from the networks' scores, the vocabulary and whether two engines agree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.logistic import Features, shipped_models
from unbinder.reading.ocr.engine import OcrWord, TextLine, has_digit
from unbinder.reading.ocr.lstm_words import ENGINE
from unbinder.reading.ocr.traineddata import WordList
from unbinder.reading.ocr.vocabulary import Vocabulary, unpunctuated

MODEL = "word"
LISTED = frozenset({"small_2", "small_3", "capital_2", "capital_3"})
"""The features of a word that the word list holds in two cases or more."""
MAX_CONFIDENCE = 0.999
"""Only digital text has a confidence of 1."""
MIN_SCORE = 0.05


@dataclass(frozen=True, slots=True)
class Calibration:
    """Gives the probability that a word of one page is right."""

    vocabulary: Vocabulary
    legibility: float
    """The mean score of the page's words."""

    @classmethod
    def of(cls, lines: Sequence[TextLine], word_list: WordList | None) -> "Calibration":
        return cls(Vocabulary(word_list, lines), mean_score([word for line in lines for word in line]))

    def without_vocabulary(self) -> "Calibration":
        return Calibration(Vocabulary(), self.legibility)

    def probabilities(self, words: TextLine, line: TextLine) -> list[float]:
        """The probability that each of `words`, which are part of `line` or stand in for part of it, is right.

        Words from Tesseract's library keep the confidence that it gave them.
        """
        model = shipped_models(__package__)[MODEL]
        line_score = mean_score(line)
        return [
            min(MAX_CONFIDENCE, model.probability(self.features(word, line_score)) if word.steps else word.confidence)
            for word in words
        ]

    def features(self, word: OcrWord, line_score: float) -> Features:
        network = "tesseract" if word.engine == ENGINE else "rapid"
        source = "respelt" if word.respelt else network
        spelling = self._spelling_features(word)
        # On a clean page, a word that no list holds is more often rare than misread.
        listed = "listed" if spelling.keys() & LISTED else "unlisted"
        features = {
            source: 1.0,
            f"{source}_{listed}_score": _logit(word.score),
            "line_score": _logit(line_score),
            f"{network}_{listed}_page_score": _logit(self.legibility),
            "length": math.log(len(word.text)),
            "handwritten": float(word.handwritten),
            **spelling,
        }
        if word.other_score:
            verdict = "agreed" if word.other_score > 0 else "disputed"
            features |= {f"{network}_{verdict}": 1.0, f"{verdict}_score": _logit(abs(word.other_score))}
        return features

    def _spelling_features(self, word: OcrWord) -> dict[str, float]:
        text = unpunctuated(word.text)
        repeated = float(self.vocabulary.repeats(word) > 0)
        if has_digit(text):
            # S for $ and 0 for O are mistakes that an engine repeats.
            return {"letters_and_digits": 1.0} if any(map(str.isalpha, text)) else {"number": 1.0, "repeated": repeated}
        if len(text) < 2 or not text.isalpha():
            return {"short" if len(text) < 2 else "compound": 1.0, "repeated": repeated}
        case = "small" if text.islower() else "capital" if text.istitle() or text.isupper() else "mixed"
        commonness = self.vocabulary.commonness(text)
        if commonness is None or case == "mixed":
            return {case: 1.0, "repeated": repeated}
        return {f"{case}_{commonness}": 1.0, "repeated" if commonness else f"{case}_unlisted_repeated": repeated}


def mean_score(words: Sequence[OcrWord]) -> float:
    return sum(word.score for word in words) / len(words) if words else 0.5


def _logit(score: float) -> float:
    score = min(MAX_CONFIDENCE, max(MIN_SCORE, score))
    return math.log(score / (1 - score))
