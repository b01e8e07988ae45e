"""People's codes for documents, and how far the coders agree."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change

if TYPE_CHECKING:
    from unbinder.queries.coders import Agreement, Code
    from unbinder.queries.coding_votes import Coding


def codebook(ws: Workspace) -> list["Code"]:
    """The codes in the settings, then the others that people or the model use."""
    from unbinder.queries import coders

    return coders.codebook(ws)


def document_coding(ws: Workspace, docid: str) -> "Coding | None":
    """What each coder said of a document, or None if nobody has coded it."""
    from unbinder.queries import coders

    return coders.document_coding(ws, docid)


def code_document(ws: Workspace, docid: str, codes: Iterable[str], who: str, *, settles: bool = False) -> Change:
    """Store one coder's answer or, with `settles`, the agreed one. No codes means that none applies."""
    from unbinder.queries import coders

    return coders.record_codes(ws, docid, codes, who, settles)


def coder_agreement(ws: Workspace) -> list["Agreement"]:
    """The agreement on each code, among the documents that two people or more have coded."""
    from unbinder.queries import coders

    return coders.coder_agreement(ws)
