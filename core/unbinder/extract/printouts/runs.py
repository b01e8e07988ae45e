"""Finding the runs of pages that are laid out alike, each of which may be one report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import median

import numpy as np
from rapidfuzz import fuzz, process

from unbinder.extract.forms.alignment import LEAST_ANCHORS
from unbinder.extract.printouts.lines import WIDTH, ReportPage, report_page
from unbinder.extract.printouts.repetition import MISREAD, masked_key
from unbinder.records.documents import PageId
from unbinder.records.printout_cues import PrintoutCues
from unbinder.records.reading import Reading

DIVIDED_SHARE = 0.45
"""Of a page's words, those in a line with a wide gap or a colon."""
LEAST_WORDS = 12
PAGES_OF_PROSE = 2
"""How many may come together in a report, as they do in a long narrative."""
ALIKE = 0.55
"""The cosine between two pages' edges."""
LEAST_SHIFT, WIDEST_SHIFT = 2, 30
"""How far a scan is moved sideways, in the report's coordinates."""
SHARED_LETTERS = 24
"""In the lines that a page with other columns must share with the one before."""
FULL_PAGE = 15
"""In lines."""
TITLE_LINES = 2
_BLUR = np.array([1, 2, 3, 4, 3, 2, 1.0])


@dataclass(frozen=True, slots=True)
class PageRun:
    """Neighbouring pages that are laid out alike."""

    shifts: Mapping[PageId, float]
    """Its pages in order, each with the shift that lays it over the first."""
    cut_short: bool = False
    """Whether the page straight after it could not be read."""


@dataclass(slots=True)
class _OpenRun:
    """A run that the next page may join."""

    shifts: dict[PageId, float] = field(default_factory=dict)
    edges: np.ndarray = field(default_factory=lambda: np.zeros(2 * WIDTH))
    keys: set[str] = field(default_factory=set)
    """The lines of its last page."""
    places: Mapping[str, float] = field(default_factory=dict)
    """Where each phrase that its first page has in just one column starts."""

    def admit(self, page: PageId, cues: PrintoutCues) -> bool:
        """Add the page if the run is empty, or if the page has the run's columns or some lines of its last page."""
        edges = _edge_profile(cues.edges)
        likeness = np.correlate(np.pad(self.edges, WIDEST_SHIFT), edges) / (np.linalg.norm(self.edges) or 1)
        alike = likeness.max() >= ALIKE
        if self.shifts and not alike and not self._is_headed_alike(cues.keys):
            return False
        self.places = self.places or cues.places
        offsets = [self.places[text] - x for text, x in cues.places.items() if text in self.places]
        shift = round(median(offsets or [0]))
        if 2 * sum(abs(offset - shift) < LEAST_SHIFT for offset in offsets) <= max(len(offsets), LEAST_ANCHORS):
            shift = int(likeness.argmax()) - WIDEST_SHIFT if alike else 0
        if not LEAST_SHIFT <= abs(shift) <= WIDEST_SHIFT:
            shift = 0
        self.shifts[page] = shift
        self.edges, self.keys = self.edges + np.roll(edges, shift), set(cues.keys)
        return True

    def _is_headed_alike(self, keys: Sequence[str]) -> bool:
        """Whether a page with these lines shares enough of them with the last.

        A full page with other columns and another title is the next report, though it is from the same system.
        """
        known = [key for key in keys if process.extractOne(key, self.keys, scorer=fuzz.ratio, score_cutoff=MISREAD)]
        same_title = len(keys) < FULL_PAGE or known[:TITLE_LINES] == list(keys[:TITLE_LINES])
        return same_title and sum(map(len, set(known))) >= SHARED_LETTERS


def printout_cues(page: PageId, reading: Reading) -> PrintoutCues:
    """What `find_runs` compares of a page."""
    if not reading.words:
        return PrintoutCues(reading.status)
    in_lines = report_page(page, reading)
    boxes = [phrase.box for line in in_lines.lines for phrase in line.phrases]
    edges = np.clip([*(box.x0 for box in boxes), *(WIDTH + box.x1 for box in boxes)], 0, 2 * WIDTH - 1)
    return PrintoutCues(
        reading.status,
        has_words=True,
        divided=_is_divided(reading),
        edges=tuple(edges.astype(int).tolist()),
        keys=tuple(map(masked_key, in_lines.lines)),
        places=_phrase_starts(in_lines),
    )


def find_runs(pages: Iterable[tuple[PageId, PrintoutCues]]) -> Iterator[PageRun]:
    """The runs, in order.

    A blank page is passed over. One that could not be read ends its run, since a record may have started on it.
    """
    run, undivided, previous = _OpenRun(), 0, None
    for page, cues in pages:
        follows_run, previous = previous in run.shifts, page
        if cues.status == "blank":
            continue
        undivided = 0 if cues.divided else undivided + 1
        if run.shifts and cues.has_words and undivided <= PAGES_OF_PROSE and run.admit(page, cues):
            continue
        if run.shifts:
            yield PageRun(run.shifts, cut_short=follows_run and cues.status == "failed")
        run = _OpenRun()
        if cues.divided:
            run.admit(page, cues)
    if run.shifts:
        yield PageRun(run.shifts)


def _is_divided(reading: Reading) -> bool:
    """Whether the page is in short phrases, as prose is not."""
    if len(reading.words) < LEAST_WORDS:
        return False
    x0, y0, x1, y1 = np.fromiter(chain.from_iterable(word.box for word in reading.words), float).reshape(-1, 4).T
    size, middles = np.median(y1 - y0), (y0 + y1) / 2
    downward = np.argsort(middles)
    lines = np.empty(len(middles), int)
    lines[downward] = np.cumsum(np.diff(middles[downward], prepend=0) > size / 2)
    order = np.lexsort((x0, lines))
    colons = np.array([word.text.endswith(":") for word in reading.words])[order][:-1]
    cuts = (np.diff(lines[order]) == 0) & (colons | (x0[order][1:] - x1[order][:-1] > size))
    divided = np.isin(lines, lines[order][1:][cuts])
    return bool(divided.mean() >= DIVIDED_SHARE)


def _phrase_starts(page: ReportPage) -> dict[str, float]:
    starts: dict[str, list[float]] = {}
    for phrase in (phrase for line in page.lines for phrase in line.phrases if phrase.text[0].isalpha()):
        starts.setdefault(phrase.text, []).append(phrase.box.x0)
    return {text: round(xs[0], 2) for text, xs in starts.items() if max(xs) - min(xs) < LEAST_SHIFT}


def _edge_profile(places: Sequence[int]) -> np.ndarray:
    """How many phrases start at each place, and then how many end there, as a unit vector."""
    counts = np.convolve(np.bincount(np.array(places, int), minlength=2 * WIDTH), _BLUR, "same")
    # The root keeps the left margin, which all pages have, from outweighing the columns.
    edges = np.sqrt(np.maximum(counts - _BLUR.max(), 0))
    return edges / (np.linalg.norm(edges) or 1)
