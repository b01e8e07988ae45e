"""How likely a word is to be right, from the networks' odds, the vocabulary and whether two engines agree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.logistic import Features, shipped_models
from unbinder.reading.ocr.engine import OcrWord, TextLine, has_digit
from unbinder.reading.ocr.lstm_words import ENGINE
from unbinder.reading.ocr.traineddata import WordList
from unbinder.reading.ocr.vocabulary import Vocabulary, core

MODEL = "word"
VOUCHED = frozenset({"small_2", "small_3", "capital_2", "capital_3"})
SUREST = 0.999
"""A confidence of 1 is kept for a file's own text."""


@dataclass(frozen=True, slots=True)
class Calibration:
    """The judge of one page's words."""

    vocabulary: Vocabulary
    legibility: float
    """The mean odds of the page's words."""

    @classmethod
    def of(cls, lines: Sequence[TextLine], word_list: WordList | None) -> "Calibration":
        return cls(Vocabulary(word_list, lines), mean_odds([word for line in lines for word in line]))

    def without_vocabulary(self) -> "Calibration":
        return Calibration(Vocabulary(), self.legibility)

    def probabilities(self, words: TextLine, line: TextLine) -> list[float]:
        """For `words` of, or in place of part of, a `line`. Tesseract's library keeps its own confidence."""
        model, around = shipped_models(__package__)[MODEL], mean_odds(line)
        return [
            min(SUREST, model.probability(self.features(word, around)) if word.steps else word.confidence)
            for word in words
        ]

    def features(self, word: OcrWord, line_odds: float) -> Features:
        network = "tesseract" if word.engine == ENGINE else "rapid"
        source = "respelt" if word.respelt else network
        spelling = self._spelling_features(word)
        # On a clean page, a word that no list vouches for is more often rare than misread.
        vouched = "vouched" if spelling.keys() & VOUCHED else "unvouched"
        features = {
            source: 1.0,
            f"{source}_{vouched}_odds": _logit(word.odds),
            "line_odds": _logit(line_odds),
            f"{network}_{vouched}_page_odds": _logit(self.legibility),
            "length": math.log(len(word.text)),
            "handwritten": float(word.handwritten),
            **spelling,
        }
        if word.other_odds:
            verdict = "agreed" if word.other_odds > 0 else "disputed"
            features |= {f"{network}_{verdict}": 1.0, f"{verdict}_odds": _logit(abs(word.other_odds))}
        return features

    def _spelling_features(self, word: OcrWord) -> dict[str, float]:
        text = core(word.text)
        repeated = float(self.vocabulary.repeats(word) > 0)
        if has_digit(text):
            # S for $ and 0 for O are mistakes that an engine repeats.
            return {"letters_and_digits": 1.0} if any(map(str.isalpha, text)) else {"figure": 1.0, "repeated": repeated}
        if len(text) < 2 or not text.isalpha():
            return {"short" if len(text) < 2 else "compound": 1.0, "repeated": repeated}
        case = "small" if text.islower() else "capital" if text.istitle() or text.isupper() else "mixed"
        commonness = self.vocabulary.commonness(text)
        if commonness is None or case == "mixed":
            return {case: 1.0, "repeated": repeated}
        return {f"{case}_{commonness}": 1.0, "repeated" if commonness else f"{case}_unlisted_repeated": repeated}


def mean_odds(words: Sequence[OcrWord]) -> float:
    return sum(word.odds for word in words) / len(words) if words else 0.5


def _logit(odds: float) -> float:
    odds = min(SUREST, max(0.05, odds))
    return math.log(odds / (1 - odds))
