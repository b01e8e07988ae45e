"""Settings for the dataset's columns."""

import datetime
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from unbinder.config.calculated_syntax import KEYWORDS, Comparison, Reference, leaves, parse_rule
from unbinder.config.section import Section
from unbinder.spelling import plain

STANDARD_COLUMNS = (
    "docid", "type", "file", "first_page", "last_file", "last_page", "pages", "confidence", "has_front_page",
    "codes", "narrative_codes", "corrected_columns", "unknown_codes", "duplicate_of",
)  # fmt: skip
"""The names that no typed column or calculated field may take."""
COMPANIONS = ("raw", "state", "flag")
"""Each typed column comes with these, as `damage_raw`."""


def _as_text(given: object) -> object:
    """A YAML scalar as the text that was typed."""
    if isinstance(given, bool):
        raise ValueError("YAML reads yes, no, on, off, true and false as switches; put the word in quotes")
    return str(given) if isinstance(given, int | float) else given


def _as_list(given: object) -> object:
    if given is None:
        return []
    return given if isinstance(given, list | tuple) else [given]


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]


class Conventions(Section):
    """How to read what the page leaves open."""

    dates: Literal["auto", "day-first", "month-first"] = "auto"
    decimal: Literal["auto", "point", "comma"] = "auto"
    earliest_year: int | None = Field(default=None, ge=1000, le=2900)
    """A two-digit year falls in the hundred years that start with this one."""


class ColumnSettings(Conventions):
    type: Literal["text", "date", "number", "money", "category"] = "text"
    fields: Texts = ()
    """The names that the value goes by. The first that a document has filled in is used."""
    pattern: str = ""
    """A regular expression, for where no field has the value. Its first group is the value, if it has one."""
    categories: dict[Text, Texts] = Field(default_factory=dict)
    """Each category, and its other spellings."""
    repeated: Literal["agree", "first", "last"] = "agree"
    """Which to take when a document has the field more than once."""
    types: Texts = ()
    """The document types that have this column; all, if none is given."""

    @field_validator("categories", mode="before")
    @classmethod
    def _from_list(cls, given: object) -> object:
        return {str(_as_text(name)): () for name in given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _check_categories(self) -> Self:
        if (self.type == "category") != bool(self.categories):
            raise ValueError("`type: category` and `categories` go together")
        uses = Counter(key for name, others in self.categories.items() for key in set(map(plain, (name, *others))))
        if twice := [key for key, count in uses.items() if count > 1]:
            raise ValueError(f"{twice[0]!r} is a spelling of two categories, when case and punctuation are ignored")
        return self


class CalculatedSettings(Section):
    rule: str
    types: Texts = ()

    @model_validator(mode="before")
    @classmethod
    def _from_bare_text(cls, given: object) -> object:
        return {"rule": given} if isinstance(given, str) else given

    @field_validator("rule")
    @classmethod
    def _parses(cls, rule: str) -> str:
        for leaf in leaves(parse_rule(rule)):
            if isinstance(leaf, Comparison) and leaf.kind == "date":
                datetime.date.fromisoformat(leaf.operand)
        return rule


class DatasetSettings(Conventions):
    columns: dict[str, ColumnSettings] = Field(default_factory=dict)
    calculated: dict[str, CalculatedSettings] = Field(default_factory=dict)
    doubtful_below: float = Field(default=0.6, ge=0, le=1)
    """A taught value is withheld when the probability that it is right is lower than this."""

    def with_columns(self, taught: Mapping[str, ColumnSettings]) -> Self:
        """These settings with the taught columns added. What they say of one outranks what its examples suggest."""
        given = {name.lower() for name in (*self.columns, *self.calculated)}
        stated = self.model_dump(include=set(Conventions.model_fields), exclude_defaults=True)
        added = {name: each.model_copy(update=stated) for name, each in taught.items() if name.lower() not in given}
        return self.model_copy(update={"columns": self.columns | added})

    def conventions_of(self, column: ColumnSettings) -> Conventions:
        """A column's own choices, and the dataset's for those it leaves out."""
        stated = column.model_dump(include=set(Conventions.model_fields), exclude_defaults=True)
        return Conventions(**self.model_dump(include=set(Conventions.model_fields)) | stated)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in (*self.columns, *self.calculated):
            if not name.isidentifier() or name.lower() in KEYWORDS:
                raise ValueError(f"{name!r} cannot name a column: use letters, digits and _, and no word of the rules")
        companions = (f"{name}_{suffix}" for name in self.columns for suffix in COMPANIONS)
        uses = Counter(name.lower() for name in (*STANDARD_COLUMNS, *self.columns, *companions, *self.calculated))
        if twice := [name for name, count in uses.items() if count > 1]:
            raise ValueError(f"the documents table would have two columns named {twice[0]}; rename one")
        return self

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        earlier: set[str] = set()
        for name, calculated in self.calculated.items():
            for leaf in leaves(parse_rule(calculated.rule)):
                if isinstance(leaf, Reference) and leaf.name not in earlier:
                    raise ValueError(f"{name}: {leaf.name} is not a calculated field that is listed above it")
                if isinstance(leaf, Comparison) and leaf.subject.kind == "dataset":
                    self._check_comparison(name, leaf)
            earlier.add(name)
        return self

    def _check_comparison(self, name: str, test: Comparison) -> None:
        column = self.columns.get(subject := test.subject.names[0])
        if not column:
            raise ValueError(f'{name}: {subject} is not under `columns`; for a field, write field("{subject}")')
        kind = {"money": "number", "category": "text"}.get(column.type, column.type)
        if test.operator == "matches":
            return
        if test.kind != kind:
            raise ValueError(f"{name}: in {test.text}, a {column.type} column is compared with {test.kind}")
        if column.categories and plain(test.operand) not in map(plain, column.categories):
            raise ValueError(f"{name}: {test.operand!r} is not one of the categories of {subject}")
