"""Fields from the links between tagged regions."""

from unbinder.geometry import enclose
from unbinder.records.documents import ParsedPage
from unbinder.records.fields import Field
from unbinder.records.tags import Tags


def linked_fields(page: ParsedPage, tags: Tags) -> list[Field]:
    fields = []
    for link in tags.links:
        key, value = ([page.reading.words[i] for i in tags.regions[end].words] for end in (link.key, link.value))
        fields.append(
            Field(
                page.id,
                " ".join(word.text for word in key),
                " ".join(word.text for word in value),
                "redacted" if any(word.redacted for word in value) else "present",
                page.reading.frame.to_page(enclose(word.box for word in value)),
                "link",
                link.confidence,
            )
        )
    return fields
