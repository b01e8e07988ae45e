"""What printed page numbers say about where documents start."""

from collections.abc import Sequence
from dataclasses import replace

from unbinder.predict.pages.signs import Signs, by_name
from unbinder.records.cues import PageCues

REACH = 12
"""How many unnumbered pages a printed number can speak for."""
LONE_NUMBER = 2
"""The one number that often has no neighbour: a letter of two pages leaves its first unnumbered."""


def number_signs(pages: Sequence[PageCues]) -> Signs:
    """Signs from each page's printed number, and the nearest ones before and after it."""
    run = _without_stray_numbers(pages)
    return by_name(
        [_signs(page, run[max(0, at - REACH) : at][::-1], run[at + 1 : at + 1 + REACH]) for at, page in enumerate(run)]
    )


def _without_stray_numbers(run: Sequence[PageCues]) -> list[PageCues]:
    """The pages without the bare numbers on scans that no neighbour counts on from.

    OCR reads specks and stamps as figures, most often 1.
    """

    def stray(at: int, page: PageCues) -> bool:
        if not (page.bare and page.scanned) or page.number == LONE_NUMBER:
            return False
        near = range(max(0, at - 2), min(len(run), at + 3))
        return not any(other != at and 0 < run[other].number == page.number + other - at for other in near)

    return [replace(page, number=0) if stray(at, page) else page for at, page in enumerate(run)]


def _signs(page: PageCues, earlier: Sequence[PageCues], later: Sequence[PageCues]) -> dict[str, float]:
    """One page's signs. `earlier` and `later` both run outward from the page."""
    before = earlier[0] if earlier else PageCues()
    back, counted = _nearest_numbered(earlier)
    ahead, counting = _nearest_numbered(later)
    unnumbered = not page.number
    announced = unnumbered and 0 < counted.number + back <= counted.total
    # An excerpt announces more pages than it has, which shows when the next number is not the one that is due.
    due = counted.number + back + ahead
    cut_short = 0 < counting.number != due <= counted.total
    borne_out = counting.number == (1 if due == counted.total + 1 else due)
    return {
        "numbered 1": page.number == 1,
        "numbered 1 of a total": page.number == 1 and page.total > 0,
        "numbered 1 after a higher number": page.number == 1 and before.number > 1,
        "numbered past 1": page.number > 1 and not page.bare,
        "bare figure past 1": page.number > 1 and page.bare,
        "follows the number before": page.number > 1 and page.number == counted.number + back,
        "total changes": 0 < page.total != before.total > 0,
        "after the last numbered page": 0 < counted.total == counted.number + back - 1,
        "numbering stops": unnumbered and before.number > 1,
        "within the announced length": announced and not cut_short,
        "within a length that is borne out": announced and borne_out,
        "next page counts from here": unnumbered and counting.number == ahead + 1 > 1,
        "next page counts from earlier": unnumbered and counting.number > ahead + 1 and ahead <= 2,
    }


def _nearest_numbered(pages: Sequence[PageCues]) -> tuple[int, PageCues]:
    return next(((distance, page) for distance, page in enumerate(pages, 1) if page.number), (0, PageCues()))
