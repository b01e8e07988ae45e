"""Finding the words under people's labels, which hold on to boxes and so outlive any one OCR."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence

import numpy as np

from unbinder.geometry import Box
from unbinder.predict.regions.units import cut_page
from unbinder.records.documents import ParsedPage
from unbinder.records.labels import OTHER, LinkLabel, RegionLabel
from unbinder.records.tags import Link, TaggedRegion, Tags


def word_owners(page: ParsedPage, outlines: Sequence[Sequence[Box]]) -> dict[int, int]:
    """For each word under an outline, that outline. The closest fit wins, and the later of two equals."""
    if not page.reading.words:
        return {}
    x0, y0, x1, y1 = np.array([page.reading.frame.to_page(word.box) for word in page.reading.words]).T
    cx, cy, area = (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) * (y1 - y0)
    owner, best = np.full(len(area), -1), np.zeros(len(area))
    for number, boxes in enumerate(outlines):
        for box in boxes:
            width = (np.minimum(x1, box.x1) - np.maximum(x0, box.x0)).clip(0)
            shared = width * (np.minimum(y1, box.y1) - np.maximum(y0, box.y0)).clip(0)
            centred = (box.x0 <= cx) & (cx <= box.x1) & (box.y0 <= cy) & (cy <= box.y1)
            # Another engine may read two labelled words as one, whose centre then falls between their boxes.
            swallowed = shared > box.area / 2
            fit = shared / np.maximum(area + box.area - shared, 1e-9)
            wins = (centred | swallowed) & (fit >= best)
            owner[wins], best[wins] = number, fit[wins]
    return {word: number for word, number in enumerate(owner.tolist()) if number >= 0}


def misfits(page: ParsedPage, regions: Sequence[RegionLabel]) -> list[RegionLabel]:
    """The labels that no longer fit any word."""
    fitting = set(word_owners(page, [region.boxes for region in regions]).values())
    return [
        region
        for number, region in enumerate(regions)
        # A box of `other` around the rest of a page has done its job even when no word is left for it.
        if number not in fitting and not (region.label == OTHER and word_owners(page, [region.boxes]))
    ]


def fully_labelled(page: ParsedPage, regions: Sequence[RegionLabel]) -> bool:
    """Whether people have left no word for a model to tag."""
    return len(word_owners(page, [region.boxes for region in regions])) == len(page.reading.words)


def apply_labels(page: ParsedPage, tags: Tags, regions: Sequence[RegionLabel], links: Sequence[LinkLabel]) -> Tags:
    """The model's tags with people's labels laid over them."""
    if not regions and not links:
        return tags
    owners = word_owners(page, [region.boxes for region in regions])
    members: dict[int, list[int]] = {}
    for segment in cut_page(page, "segments").spans:
        for word in segment.words:
            if word in owners:
                members.setdefault(owners[word], []).append(word)
    merged = [
        TaggedRegion(regions[number].label, tuple(words), 1.0, labelled=True) for number, words in members.items()
    ]
    for region in tags.regions:
        if left := tuple(word for word in region.words if word not in owners):
            merged.append(TaggedRegion(region.label, left, region.confidence))
    region_of = {word: number for number, region in enumerate(merged) for word in region.words}

    drawn = {frozenset(region.boxes): members.get(number, []) for number, region in enumerate(regions)}

    def under(boxes: Sequence[Box]) -> int | None:
        outline = frozenset(boxes)
        return _holder(drawn[outline] if outline in drawn else list(word_owners(page, [boxes])), region_of)

    given = {}
    for link in links:
        key, value = under(link.key), under(link.value)
        if key is not None and value is not None and key != value:
            given[key, value] = Link(key, value, 1.0)
    guessed = _surviving_links(tags, merged, settled={value for _, value in given}, linked=bool(links))
    return Tags(tuple(merged), (*given.values(), *guessed))


def _surviving_links(tags: Tags, merged: Sequence[TaggedRegion], settled: Container[int], linked: bool) -> list[Link]:
    """The model's links, between the regions as they now are. `settled` holds the values that people have linked."""
    region_of = {word: number for number, region in enumerate(merged) for word in region.words}

    def successor(old: TaggedRegion) -> int | None:
        new = _holder(old.words, region_of)
        return new if new is not None and merged[new].label == old.label else None

    links = {}
    for guess in tags.links:
        key = successor(tags.regions[guess.key])
        value = successor(tags.regions[guess.value])
        if key is None or value is None or key == value or value in settled:
            continue
        # Where someone has linked the page's regions, the pairs they left apart are apart.
        if not (linked and merged[key].labelled and merged[value].labelled):
            links[key, value] = Link(key, value, guess.confidence)
    return list(links.values())


def _holder(words: Sequence[int], region_of: Mapping[int, int]) -> int | None:
    """The region that has most of the words."""
    counts = Counter(region_of[word] for word in words if word in region_of)
    return counts.most_common(1)[0][0] if counts else None
