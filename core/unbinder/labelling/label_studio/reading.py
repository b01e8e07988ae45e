"""Labels from a Label Studio export. Only annotations that people submitted count: predictions never do."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from unbinder.errors import UnbinderError
from unbinder.geometry import Box, Frame, enclose
from unbinder.labelling.label_rows import NO, YES
from unbinder.labelling.label_studio.vocabulary import IMAGE, START, STARTS, TYPE, PlacedLabel, fingerprint
from unbinder.pipeline import stages
from unbinder.records.documents import UNKNOWN, PageId
from unbinder.records.labels import OTHER, LinkLabel, PageLabel, RegionLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.file_names import FileNames

Percent = Annotated[FiniteFloat, Field(ge=-1000, le=1000)]
_UPLOAD_PREFIX = re.compile(r"(?<=/)[0-9a-f]{8}-(?=[^/]+$)")


class Value(BaseModel):
    x: Percent | None = None
    y: Percent = 0
    width: Percent | None = None
    height: Percent = 0
    rotation: FiniteFloat = 0
    labels: list[str] = Field(default=[], validation_alias=AliasChoices("rectanglelabels", "labels"))
    choices: list[str] = []


class Result(BaseModel):
    id: str = ""
    type: str
    from_name: str = ""
    value: Value = Value()
    parent: str | None = Field(None, alias="parentID")
    from_id: str = ""
    to_id: str = ""
    direction: str = "right"


class Annotation(BaseModel):
    result: list[Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None


class Data(BaseModel):
    fileid: str = ""
    file: str = ""
    image: str = Field("", validation_alias=AliasChoices(IMAGE, "ocr"))
    page: int | None = None
    exported: dict[str, str] = {}


class Task(BaseModel):
    data: Data
    annotations: list[Annotation] = []


@dataclass(frozen=True, slots=True)
class Imported:
    tasks: int
    annotated: int
    labels: int
    changed: int
    """Labels that are new, different or withdrawn."""
    passed_over: int
    """Further annotations of the same task, and results of kinds that have no counterpart here."""


def import_tasks(ws: Workspace, path: Path, who: str) -> Imported:
    """Store the labels, all or none. Of a task's annotations, the ground truth counts, or else the newest."""
    tasks, reader = _tasks(path), _TaskReader(ws)
    added: list[PlacedLabel] = []
    withdrawn: list[PlacedLabel] = []
    annotated = count = 0
    for number, task in enumerate(tasks, 1):
        if not (submitted := [annotation for annotation in task.annotations if not annotation.was_cancelled]):
            continue
        chosen = max(reversed(submitted), key=lambda each: (each.ground_truth, each.updated_at or ""))
        try:
            page = reader.page(task.data)
            labels = {fingerprint(label): label for label in reader.labels(page, task.data, chosen.result)}
        except UnbinderError as error:
            raise UnbinderError(f"{path}, task {number}: {error}. Nothing was imported.") from None
        # A label that comes back as it left must not undo what was done to it here in the meantime.
        untouched = task.data.exported.keys() & _ever_given(ws, page)
        added += (label for key, label in labels.items() if key not in untouched)
        deleted = task.data.exported.keys() - labels.keys()
        standing: list[PlacedLabel] = [*ws.labels.pages(*page).values(), *ws.labels.regions(*page)]
        withdrawn += (label for label in [*standing, *ws.labels.links(*page)] if fingerprint(label) in deleted)
        annotated += 1
        count += len(labels)
        reader.passed_over += len(submitted) - 1
    change = ws.labels.add(added, who, origin=path.name, withdraw=withdrawn)
    return Imported(len(tasks), annotated, count, change.stored, reader.passed_over)


def _tasks(path: Path) -> list[Task]:
    try:
        content = json.loads(path.read_bytes())
        return TypeAdapter(list[Task]).validate_python([content] if isinstance(content, dict) else content)
    except OSError as error:
        raise UnbinderError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the file"
        cause = f"{place}: {fault['msg']}"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise UnbinderError(f"{path} is not a list of Label Studio tasks ({cause}). Export as JSON, not JSON-MIN or CSV.")


def _ever_given(ws: Workspace, page: PageId) -> set[str]:
    kinds: tuple[Any, ...] = (PageLabel, RegionLabel, LinkLabel)
    return {fingerprint(each.label) for kind in kinds for each in ws.labels.history(kind, page) if each.label}


class _TaskReader:
    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.names = FileNames(ws.files)
        self.passed_over = 0
        self.type_name = Spellings([UNKNOWN, *(label.page_type for label in ws.labels.pages().values())])
        self.region_name = Spellings([OTHER, *(region.label for region in ws.labels.regions())])

    def page(self, data: Data) -> PageId:
        picture = _UPLOAD_PREFIX.sub("", unquote(data.image).replace("?d=", ""))
        file = self.ws.files.get(self.names.fileid(data.fileid or data.file or picture))
        if data.page is None and file.pages > 1:
            raise UnbinderError(f"{file.name} has {file.pages} pages, and the task's data has no `page`")
        if not 1 <= (number := 1 if data.page is None else data.page) <= file.pages:
            raise UnbinderError(f"{file.name} has no page {number}; its pages are 1 to {file.pages}")
        return PageId(file.fileid, number)

    def labels(self, page: PageId, data: Data, results: Sequence[Result]) -> Iterator[PlacedLabel]:
        boxed = [r for r in results if r.value.labels and r.value.x is not None and r.value.width is not None]
        chosen = [r for r in results if r.type == "choices" and r.value.x is None and r.value.choices]
        relations = [r for r in results if r.type == "relation"]
        self.passed_over += len(results) - len(boxed) - len(chosen) - len(relations)
        yield from self._page_label(page, chosen)
        regions = self._regions(page, data, boxed)
        yield from dict.fromkeys(regions.values())
        for relation in relations:
            ends = (relation.from_id, relation.to_id)
            key, value = map(regions.get, reversed(ends) if relation.direction == "left" else ends)
            if key and value:
                yield LinkLabel(page, key.boxes, value.boxes)
            else:
                self.passed_over += 1

    def _page_label(self, page: PageId, chosen: Sequence[Result]) -> Iterator[PageLabel]:
        kinds = [r for r in chosen if r.from_name == TYPE] or [r for r in chosen if r.from_name != START]
        starts = None
        for choice in (r.value.choices[0].casefold() for r in chosen if r.from_name == START):
            if choice not in {*STARTS.values(), *YES, *NO}:
                raise UnbinderError(f"{START} is {choice!r}; offer {' and '.join(map(repr, STARTS.values()))}")
            starts = choice in {STARTS[True], *YES}
        if len(types := [self.type_name(choice) for r in kinds for choice in r.value.choices]) > 1:
            raise UnbinderError(f"a page has one type, and {' and '.join(types)} are chosen; name that tag {TYPE}")
        kind = next((name for name in types if name and name != UNKNOWN), None)
        if kind or starts is not None:
            yield PageLabel(page, kind, starts)

    def _regions(self, page: PageId, data: Data, boxed: Sequence[Result]) -> dict[str, RegionLabel]:
        """The region of each box, by its id. A box nested under another of the same label joins that region."""
        if not boxed:
            return {}
        if not (reading := self.ws.results.get(stages.READ, page)) or reading.status == "failed":
            raise UnbinderError(f"page {page.number} has not been read, so its size is not known; `unbinder run` first")
        named = {r.id or f"box {at}": (r, self.region_name(r.value.labels[0])) for at, r in enumerate(boxed)}
        heads: dict[str, str] = {}
        regions: dict[str, RegionLabel] = {}
        for key, (result, name) in named.items():
            head = result.parent if result.parent in named and named[result.parent][1] == name else key
            heads[key] = head
            region = regions.get(head) or RegionLabel(page, (), name, data.exported.get(head, ""))
            regions[head] = replace(region, boxes=(*region.boxes, _box(result.value, reading.frame)))
        return {key: regions[head] for key, head in heads.items()}


def _box(value: Value, frame: Frame) -> Box:
    """The box around a rectangle, which Label Studio turns clockwise about its top left corner."""
    left, width = (frame.width * (percent or 0) / 100 for percent in (value.x, value.width))
    top, height = (frame.height * percent / 100 for percent in (value.y, value.height))
    cos, sin = math.cos(math.radians(value.rotation)), math.sin(math.radians(value.rotation))
    corners = ((left + x * cos - y * sin, top + x * sin + y * cos) for x in (0, width) for y in (0, height))
    return enclose(Box(x, y, x, y) for x, y in corners).rounded()
