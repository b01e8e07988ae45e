"""Coding a sheet of texts."""

from collections import Counter
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.pipeline.coding import suggest_codes
from unbinder.pipeline.runtime import Runtime
from unbinder.predict.codes.manifest import KIND, model_codes
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.workspace import Workspace
from unbinder_training.codes.examples import sheet_texts


def code_sheet(ws: Workspace, sheet: Path, folder: Path, runtime: Runtime) -> Counter[str]:
    """Write `predictions.csv`, a row for each of the sheet's, and `probabilities.csv`. Counts the rows by status."""
    if not (bundle := ws.models.latest(KIND)):
        raise UnbinderError(f"{ws.root} has no model of codes; run `unbinder train codes` first")
    predictions, probabilities = folder / "predictions.csv", folder / "probabilities.csv"
    if sheet.resolve() in (predictions.resolve(), probabilities.resolve()):
        raise UnbinderError(f"{sheet} would be overwritten; choose another folder for --to")
    texts = list(sheet_texts(sheet))
    runtime.progress.start("Coding texts", len(texts))
    suggestions = suggest_codes(ws, bundle, (each.text for each in texts), runtime.backend, runtime.cores)
    coded = []
    for pair in zip(texts, suggestions, strict=True):
        coded.append(pair)
        runtime.progress.advance()
    rows = [
        (each.id, ";".join(suggestion.codes), "coded" if suggestion.probabilities else "uncoded")
        for each, suggestion in coded
    ]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UnbinderError(f"cannot make the folder {folder}: {error.strerror}") from error
    unknown = {"unknown_codes": ";".join(scarce)} if (scarce := model_codes(bundle).scarce) else {}
    write_csv(predictions, ("id", "codes", "status", *unknown), ((*row, *unknown.values()) for row in rows))
    chances = ((each.id, *pair) for each, suggestion in coded for pair in suggestion.probabilities.items())
    write_csv(probabilities, ("id", "code", "probability"), chances)
    return Counter(status for _, _, status in rows)
