"""The exports with a file for each document, and which documents they hold."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.export.document_names import DocumentNamer
from unbinder.queries.stored_records import as_printed
from unbinder.records.documents import Document, PageId
from unbinder.records.labels import PageLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import output_file
from unbinder.writing import whole_or_absent


@dataclass(frozen=True, slots=True)
class Selection:
    """The documents to publish; all of them when there are no types.

    Choosing types is how people keep sensitive ones out of a release, so a model's word is not enough: one page
    of another type, misfiled into a chosen document, would be a leak.
    """

    name: Callable[[Document], str]
    types: frozenset[str] = frozenset()
    labels: Mapping[PageId, PageLabel] = field(default_factory=dict)
    unconfirmed: bool = False

    def has_chosen_type(self, document: Document) -> bool:
        return not self.types or document.type in self.types

    def is_confirmed(self, document: Document) -> bool:
        """Whether people gave every page a chosen type, or with `unconfirmed`, gave none another."""
        given = (self.labels[page].page_type if page in self.labels else None for page in document.pages)
        return not self.types or all(kind in self.types or (self.unconfirmed and kind is None) for kind in given)

    def stem(self, document: Document) -> str | None:
        """The name of a document's file without its suffix; None for one that is not to be written."""
        return self.name(document) if self.has_chosen_type(document) and self.is_confirmed(document) else None


def select_documents(ws: Workspace, template: str, types: Collection[str], unconfirmed: bool) -> Selection:
    """Check the types and the template for names that a person gave."""
    name = DocumentNamer(ws, template)
    if not types:
        return Selection(name)
    known = ws.pages.documents_by_type()
    chosen = frozenset(map(Spellings(known), types))
    if missing := sorted(chosen - set(known)):
        raise UnbinderError(f"no document has the type {missing[0]!r}; the types are {', '.join(known) or 'none yet'}")
    return Selection(name, chosen, ws.labels.pages(), unconfirmed)


def write_documents(
    ws: Workspace, selection: Selection, folder: Path, suffix: str, content: Callable[[Document], Iterable[bytes]]
) -> str:
    """Write a file for each selected document, and say how many there are."""
    folder.mkdir(exist_ok=True)
    written = held_back = 0
    for document in filter(selection.has_chosen_type, ws.documents()):
        if not selection.is_confirmed(document):
            held_back += 1
            continue
        target = folder / f"{selection.name(document)}.{suffix}"
        with output_file(ws, target) if suffix == "pdf" else whole_or_absent(target) as path, path.open("wb") as out:
            out.writelines(content(document))
        written += 1
    if held_back:
        return f"{written} documents ({held_back} more are held back until a person confirms each page's type)"
    return f"{written} documents"


def document_markdown(ws: Workspace, document: Document) -> Iterator[bytes]:
    """A document's pages as UTF-8, one at a time, with a rule between them."""
    from unbinder.export.markdown import page_markdown

    for at, page in enumerate(document.pages):
        if at:
            yield b"\n\n---\n\n"
        if (parsed := ws.parsed(page)) and parsed.reading.status != "failed":
            yield page_markdown(as_printed(ws, parsed)).encode()
        else:
            yield f"*[Page {page.number} could not be read.]*".encode()
