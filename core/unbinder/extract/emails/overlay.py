"""Laying a page's email headers over its fields. Read as a form, "Subject: Re: Culvert" is a blank and a field "Re"."""

from collections.abc import Iterator, Sequence

from unbinder.records.documents import ParsedPage
from unbinder.records.fields import Field
from unbinder.records.messages import Message, MessageValue

SOURCE = "email"


def with_header_fields(fields: Sequence[Field], page: ParsedPage, messages: Sequence[Message]) -> Sequence[Field]:
    """The headers' labelled values, in place of what was read there as a form. Tagged links stay."""
    values = (value for message in messages for value in message.values.values() if value.page == page.id)
    if not (headers := list(_header_fields(page, list(values)))):
        return fields
    claimed = {word for each in headers for word in each.words}
    linked = {word for each in fields if each.source == "link" for word in each.words}
    kept = [
        *(each for each in fields if each.source == "link" or claimed.isdisjoint(each.words)),
        *(each for each in headers if linked.isdisjoint(each.words)),
    ]
    order = {word: at for at, word in enumerate(word for region in page.layout.regions for word in region.words)}
    return sorted(kept, key=lambda each: order.get(each.words[0], 0) if each.words else 0)


def _header_fields(page: ParsedPage, values: Sequence[MessageValue]) -> Iterator[Field]:
    boxes = [page.reading.frame.to_page(word.box) for word in page.reading.words] if values else []
    for value in values:
        if value.label_box and value.box and value.state != "missing" and value.state != "doubtful":
            words = (
                at for place in (value.label_box, value.box) for at, box in enumerate(boxes) if place.holds_centre(box)
            )
            yield Field(
                page.id,
                value.label,
                value.text,
                value.state,
                value.box,
                SOURCE,
                value.confidence,
                tuple(dict.fromkeys(words)),
            )
