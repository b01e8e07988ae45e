"""The layout stage: a page's regions in reading order."""

from collections.abc import Callable

from unbinder.config.layout import LayoutSettings
from unbinder.geometry import enclose
from unbinder.layout.bands import find_bands, text_height
from unbinder.records.layout import Layout, Line, Region
from unbinder.records.reading import PageImage, Reading

VERSION = 1


def find_layout(reading: Reading, image: Callable[[], PageImage | None], settings: LayoutSettings) -> Layout:
    words = reading.words
    h = text_height(words)
    blocks: list[list[Line]] = []
    for band in find_bands(words, range(len(words)), h, gap=1.5 * h):
        if not blocks or band.box.y0 - blocks[-1][-1].box.y1 > h:
            blocks.append([])
        blocks[-1] += [Line(f.box, f.words, " ".join(words[i].text for i in f.words)) for f in band.fragments]
    regions = [
        Region("text", enclose(line.box for line in lines), "\n".join(line.text for line in lines), tuple(lines))
        for lines in blocks
    ]
    regions += [Region("redaction", redaction.box, redaction.code) for redaction in reading.redactions]
    regions += [Region("checkbox", box.box, "checked" if box.checked else "unchecked") for box in reading.checkboxes]
    return Layout(tuple(regions))
