"""What to pre-fill for a page or a line. A suggestion is never a label until a person confirms it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from unbinder.discovery import cluster_names, clusters
from unbinder.geometry import Box, enclose
from unbinder.labelling.rules.label_model import Guess
from unbinder.labelling.rules.rulebook import STARTS, Rulebook
from unbinder.pipeline import stages
from unbinder.records.documents import UNKNOWN, PageId, PageVerdict, ParsedPage
from unbinder.records.labels import Label, PageLabel, RegionLabel
from unbinder.records.page_view import shown
from unbinder.records.tags import Tags
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.pages import PageRow

Source = Literal["", "model", "cluster", "rules", "document", "layex", "label"]


@dataclass(frozen=True, slots=True)
class Suggestion:
    page: PageId
    page_type: str
    """Empty when nothing suggests one."""
    source: Source
    """Of the type. `label` means that a person gave it, and `document` that they gave it to a page of the same one."""
    confidence: float | None
    starts_document: bool | None


@dataclass(frozen=True, slots=True)
class LineSuggestion:
    box: Box
    """On the page as a viewer shows it."""
    text: str
    label: str
    source: Source
    """`label` means that a person has labelled the line."""
    confidence: float | None


def suggestions(ws: Workspace, pages: Sequence[PageId], rules_alone: bool = False) -> list[Suggestion]:
    """One for each page: from the model, else from its cluster's name, else from the rules."""
    names, book = _unrefuted_names(ws), Rulebook(ws)
    votes = book.page_votes(pages)
    guesses = zip(pages, book.guesses("types", votes["types"]), book.guesses("starts", votes["starts"]), strict=True)
    found = []
    for page, kind, start in guesses:
        row, said = (PageRow(page), None) if rules_alone else (ws.pages.get(page), ws.labels.pages(*page).get(page))
        starts = _suggested_start(row.verdict, start, said)
        if said and said.page_type:
            found.append(Suggestion(page, said.page_type, "label", 1.0, starts))
        else:
            found.append(Suggestion(page, *_suggested_type(row.verdict, names.get(row.cluster or 0, ""), kind), starts))
    return found


def _unrefuted_names(ws: Workspace) -> dict[int, str]:
    """A name stops pre-filling once people have mostly given the cluster's pages another type."""
    named = [cluster for cluster in clusters(ws) if cluster.name] if cluster_names(ws) else []
    spelt = Spellings(kind for cluster in named for kind in cluster.labels)
    return {
        cluster.id: name
        for cluster in named
        if 2 * cluster.labels.get(name := spelt(cluster.name), 0) >= cluster.labelled
    }


def _suggested_start(verdict: PageVerdict | None, ruled: Guess | None, said: PageLabel | None) -> bool | None:
    if said and said.starts_document is not None:
        return said.starts_document
    if ruled and not (verdict and verdict.scores):
        return ruled.answer == STARTS
    return verdict.starts_document if verdict else None


def _suggested_type(verdict: PageVerdict | None, name: str, ruled: Guess | None) -> tuple[str, Source, float | None]:
    # A verdict that still rests on a label is out of date here, for that label has been undone.
    if verdict and verdict.page_type != UNKNOWN and not verdict.labelled:
        if verdict.page_type not in verdict.scores:
            return verdict.page_type, "document", None
        # The model cannot have weighed a type that it has never been taught, so it does not outrank such a name.
        if not name or Spellings(verdict.scores)(name) in verdict.scores:
            return verdict.page_type, "model", verdict.confidence
    if name:
        return name, "cluster", None
    return (ruled.answer, "rules", ruled.probability) if ruled else ("", "", None)


def line_suggestions(ws: Workspace, page: PageId, rules_alone: bool = False) -> list[LineSuggestion]:
    """The page's lines in reading order, each with the tagger's label, else the rules', else its Layex role.

    A line that the tagger divides, as between a key and its value, comes in those parts.
    """
    if not (parsed := ws.parsed(page)):
        return []
    from unbinder.predict.regions.anchoring import apply_labels

    stored = ws.results.get(stages.TAGS, page) or Tags()
    # Stored tags may still hold labels that have since been undone.
    predicted = Tags(tuple(region for region in stored.regions if not region.labelled))
    tags = Tags() if rules_alone else apply_labels(parsed, predicted, ws.labels.regions(*page), ())
    tag_of = {word: region for region in tags.regions for word in region.words}
    book = Rulebook(ws)
    lines, fired = book.line_votes(parsed)
    found = []
    for each, guess in zip(lines, book.guesses("lines", fired), strict=True):
        for tag, words in groupby(each.line.words, tag_of.get):
            place = _place(parsed, list(words))
            if tag:
                found.append(LineSuggestion(*place, tag.label, "label" if tag.labelled else "model", tag.confidence))
            elif guess:
                found.append(LineSuggestion(*place, guess.answer, "rules", guess.probability))
            else:
                role = "" if rules_alone else each.role
                found.append(LineSuggestion(*place, role, "layex" if role else "", None))
    return found


def _place(page: ParsedPage, indexes: Sequence[int]) -> tuple[Box, str]:
    words = [page.reading.words[index] for index in indexes]
    return shown(page.reading.frame, enclose(word.box for word in words)), " ".join(word.text for word in words)


def suggested_labels(ws: Workspace, page: PageId) -> list[Label]:
    """The page's suggestions in the shape of labels, for a tool that shows them apart from people's work."""
    (whole,) = suggestions(ws, [page])
    lines = (line for line in line_suggestions(ws, page) if line.label and line.source != "label")
    regions = (RegionLabel(page, (line.box,), line.label) for line in lines)
    return [PageLabel(page, whole.page_type or None, whole.starts_document), *regions]
