"""What to pre-fill for a page or a line. A suggestion is never a label until a person confirms it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from unbinder.discovery import cluster_names, clusters
from unbinder.geometry import Box, enclose
from unbinder.labelling.rules.label_model import Guess
from unbinder.labelling.rules.workspace_rules import STARTS, WorkspaceRules
from unbinder.pipeline import stages
from unbinder.predict.regions.anchoring import apply_labels, word_owners
from unbinder.records.documents import UNKNOWN, PageId, PageVerdict, ParsedPage
from unbinder.records.labels import Label, LinkLabel, PageLabel, RegionLabel
from unbinder.records.page_view import shown
from unbinder.records.tags import Link, Tags
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.pages import PageRow

Source = Literal["", "model", "cluster", "rules", "document", "layex", "label"]


@dataclass(frozen=True, slots=True)
class PageSuggestion:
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
    region: int | None = None
    """The same for all the lines of one of the tagger's regions, or of a person's."""


def suggestions(ws: Workspace, pages: Sequence[PageId], rules_alone: bool = False) -> list[PageSuggestion]:
    """A suggestion for each page: from the model, else from its cluster's name, else from the rules."""
    names, rules = _unrefuted_names(ws), WorkspaceRules(ws)
    votes = rules.page_votes(pages)
    guesses = zip(pages, rules.guesses("types", votes["types"]), rules.guesses("starts", votes["starts"]), strict=True)
    found = []
    for page, kind, start in guesses:
        row = PageRow(page) if rules_alone else ws.pages.get(page)
        said = None if rules_alone else ws.labels.pages(*page).get(page)
        starts = _suggested_start(row.verdict, start, said)
        if said and said.page_type:
            found.append(PageSuggestion(page, said.page_type, "label", 1.0, starts))
        else:
            found.append(
                PageSuggestion(page, *_suggested_type(row.verdict, names.get(row.cluster or 0, ""), kind), starts)
            )
    return found


def _unrefuted_names(ws: Workspace) -> dict[int, str]:
    """The clusters' names, but for those whose pages people have mostly given another type."""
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


def line_suggestions(
    ws: Workspace, page: PageId, rules_alone: bool = False, rules: WorkspaceRules | None = None
) -> list[LineSuggestion]:
    """The page's lines in reading order, each with the tagger's label, else the rules', else its Layex role.

    A line that the tagger divides, as between a key and its value, comes in those parts. Give `rules` to spare
    loading them for each of many pages.
    """
    if not (parsed := ws.parsed(page)):
        return []
    tags = Tags() if rules_alone else _tags_now(ws, parsed)
    region_of = {word: number for number, region in enumerate(tags.regions) for word in region.words}
    rules = rules or WorkspaceRules(ws)
    lines, fired = rules.line_votes(parsed)
    found = []
    for each, guess in zip(lines, rules.guesses("lines", fired), strict=True):
        for number, words in groupby(each.line.words, region_of.get):
            place = _place(parsed, list(words))
            if number is not None:
                tag = tags.regions[number]
                source: Source = "label" if tag.labelled else "model"
                found.append(LineSuggestion(*place, tag.label, source, tag.confidence, number))
            elif guess:
                found.append(LineSuggestion(*place, guess.answer, "rules", guess.probability))
            else:
                role = "" if rules_alone else each.role
                found.append(LineSuggestion(*place, role, "layex" if role else "", None))
    return found


def suggested_links(ws: Workspace, page: PageId, lines: Sequence[LineSuggestion]) -> list[LinkLabel]:
    """The tagger's links that nobody has given yet. Each end has a labelled region's boxes, or those of its `lines`."""
    if not (parsed := ws.parsed(page)):
        return []
    tags = _tags_now(ws, parsed)
    regions = ws.labels.regions(*page)
    given = ws.labels.links(*page)
    owners = word_owners(parsed, [region.boxes for region in regions])

    def boxes(number: int) -> tuple[Box, ...]:
        if (tag := tags.regions[number]).labelled:
            return regions[owners[tag.words[0]]].boxes
        return tuple(line.box for line in lines if line.region == number)

    links = (LinkLabel(page, boxes(link.key), boxes(link.value)) for link in tags.links)
    return [link for link in links if link.key and link.value and link not in given]


def _tags_now(ws: Workspace, page: ParsedPage) -> Tags:
    """The tagger's tags under today's labels. Stored tags may still hold labels that have since been undone."""
    stored = ws.results.get(stages.TAGS, page.id) or Tags()
    predicted = {at: region for at, region in enumerate(stored.regions) if not region.labelled}
    places = {at: place for place, at in enumerate(predicted)}
    links = (link for link in stored.links if link.key in places and link.value in places)
    tags = Tags(tuple(predicted.values()), tuple(Link(places[x.key], places[x.value], x.confidence) for x in links))
    return apply_labels(page, tags, ws.labels.regions(*page.id), ws.labels.links(*page.id))


def _place(page: ParsedPage, indexes: Sequence[int]) -> tuple[Box, str]:
    words = [page.reading.words[index] for index in indexes]
    return shown(page.reading.frame, enclose(word.box for word in words)), " ".join(word.text for word in words)


def suggested_labels(ws: Workspace, page: PageId) -> list[Label]:
    """The page's suggestions in the shape of labels, for a tool that shows them apart from people's work."""
    (whole,) = suggestions(ws, [page])
    lines = (line for line in line_suggestions(ws, page) if line.label and line.source != "label")
    regions = (RegionLabel(page, (line.box,), line.label) for line in lines)
    return [PageLabel(page, whole.page_type or None, whole.starts_document), *regions]
