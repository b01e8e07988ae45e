"""Publishing changes no pixel that a person saw, and keeps none that gives covered text away."""

import csv
import io
import random
from contextlib import closing

import cv2
import numpy as np
import pymupdf
import pytest
from drawing import picture, saved, scanned, typed
from in_process import run
from PIL import Image

from unbinder.export.painting.pictures import safe_picture
from unbinder.export.searchable import append_page
from unbinder.geometry import Box, Frame
from unbinder.payload import from_json
from unbinder.pipeline import parse_file
from unbinder.reading.pixels import window
from unbinder.reading.source import open_source
from unbinder.reading.withheld import split_layer
from unbinder.records.reading import PageImage, Reading, Redaction, Word
from unbinder.workspace import Workspace
from unbinder_serving import api

PROSE = "The witness was {} who lives nearby\n" + "Officers searched the quiet house on Tuesday morning\n" * 5
NAME = pymupdf.Rect(162, 78, 220, 94)


def photograph(rng):
    noise = np.random.default_rng(rng.randrange(99)).integers(90, 200, (3, 8), np.uint8)
    Image.fromarray(noise).resize((160, 60), Image.Resampling.BICUBIC).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def cover(page, box, rng):
    """Hides what is in the box in one of the ways that agencies do, and perhaps prints on the cover."""
    tone = rng.choice([0, 0, 0.7, 1, None])
    if tone is None:
        page.insert_image(box, stream=photograph(rng), keep_proportion=False)
        return
    page.draw_rect(box, color=rng.choice([None, 0]), fill=tone)
    if printed := rng.choice(["", "(b)(6)", "(b)(6)", "nobody"]):
        page.insert_text((box.x0 + 2, box.y1 - 4), printed, fontsize=rng.uniform(7, 10), color=float(tone < 0.5))


def published(path):
    with pymupdf.open() as pdf, closing(open_source(path)) as source:
        (page,) = parse_file(path)
        append_page(pdf, source, page)
        return page.reading, np.array(picture(pymupdf.open(stream=pdf.tobytes())[0]), np.int16)


def drawn(path, reading, side=1584):
    """The picture that is published, and a plain drawing of the same size."""
    with closing(open_source(path)) as source:
        safe = safe_picture(source, 1, reading, side)
        return safe.pixels.astype(np.int16), source.draw(1, safe.scale).pixels.astype(np.int16)


@pytest.mark.parametrize("seed", range(16))
def test_publishing_changes_no_pixel_that_a_person_saw(tmp_path, seed):
    rng = random.Random(seed)
    pdf = typed(PROSE.format("Zorvane"), height=300, width=420)
    for word in ("Zorvane", "searched", "Tuesday"):
        cover(pdf[0], pymupdf.Rect(Box(*rng.choice(pdf[0].search_for(word))).padded(1, 0)), rng)
    pdf[0].insert_text((rng.uniform(72, 200), rng.uniform(100, 170)), "never painted", render_mode=3)
    pdf[0].set_rotation(rng.choice([0, 90, 180]))
    (page,) = parse_file(path := saved(pdf, tmp_path / "in.pdf"))
    safe, plain = drawn(path, page.reading, side=(side := rng.randrange(800, 1400)))
    assert page.reading.covered_text
    changed = np.abs(safe - plain).max(axis=2) > 32
    # A pasted picture may be the word itself, blurred, and then it is blacked out.
    pasted = [Box(*image["bbox"]) for image in pdf[0].get_image_info()]
    for blur in (each for each in page.reading.redactions if each.style == "obscured"):
        assert any(blur.box.share_inside(box) > 0.9 for box in pasted)
        box = blur.shown(page.reading.frame).scaled(side / 420)
        assert not safe[window(box.padded(-1))].any()
        changed[window(box.padded(2))] = False
    assert not changed.any()


def test_a_code_on_a_box_over_live_text_is_in_the_published_file(tmp_path):
    pdf = typed(PROSE.format("Zorvane"))
    pdf[0].draw_rect(box := pdf[0].search_for("Zorvane")[0], fill=0)
    pdf[0].insert_text((box.x0 + 4, 89), "(b)(6)", fontsize=10, color=1)
    _, out = published(saved(pdf, tmp_path / "in.pdf"))
    changed = np.abs(out - np.array(picture(pdf[0]))) > 128
    assert not cv2.erode(changed.astype(np.uint8), np.ones((2, 2), np.uint8)).any()


def test_a_layer_word_that_is_flagged_takes_no_print_with_it(tmp_path):
    original = typed(PROSE.format("Zorvane"), height=300, width=420)
    original[0].draw_rect((60, 200, 330, 240), fill=0)
    pdf = scanned(original)
    pdf[0].insert_text((92, 232), "Zorvane", fontsize=56, render_mode=3)
    (page,) = parse_file(path := saved(pdf, tmp_path / "in.pdf"))
    safe, plain = drawn(path, page.reading)
    assert [covered.cause for covered in page.reading.covered] == ["layer_under_redaction"]
    assert np.abs(safe - plain).max() <= 32


@pytest.mark.parametrize(("printed", "flagged"), [("Zorvane,", False), ("Officers", True)])
def test_a_layer_word_with_a_box_many_lines_high_is_no_secret_if_it_is_printed_there(printed, flagged):
    redactions = [Redaction(Box(0, top, 300, top + 50), "outlined") for top in (10, 120)]
    layer, read = [Word("Zorvane", Box(100, 5, 150, 195))], [Word(printed, Box(110, 80, 150, 92))]
    kept, covered = split_layer(layer, redactions, PageImage(np.full((200, 300), 255, np.uint8), 1), read=read)
    assert (kept, bool(covered)) == ([], flagged)


@pytest.mark.parametrize("scan", [False, True])
def test_nothing_shows_through_a_nearly_opaque_box(tmp_path, scan):
    pdf = typed(PROSE.format("Zorvane"), height=300, width=420)
    box = pdf[0].search_for("Zorvane")[0]
    pdf = scanned(pdf) if scan else pdf
    pdf[0].draw_rect(box, color=None, fill=0, fill_opacity=0.92)
    (page,) = parse_file(path := saved(pdf, tmp_path / "in.pdf"))
    x0, y0, x1, y1 = map(round, Box(*box).padded(-1).scaled(3))
    safe, plain = (pixels[y0:y1, x0:x1] for pixels in drawn(path, page.reading, side=1260))
    assert (np.ptp(plain) > 10, np.ptp(safe)) == (True, 0)


def test_print_under_a_marker_goes_and_print_on_it_stays(tmp_path):
    pixels = np.full((200, 300), 255, np.uint8)
    pixels[50:80, 40:200], pixels[55:75, 60:64], pixels[55:75, 150:154] = 80, 0, 255
    Image.fromarray(pixels).save(path := tmp_path / "in.png")
    reading = Reading("ok", Frame(300, 200), redactions=(Redaction(Box(40, 50, 200, 80), "black"),))
    with closing(open_source(path)) as source:
        safe = safe_picture(source, 1, reading, 300).pixels[..., 0]
    assert np.array_equal(safe, np.where(pixels == 0, 80, pixels))


def test_a_reading_stored_without_causes_still_blacks_out_its_marks(tmp_path):
    pdf = typed(PROSE.format("Zorvane"))
    pdf[0].add_redact_annot(NAME)
    box = list(NAME)
    stored = f'{{"status": "ok", "frame": {{"width": 612, "height": 792}}, "covered": [{box}], '
    reading = from_json(Reading, stored + f'"redactions": [{{"box": {box}, "style": "black"}}]}}')
    safe, _ = drawn(saved(pdf, tmp_path / "in.pdf"), reading)
    assert safe[2 * 78 : 2 * 94, 2 * 162 : 2 * 220].max() == 0


def test_the_place_and_cause_of_covered_text_are_exported_without_its_words(tmp_path):
    pdf = typed(*[PROSE.format("Zorvane Quill")] * 5)
    box = pdf[0].search_for("Zorvane Quill")[0]
    pdf[0].draw_rect(box, fill=0)
    pdf[1].add_redact_annot(box)
    pdf[2].draw_rect(box, color=None, fill=1)
    pdf[2].insert_text((box.x0, 90), "a neighbour", fontsize=11)
    pdf[3].insert_text((box.x0, 400), "Zorvane Quill", color=1)
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(pdf, tmp_path / "in.pdf"))
        api.export(ws, "csv", tmp_path / "out")
    text = (tmp_path / "out/covered.csv").read_text("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines()))
    causes = ["under_redaction", "unapplied_mark", "painted_over", "invisible"]
    assert [(int(row["page"]), row["cause"]) for row in rows] == list(enumerate(causes, 1))
    assert all(Box(*(float(row[edge]) for edge in Box._fields)).iou(Box(*box)) > 0.6 for row in rows[:3])
    assert "Zorvane" not in text
