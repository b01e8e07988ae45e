"""Keeping a page's stamps out of the answers that they were stamped over."""

from dataclasses import replace

from unbinder.extract.forms.answers import ALIGNED, NEAR, Pair
from unbinder.extract.forms.phrases import Phrase, same_line
from unbinder.geometry import Frame
from unbinder.records.stamps import PageStamps


def without_stamps(pair: Pair, stamps: PageStamps, frame: Frame) -> Pair:
    """The pair with the page's stamps taken out of its answer.

    A case or order number is listed as a stamp too, so one stays in the answer where it is set like a part of it.
    """
    if not (stamps.stamps and pair.answer):
        return pair
    first = pair.answer[0]
    places = [(frame.to_upright(stamp.box), stamp.role == "page") for stamp in stamps.stamps]

    def is_foreign(phrase: Phrase, counts_pages: bool) -> bool:
        box = phrase.box
        if phrase is first:
            return counts_pages and pair.side == "below" and box.x0 - pair.label.box.x1 > NEAR * box.height
        in_line = same_line(box, first.box) or abs(box.x0 - first.box.x0) < ALIGNED * box.height
        return counts_pages or not in_line

    def is_stamp(phrase: Phrase) -> bool:
        return any(
            all(place.holds_centre(token.box) for token in phrase.tokens) and is_foreign(phrase, counts_pages)
            for place, counts_pages in places
        )

    return replace(pair, answer=tuple(phrase for phrase in pair.answer if not is_stamp(phrase)))
