"""The `codes` table. People's codes outrank the model's, and an uncoded document has no row."""

from collections.abc import Callable, Iterator

from unbinder.export.table import ExportTable
from unbinder.queries.coders import code_names, codings, document_coding
from unbinder.queries.stored import suggested_codes
from unbinder.workspace import Workspace

Row = tuple[str, str | None, float | None, str]


def codes_table(ws: Workspace) -> ExportTable:
    """A row for each code of each document. One that was coded, and has no code, gets a row with it empty."""

    def rows() -> Iterator[Row]:
        coded = codings(ws)
        for docid in (document.docid for document in ws.documents()):
            coded_rows: list[Row] = []
            if coding := coded.get(docid):
                source = "person" if coding.settled is None else "settled"
                coded_rows += ((docid, code, 1.0, source) for code in sorted(coding.codes))
                coded_rows += ((docid, code, None, "disputed") for code in sorted(coding.disputed))
                yield from coded_rows or [(docid, None, None, source)]
            elif (suggestion := suggested_codes(ws, docid)).probabilities:
                coded_rows += ((docid, code, suggestion.probabilities[code], "model") for code in suggestion.codes)
                yield from coded_rows or [(docid, None, None, "model")]

    return ExportTable("codes", {"docid": str, "code": str, "probability": float, "source": str}, rows())


def document_codes(ws: Workspace, docid: str) -> tuple[str, ...] | None:
    """A document's codes: empty when none applies, and None when it is uncoded or all of them are disputed."""
    if coding := document_coding(ws, docid):
        return tuple(sorted(coding.codes)) if coding.codes or not coding.disputed else None
    suggestion = suggested_codes(ws, docid)
    return suggestion.codes if suggestion.probabilities else None


def unknown_codes(ws: Workspace) -> Callable[[str], tuple[str, ...]]:
    """A function from a docid to the codes that it neither has nor lacks: disputed, added since, or unlearned."""
    names = code_names(ws)

    def of(docid: str) -> tuple[str, ...]:
        if not names:
            return ()
        if coding := document_coding(ws, docid):
            return tuple(sorted(coding.unknown))
        learned = suggested_codes(ws, docid).probabilities
        return tuple(sorted(names - learned.keys())) if learned else ()

    return of
