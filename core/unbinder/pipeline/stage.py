"""What a stage declares about itself. The runner derives its keys, order, batching and invalidation from that."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Generic, TypeVar

from unbinder.workspace import Workspace

T = TypeVar("T")


class Scope(Enum):
    PAGE = auto()
    """`compute(PageInputs)` gives one page's result. A page's stages run together, so that it is drawn once."""
    DOCUMENT = auto()
    """`compute(DocumentInputs)` gives a result to store under the first page, or a list with one for each page."""
    FILE = auto()
    """`compute(Work, chains)` stores the results of the files that are out of date."""
    COLLECTION = auto()
    """`compute(Work)` is called on every run, and stores one result when the last no longer serves."""


@dataclass(frozen=True, eq=False)
class Stage(Generic[T]):
    name: str
    result: type[T]
    scope: Scope
    version: int
    compute: Callable[..., Any]
    """For a file or the collection it runs in the main process, and may return steps that give tasks to workers."""
    needs: tuple["Stage[Any]", ...] = ()
    """The stages whose results `compute` may ask for, which it does by their type."""
    settings: tuple[str, ...] = ()
    """Dotted paths into `Settings`."""
    model: str = ""
    """The kind of bundle that it runs."""
    labels: tuple[type[Any], ...] = ()
    """The kinds of label that it reads."""
    depends_on: Callable[[Workspace], object] | None = None
    """Anything else that changes its results."""
    when: Callable[[Workspace], object] | None = None
    """Whether it runs at all."""
    activity: str = ""
    """What progress calls it."""
    fallback: Callable[..., T] | None = None
    """Stands in for a page stage that has failed. By default the result is empty."""

    @cached_property
    def upstream(self) -> tuple["Stage[Any]", ...]:
        """Its needs, and theirs."""
        return tuple(dict.fromkeys(each for need in self.needs for each in (*need.upstream, need)))

    def active(self, ws: Workspace) -> bool:
        return not self.when or bool(self.when(ws))
