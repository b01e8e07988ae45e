"""Fields from the links between tagged regions."""

from collections.abc import Callable, Collection, Iterator

from unbinder.config.fields import FieldSettings
from unbinder.extract.states import read_value, state_beside_ink
from unbinder.geometry import enclose
from unbinder.records.documents import ParsedPage
from unbinder.records.fields import Field
from unbinder.records.page_view import shown
from unbinder.records.tags import Tags


def linked_fields(
    page: ParsedPage, tags: Tags, settings: FieldSettings, known_name: Callable[[tuple[int, ...]], str | None]
) -> Iterator[Field]:
    """A field for each link. `known_name` gives the form's name for a key's words, if it has one."""
    for link in tags.links:
        key, value = tags.regions[link.key].words, tags.regions[link.value].words
        words = [page.reading.words[index] for index in value]
        name = known_name(key) or " ".join(page.reading.words[index].text for index in key).rstrip(": ")
        text, state, _ = read_value(words, settings)
        state = state_beside_ink(state, [word.box for word in words], page.reading.unread)
        box = shown(page.reading.frame, enclose(word.box for word in words))
        yield Field(page.id, name, text, state, box, "link", link.confidence, key + value)


def is_overruled(label: Collection[int], answer: Collection[int], tags: Tags) -> bool:
    """Whether a pair's words are in a link, or are tagged unlike the keys and values that the page's links join."""
    if not tags.links:
        return False
    linked = {end for link in tags.links for end in (link.key, link.value)}
    keys = {tags.regions[link.key].label for link in tags.links}
    values = {tags.regions[link.value].label for link in tags.links}
    return any(
        (number in linked or region.label not in labels) and not set(words).isdisjoint(region.words)
        for words, labels in ((label, keys), (answer, values))
        for number, region in enumerate(tags.regions)
    )
