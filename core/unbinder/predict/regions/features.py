"""What a unit looks like and where it stands, as named features. Both taggers read them."""

import re
from bisect import bisect
from collections.abc import Sequence
from statistics import median

from unbinder.predict.regions.neighbours import Neighbours, find_neighbours
from unbinder.predict.regions.patterns import Patterns
from unbinder.predict.regions.units import CutPage, Span

GAPS_IN_TEXT_HEIGHTS = (0.15, 0.4, 0.8, 1.5, 3, 6, 12)
SIZES_IN_TEXT_HEIGHTS = (0.75, 0.9, 1.1, 1.3, 1.7, 3)
BINS_ACROSS, BINS_DOWN, WIDTH_BINS = 8, 12, 6
CENTRED_IN_TEXT_HEIGHTS = 3
WORD_COUNTS = (2, 3, 4, 6, 10)


def layout_features(pages: Sequence[CutPage], patterns: Patterns) -> list[list[str]]:
    """Features that name no word, for each unit of consecutive pages of one document."""
    windows = iter(patterns.windows([span.text for page in pages for span in page.spans]))
    features = []
    for page in pages:
        around = find_neighbours([span.box for span in page.spans])
        for number, span in enumerate(page.spans):
            shared = [*_span_features(page, number, around[number]), *(f"regex:{name}" for name in next(windows))]
            if page.level == "words":
                features += [shared + _word_features(page, span, place) for place in range(len(span.words))]
            else:
                features.append(shared)
    return features


def shape(text: str) -> str:
    """The text's first three runs of like characters: `Aa` for a name, `0/0` for a date."""
    classes = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in text)
    return re.sub(r"(.)\1+", r"\1", "".join(classes))[:3]


def case_of(text: str) -> str:
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    if digits >= letters:
        return "digits" if digits else "marks"
    return "upper" if text.isupper() else "title" if text.istitle() else "lower" if text.islower() else "mixed"


def _ending(text: str) -> str:
    return shape(text[-1:])


def _span_features(page: CutPage, number: int, around: Neighbours) -> list[str]:
    span, height = page.spans[number], page.text_height
    box, words = span.box, [page.words[index] for index in span.words]
    features = [
        f"left={int(BINS_ACROSS * box.x0 / page.box.width)}",
        f"top={int(BINS_DOWN * box.cy / page.box.height)}",
        f"width={int(WIDTH_BINS * box.width / page.box.width)}",
        f"size={bisect(SIZES_IN_TEXT_HEIGHTS, median(word.box.height for word in words) / height)}",
        f"words={bisect(WORD_COUNTS, len(words))}",
        f"case={case_of(span.text)}",
        f"opens={shape(span.text[:1])}",
        f"ends={_ending(span.text)}",
    ]
    flags = {
        "first": number == 0,
        "last": number == len(page.spans) - 1,
        "centred": abs(box.cx - page.box.cx) < CENTRED_IN_TEXT_HEIGHTS * height,
        "sideways": box.height > 2 * box.width and len(span.text) > 3,
        "colon": ":" in span.text[:-1],
        "bold": all(word.bold for word in words),
        "redacted": any(word.redacted for word in words),
    }
    features += [name for name, holds in flags.items() if holds]
    for side, index in around._asdict().items():
        if index is None:
            features.append(f"{side}:nothing")
            continue
        other = page.spans[index]
        gap = -(box.x_overlap(other.box) if side in ("left", "right") else box.y_overlap(other.box))
        features += [
            f"{side}:gap={bisect(GAPS_IN_TEXT_HEIGHTS, gap / height)}",
            f"{side}:case={case_of(other.text)}",
            f"{side}:ends={_ending(other.text)}",
        ]
        if abs(other.box.x0 - box.x0) < height:
            features.append(f"{side}:flush")
    return features


def _word_features(page: CutPage, span: Span, place: int) -> list[str]:
    word = page.words[span.words[place]]
    features = [f"word:shape={shape(word.text)}", f"word:ends={_ending(word.text)}"]
    for side, other in (("before", place - 1), ("after", place + 1)):
        if not 0 <= other < len(span.words):
            features.append(f"{side}:nothing")
            continue
        beside = page.words[span.words[other]]
        features += [
            f"{side}:gap={bisect(GAPS_IN_TEXT_HEIGHTS, -word.box.x_overlap(beside.box) / page.text_height)}",
            f"{side}:case={case_of(beside.text)}",
            f"{side}:ends={_ending(beside.text)}",
        ]
    if any(page.words[index].text.endswith(":") for index in span.words[:place]):
        features.append("word:past colon")
    if any(page.words[index].text.endswith(":") for index in span.words[place:]):
        features.append("word:up to colon")
    return features
