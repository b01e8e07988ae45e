"""What is known of a page's words: the language's word list, and the words that the page itself repeats.

Only a word in small letters is ever respelt, and only to a spelling that the network also saw in its ink.
A word with a capital may be a name, and stays as it was read.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from statistics import median

from unbinder.reading.ocr.engine import SHORT_WORD, OcrWord, TextLine, box_of
from unbinder.reading.ocr.traineddata import WordList

PUNCTUATION = "()[]\"'“”‘’.,:;?!"
SURE_SCORE = 0.9
"""The score from which a word counts towards the page's vocabulary."""
LISTED_SHARE, BENEFIT_OF_DOUBT = 0.6, 3
"""A page is in the list's language if this share of its sure words are listed, counting this many more as listed."""
PRIORS = (0.001, 0.02, 0.2, 1.0)
"""How likely a spelling is beforehand, by its `commonness`."""
REPEAT_PRIOR, MOST_REPEATS = 4, 5
"""Each sure sighting of a listed word on the page makes it likelier by this much of its prior."""
NARROW_GAP, LEAST_GAPS = 0.75, 3
"""Against the usual gap in a line that has so many."""
_SMALL_LETTERS = re.compile(r"[a-z]{2,}|(?=.*[a-z]{2})(?=.{4})[a-z]*\d[a-z]+|[a-z]{3,}\d[a-z]*\d?[a-z]+")
"""A word in small letters, in which a letter or two may have been taken for digits."""
_AFTER_COMMA = re.compile(r"(?<=[a-z]{2}[,;])(?=[A-Za-z]{2})")


def unpunctuated(text: str) -> str:
    """The word without the punctuation around it."""
    return text.strip(PUNCTUATION)


class Vocabulary:
    """The word list, and the words that were surely read in one page's `lines`."""

    def __init__(self, word_list: WordList | None = None, lines: Iterable[TextLine] = ()) -> None:
        self._seen = Counter(unpunctuated(word.text) for line in lines for word in line if word.score >= SURE_SCORE)
        plain = [word for word in self._seen if len(word) > SHORT_WORD and word.isalpha() and word.islower()]
        listed = sum(word in word_list for word in plain) if word_list else 0
        self.foreign = bool(word_list) and listed + BENEFIT_OF_DOUBT < LISTED_SHARE * (len(plain) + BENEFIT_OF_DOUBT)
        """Whether the page is in another language than the list, which is then not used."""
        self._list = None if self.foreign else word_list

    def commonness(self, word: str) -> int | None:
        """In how many of its three cases the list has the word, or None with no list. It has a common word in all."""
        if not self._list:
            return None
        return (word.lower() in self._list) + (word.capitalize() in self._list) + (word.upper() in self._list)

    def repeats(self, word: OcrWord) -> int:
        """How often it was surely read elsewhere on the page."""
        return max(0, self._seen[unpunctuated(word.text)] - (word.score >= SURE_SCORE and not word.respelt))

    def respelt(self, word: OcrWord) -> OcrWord:
        """The word in the spelling that the network's scores and the vocabulary together make likeliest."""
        as_read = unpunctuated(word.text)
        if not (self._list and word.steps and _SMALL_LETTERS.fullmatch(as_read)):
            return word
        if word.score >= SURE_SCORE and self.commonness(as_read) == len(PRIORS) - 1:
            return word
        # The search tries the same beginnings at step after step.
        found = word.steps.spellings(cache(partial(_may_begin, word.text, self._list)))
        scores = {
            text: chance * self._prior(unpunctuated(text), word)
            for text, chance in found.items()
            if text == word.text or (len(unpunctuated(text)) > 1 and unpunctuated(text) in self._list)
        }
        best = max(scores, key=scores.__getitem__, default=word.text)
        if unpunctuated(best) == as_read:
            return word
        agreeing = sum(score for text, score in scores.items() if unpunctuated(text) == unpunctuated(best))
        return replace(word, text=best, score=agreeing / sum(scores.values()), respelt=True)

    def respaced(self, line: TextLine) -> TextLine:
        """The line with a word joined up that a narrow gap had parted, and words parted that a comma had joined."""
        gaps = [right.box.x0 - left.box.x1 for left, right in pairwise(line)]
        joined = line[:1]
        for word, gap in zip(line[1:], gaps, strict=True):
            if (
                len(gaps) >= LEAST_GAPS
                and not word.turn
                and gap < NARROW_GAP * median(gaps)
                and self._joins(joined[-1], word)
            ):
                left = joined.pop()
                weaker = min(left, word, key=lambda each: each.score)
                word = replace(weaker, text=left.text + word.text, box=box_of([left, word]), steps=left.steps)
            joined.append(word)
        return [part for word in joined for part in _parted_at_commas(word)]

    def _joins(self, left: OcrWord, right: OcrWord) -> bool:
        """Whether two pieces make a commoner word than the rarer of them is."""
        whole = unpunctuated(left.text + right.text)
        if not (whole.isalpha() and len(whole) > SHORT_WORD and right.text.islower() and left.text[-1].islower()):
            return False
        pieces = unpunctuated(left.text), unpunctuated(right.text)
        rarer = min((self.commonness(piece) or 0) if len(piece) > 1 else 0 for piece in pieces)
        return (self.commonness(whole) or 0) > rarer

    def _prior(self, spelling: str, word: OcrWord) -> float:
        commonness = self.commonness(spelling) or 0
        seen = self.repeats(word) if spelling == unpunctuated(word.text) else self._seen[spelling]
        # A worn key spoils the same word again and again, so only a listed word gains by being repeated.
        return PRIORS[commonness] * (1 + REPEAT_PRIOR * min(seen, MOST_REPEATS) * (commonness > 1))


def _may_begin(as_read: str, word_list: WordList, prefix: str) -> bool:
    """Whether the prefix can lead to the word as it was read, or to a listed word in small letters."""
    if as_read.startswith(prefix):
        return True
    start = unpunctuated(prefix)
    if start and not (start.islower() and start.isalpha() and start.isascii()):
        return False
    return start in word_list if start and prefix[-1] in PUNCTUATION else word_list.has_prefix(start)


def _parted_at_commas(word: OcrWord) -> TextLine:
    texts = _AFTER_COMMA.split(word.text)
    if word.turn or len(texts) == 1:
        return [word]
    width = word.box.width / len(word.text)
    parts, left = [], word.box.x0
    for text in texts:
        parts.append(replace(word, text=text, box=word.box._replace(x0=left, x1=left + width * len(text))))
        left += width * len(text)
    return parts
