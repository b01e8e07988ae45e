"""Laying a page's email headers over its fields. Read as a form, "Subject: Re: Culvert" is a blank and a field "Re"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from unbinder.extract.page_words import word_ranks
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import Field
from unbinder.records.messages import Message, MessageValue

SOURCE = "email"


def values_by_page(messages: Iterable[Message]) -> defaultdict[PageId | None, list[MessageValue]]:
    """The messages' values under the page that each starts on."""
    by_page = defaultdict[PageId | None, list[MessageValue]](list)
    for message in messages:
        for value in message.values.values():
            by_page[value.page].append(value)
    return by_page


def with_header_fields(fields: Sequence[Field], page: ParsedPage, values: Sequence[MessageValue]) -> Sequence[Field]:
    """The page's fields, with its labelled header values in place of what was read there as a form. Links stay."""
    if not (headers := list(_header_fields(page, values))):
        return fields
    claimed = {word for each in headers for word in each.words}
    linked = {word for each in fields if each.source == "link" for word in each.words}
    merged = [
        *(each for each in fields if each.source == "link" or claimed.isdisjoint(each.words)),
        *(each for each in headers if linked.isdisjoint(each.words)),
    ]
    ranks = word_ranks(page)
    return sorted(merged, key=lambda each: ranks.get(each.words[0], 0) if each.words else 0)


def _header_fields(page: ParsedPage, values: Sequence[MessageValue]) -> Iterator[Field]:
    boxes = [page.reading.frame.to_page(word.box) for word in page.reading.words] if values else []
    for value in values:
        if value.label_box and value.box and value.state != "missing" and value.state != "doubtful":
            places = (value.label_box, value.box)
            inside = (at for place in places for at, box in enumerate(boxes) if place.holds_centre(box))
            words = tuple(dict.fromkeys(inside))
            yield Field(page.id, value.label, value.text, value.state, value.box, SOURCE, value.confidence, words)
