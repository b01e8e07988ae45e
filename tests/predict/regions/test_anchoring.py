from dataclasses import replace

import pytest
from drawing import saved, scanned, typed
from labelled_pages import Draft, form, spelt

from unbinder.geometry import Box, Frame
from unbinder.predict.regions.anchoring import apply_labels, fully_labelled, misfits
from unbinder.records.labels import LinkLabel, RegionLabel
from unbinder.records.tags import Link, TaggedRegion, Tags
from unbinder.workspace import Workspace
from unbinder_serving import api


def test_a_persons_label_outranks_the_models_and_the_rest_of_the_page_keeps_its_tags():
    draft = Draft()
    draft.write(60, 100, "vessel:")
    draft.write(120, 100, "amber")
    draft.label("stamp", draft.write(200, 100, "copy"))
    guessed = Tags((TaggedRegion("key", (0,), 0.9), TaggedRegion("value", (1, 2), 0.6)), (Link(0, 1, 0.7),))

    tags = apply_labels(draft.page, guessed, draft.regions, [])

    assert spelt(draft.page, tags) == (
        [("key", "vessel:"), ("stamp", "copy"), ("value", "amber")],
        [("vessel:", "amber")],
    )
    assert [region.label for region in tags.regions if region.labelled] == ["stamp"]
    assert not fully_labelled(draft.page, draft.regions)


def test_a_persons_link_replaces_the_models_link_to_that_value():
    draft = Draft()
    _, cargo, value = (draft.write(60, y, text) for y, text in ((100, "vessel:"), (120, "cargo:"), (140, "amber")))
    regions = tuple(TaggedRegion(label, (word,), 0.9) for word, label in enumerate(["key", "key", "value"]))

    tags = apply_labels(draft.page, Tags(regions, (Link(0, 2, 0.7),)), [], [LinkLabel(draft.id, (cargo,), (value,))])

    assert spelt(draft.page, tags)[1] == [("cargo:", "amber")]


def test_a_box_of_other_around_the_page_takes_only_what_is_left():
    (draft,) = form(1)
    before = spelt(draft.page, apply_labels(draft.page, Tags(), draft.regions, draft.links))
    draft.label("other", Box(0, 0, 612, 792))

    assert spelt(draft.page, apply_labels(draft.page, Tags(), draft.regions, draft.links)) == before
    assert misfits(draft.page, draft.regions) == []
    assert fully_labelled(draft.page, draft.regions)


def test_labels_without_a_word_of_their_own_are_listed_for_review():
    draft = Draft()
    draft.write(60, 100, "vessel:amber")
    for label, box in (("key", Box(60, 100, 102, 110)), ("value", Box(104, 100, 132, 110)), ("seal", Box(0, 0, 9, 9))):
        draft.label(label, box)

    assert [region.label for region in misfits(draft.page, draft.regions)] == ["value", "seal"]
    assert misfits(Draft().page, draft.regions) == draft.regions


def test_labels_are_drawn_on_the_page_as_shown_and_not_as_set_upright():
    draft = Draft()
    box, frame = draft.write(60, 100, "amber"), Frame(792, 612, turn=90)
    page = replace(draft.page, reading=replace(draft.page.reading, frame=frame))

    tags = apply_labels(page, Tags(), [RegionLabel(page.id, (frame.to_page(box),), "value")], [])

    assert spelt(page, tags)[0] == [("value", "amber")]


@pytest.mark.parametrize(("engine", "dpi"), [("tesseract", 150), ("tesseract", 300), ("rapidocr", 150)])
def test_labels_survive_ocr_at_another_resolution_or_with_another_engine(tmp_path, engine, dpi):
    pdf = typed("Harbour return\nVessel:      Northern Star\nCargo:      timber", size=14, width=320, height=200)
    texts = {"Harbour return": "title", "Vessel:": "key", "Northern Star": "value", "Cargo:": "key", "timber": "value"}
    boxes = {text: (Box(*pdf[0].search_for(text)[0]),) for text in texts}
    (tmp_path / "ws").mkdir()
    (tmp_path / "ws/unbinder.yaml").write_text(f"reading: {{engine: {engine}}}")
    with Workspace(tmp_path / "ws") as ws:
        api.run(ws, [saved(scanned(pdf, dpi), tmp_path / "scan.pdf")], workers=1)
        page = ws.parsed(next(ws.page_ids()))
    regions = [RegionLabel(page.id, boxes[text], label) for text, label in texts.items()]

    tags = apply_labels(page, Tags(), regions, [LinkLabel(page.id, boxes["Vessel:"], boxes["Northern Star"])])

    assert spelt(page, tags) == (sorted((label, text) for text, label in texts.items()), [("Vessel:", "Northern Star")])
    assert misfits(page, regions) == []
