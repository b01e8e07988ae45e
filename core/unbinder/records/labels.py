"""People's work. Labels hold on to a file's hash, a page and boxes on the page as a viewer shows it."""

from dataclasses import dataclass
from typing import Literal

from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.layout import ValueState
from unbinder.records.values import Anchor

OTHER = "other"
"""The region label that means "looked at, none of these"."""
NO_CODES = "none"
"""How a label sheet says "read, and no code applies"."""


@dataclass(frozen=True, slots=True)
class PageLabel:
    """A page's type, and whether it starts a document. Either may be left undecided."""

    page: PageId
    page_type: str | None
    starts_document: bool | None


@dataclass(frozen=True, slots=True)
class RegionLabel:
    """A label for the words in some boxes."""

    page: PageId
    boxes: tuple[Box, ...]
    label: str
    number: str = ""
    """The `region` of an imported sheet, by which a links sheet refers to it; empty when the sheet gave none."""


@dataclass(frozen=True, slots=True)
class LinkLabel:
    """Says that one labelled region is the key of another."""

    page: PageId
    key: tuple[Box, ...]
    value: tuple[Box, ...]


@dataclass(frozen=True, slots=True)
class CodeLabel:
    """One coder's codes for the document that starts on `page`. No codes means "read, none apply"."""

    page: PageId
    codes: tuple[str, ...]
    coder: str
    settles: bool = False
    """Whether this is the agreed answer where coders differed."""
    considered: tuple[str, ...] | None = None
    """The codes that the coder could choose from. None stands for those that anyone had used by then."""
    pages: int = 0
    """How many pages the document had when it was coded; 0 when not known."""


@dataclass(frozen=True, slots=True)
class ValueLabel:
    """What a person says that a value is. It corrects that value, and is an example of its column."""

    anchor: Anchor
    value: str
    state: ValueState = "present"
    before: str = ""
    """The text that stood there, or its state in brackets."""

    @property
    def page(self) -> PageId:
        return self.anchor.page


@dataclass(frozen=True, slots=True)
class AuditMark:
    """Whether a value was right when an audit drew it."""

    page: PageId
    audit: int
    item: int
    """Counted from 1."""
    right: bool
    group: str
    """The one that its true value is in."""


RedactionAction = Literal["add", "remove", "recode"]


@dataclass(frozen=True, slots=True)
class RedactionLabel:
    """A person's correction of the redactions in a box. Adding one where a box is doubtful confirms it."""

    page: PageId
    box: Box
    action: RedactionAction
    code: str = ""


@dataclass(frozen=True, slots=True)
class PersonLabel:
    """Whose a spelling in the emails' headers is."""

    spelling: str
    """Its digest."""
    person: str

    @property
    def page(self) -> PageId:
        """No page, since the label holds for the whole collection."""
        return PageId("", 0)


@dataclass(frozen=True, slots=True)
class DuplicateLabel:
    """Which document the one with `page` is a copy of. Each is given by any of its pages."""

    page: PageId
    copy_of: PageId | None
    """None for a document that is no copy."""


Label = (
    PageLabel
    | RegionLabel
    | LinkLabel
    | CodeLabel
    | ValueLabel
    | RedactionLabel
    | PersonLabel
    | DuplicateLabel
    | AuditMark
)
