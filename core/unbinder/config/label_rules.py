"""The rules that vote on the types of pages and the labels of lines, as `rules.yaml` gives them."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, NonNegativeInt, StringConstraints, model_validator

from unbinder.config.layex import Role
from unbinder.config.section import Section
from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.records.layout import RegionKind
from unbinder.user_regex import UserRegex

RULES_FILE = "rules.yaml"
MOST_RULES = 500


def _compiles(pattern: str) -> str:
    try:
        UserRegex(pattern)
    except UnbinderError as error:
        raise ValueError(error) from error
    return pattern


def _on_page(area: Box) -> Box:
    if not (0 <= area.x0 < area.x1 <= 1 and 0 <= area.y0 < area.y1 <= 1):
        raise ValueError("give left, top, right and bottom as shares of the page, such as [0, 0, 1, 0.2]")
    return area


Regex = Annotated[str, StringConstraints(min_length=1), AfterValidator(_compiles)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class LabelRule(Section):
    """A rule votes when all of its conditions hold, and abstains otherwise."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name | None = None
    text: Regex | None = None
    unless: Regex | None = None
    within: Annotated[Box, AfterValidator(_on_page)] | None = None
    min_words: NonNegativeInt | None = None
    max_words: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _has_condition(self) -> Self:
        if not self.model_dump(exclude_defaults=True).keys() - {"name", "type", "starts_document", "label", "adopt"}:
            raise ValueError("the rule has no condition, so it would vote on everything; give it `text`, for example")
        return self


class PageRule(LabelRule):
    type: Name | None = None
    starts_document: bool | None = None
    has: RegionKind | None = None
    orientation: Literal["portrait", "landscape"] | None = None
    printed_number: NonNegativeInt | None = None
    changes: Regex | None = None
    """Holds where this finds another value than it last found in the file."""
    adopt: bool = False
    """Whether the rule decides, where no person has, and does not just suggest."""

    @model_validator(mode="after")
    def _has_vote(self) -> Self:
        if self.type is None and self.starts_document is None:
            raise ValueError("say what the rule votes for, with `type` or `starts_document`")
        if self.changes and not self.starts_document:
            raise ValueError("`changes` finds where documents start, so give it with `starts_document: true`")
        return self


class LineRule(LabelRule):
    label: Name
    previous: Regex | None = None
    next: Regex | None = None
    patterns: tuple[str, ...] = ()
    """Named regexes of `regions.patterns`, as the tagger sees them: `total` on this line, `total@-1` before it."""
    kind: RegionKind | None = None
    role: Role | None = None
    bold: bool | None = None


class LabelRules(Section):
    pages: Annotated[Sequence[PageRule], Field(max_length=MOST_RULES)] = ()
    lines: Annotated[Sequence[LineRule], Field(max_length=MOST_RULES)] = ()
