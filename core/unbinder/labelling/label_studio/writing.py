"""Pages as Label Studio tasks: people's labels become annotations, and suggestions become predictions."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

from lxml import etree
from lxml.builder import E
from PIL import Image, ImageDraw

from unbinder.errors import UnbinderError
from unbinder.geometry import Box, Frame
from unbinder.labelling.label_studio.vocabulary import IMAGE, REGION, START, STARTS, TYPE, PlacedLabel, fingerprint
from unbinder.progress import SILENT, Progress
from unbinder.reading.render import page_image
from unbinder.reading.source import Source, open_source
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.labels import OTHER, Label, LinkLabel, PageLabel, RegionLabel
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import output_file
from unbinder.writing import whole_or_absent

IMAGE_SIDE = 1650
LETTER_ASPECT = 1.8
"""A font's size over the usual width of its letters."""
TASKS, INTERFACE = "tasks.json", "interface.xml"

Json = dict[str, Any]


def labelled_pages(ws: Workspace) -> list[PageId]:
    labelled = {*ws.labels.pages(), *(region.page for region in ws.labels.regions())}
    return [page for page in ws.page_ids() if page in labelled]


def export_tasks(
    ws: Workspace,
    pages: Sequence[PageId],
    folder: Path,
    suggest: Callable[[PageId], Sequence[Label]] = lambda _: (),
    progress: Progress = SILENT,
) -> int:
    """Write the tasks, their pictures and the labelling interface. Pages that could not be read are left out."""
    if not pages:
        raise UnbinderError("there are no labelled pages to export; draw some with `unbinder sample` and give --sample")
    (folder / "images").mkdir(mode=0o700, parents=True, exist_ok=True)
    types = {label.page_type for label in ws.labels.pages().values()}
    region_labels = {OTHER, *(region.label for region in ws.labels.regions())}
    tasks = []
    progress.start("Drawing pages", len(pages))
    for fileid, run in groupby(pages, key=lambda page: page.fileid):
        with closing(open_source(ws.files.original(fileid))) as source:
            for page in filter(None, map(ws.parsed, run)):
                if page.reading.status != "failed":
                    image = f"images/{fileid}-{page.id.number}.jpg"
                    ws.history.note_copy(folder / image, [fileid])
                    with output_file(ws, folder / image) as path, path.open("wb") as out:
                        _picture(source, page).save(out, "JPEG")
                    suggested = suggest(page.id)
                    types.update(label.page_type for label in suggested if isinstance(label, PageLabel))
                    region_labels.update(label.label for label in suggested if isinstance(label, RegionLabel))
                    tasks.append(_task(ws, page, ws.files.name(fileid), image, suggested))
                progress.advance()
    with whole_or_absent(folder / TASKS) as draft:
        draft.write_text(json.dumps(tasks))
    (folder / INTERFACE).write_bytes(_interface(set(filter(None, types)), region_labels))
    return len(tasks)


def _picture(source: Source, page: ParsedPage) -> Image.Image:
    """The page without covered text. hOCR has no picture, so its words are typed where they stood."""
    if image := page_image(source, page.id.number, page.reading, IMAGE_SIDE):
        return Image.fromarray(image.pixels)
    frame = page.reading.frame
    scale = IMAGE_SIDE / max(frame.width, frame.height, 1)
    picture = Image.new("L", (max(1, round(frame.width * scale)), max(1, round(frame.height * scale))), 255)
    pen = ImageDraw.Draw(picture)
    for word in page.reading.words:
        box = frame.to_page(word.box).scaled(scale)
        size = min(box.height, LETTER_ASPECT * box.width / max(1, len(word.text)), IMAGE_SIDE)
        pen.text((box.x0, box.y0), word.text, fill=0, font_size=max(1, round(size)))
    return picture


def _task(ws: Workspace, page: ParsedPage, name: str, image: str, suggested: Sequence[Label]) -> Json:
    regions = ws.labels.regions(*page.id)
    outlines = {frozenset(region.boxes) for region in regions}
    links = [link for link in ws.labels.links(*page.id) if {frozenset(link.key), frozenset(link.value)} <= outlines]
    given: list[PlacedLabel] = [*ws.labels.pages(*page.id).values(), *regions, *links]
    data = {
        IMAGE: f"/data/local-files/?d={image}",
        "file": name,
        "page": page.id.number,
        "fileid": page.id.fileid,
        # With this, an import can tell what was changed or deleted there from what was changed here meanwhile.
        "exported": {fingerprint(label): getattr(label, "number", "") for label in given},
    }
    annotation, prediction = (list(_results(labels, page.reading.frame)) for labels in (given, suggested))
    return {
        "data": data,
        "annotations": [{"result": annotation}] if annotation else [],
        "predictions": [{"model_version": "unbinder", "result": prediction}] if prediction else [],
    }


def _results(labels: Sequence[Label], frame: Frame) -> Iterator[Json]:
    ids = {frozenset(label.boxes): fingerprint(label) for label in labels if isinstance(label, RegionLabel)}
    for label in labels:
        match label:
            case PageLabel():
                start = None if label.starts_document is None else STARTS[label.starts_document]
                for tag, choice in ((TYPE, label.page_type), (START, start)):
                    if choice:
                        yield {"id": tag, **_of(tag, "choices"), "value": {"choices": [choice]}}
            case RegionLabel():
                first = fingerprint(label)
                for number, box in enumerate(label.boxes):
                    identity = {"id": f"{first}-{number}", "parentID": first} if number else {"id": first}
                    value = {**_percentages(box.rounded(), frame), "rotation": 0, "rectanglelabels": [label.label]}
                    yield {**identity, **_of(REGION, "rectanglelabels"), "value": value}
            case LinkLabel():
                key, value_id = ids[frozenset(label.key)], ids[frozenset(label.value)]
                yield {"type": "relation", "from_id": key, "to_id": value_id, "direction": "right"}


def _of(tag: str, kind: str) -> Json:
    return {"from_name": tag, "to_name": IMAGE, "type": kind}


def _percentages(box: Box, frame: Frame) -> Json:
    across, down = 100 / frame.width, 100 / frame.height
    return {"x": box.x0 * across, "y": box.y0 * down, "width": box.width * across, "height": box.height * down}


def _interface(types: Collection[str], region_labels: Collection[str]) -> bytes:
    def choices(name: str, values: Collection[str]) -> Any:
        return E.Choices(*(E.Choice(value=value) for value in values), name=name, toName=IMAGE, showInline="true")

    view = E.View(
        choices(TYPE, sorted(types) or [OTHER]),
        choices(START, STARTS.values()),
        E.RectangleLabels(*(E.Label(value=name) for name in sorted(region_labels)), name=REGION, toName=IMAGE),
        E.Image(name=IMAGE, value=f"${IMAGE}", zoomControl="true"),
    )
    return etree.tostring(view, pretty_print=True, encoding="utf-8")
