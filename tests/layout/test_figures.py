import io

import cv2
import numpy as np
import pymupdf
import pytest
from drawing import saved, scanned
from PIL import Image

from unbinder.config import Settings
from unbinder.layout.figures.classifier import classify
from unbinder.layout.figures.segments import segment_angles
from unbinder.layout.page import find_layout
from unbinder.reading.page import PageReader
from unbinder.reading.source import open_source
from unbinder_training.figures import examples, fit
from unbinder_training.generated.figures import generate_figure

PARAGRAPH = "The clerk read out every entry in the register while the officers took their notes. " * 4


def report(draw):
    pdf = pymupdf.open()
    page = pdf.new_page(width=612, height=792)
    page.insert_textbox((72, 72, 540, 150), PARAGRAPH, fontsize=11)
    draw(page)
    page.insert_textbox((72, 460, 540, 540), PARAGRAPH, fontsize=11)
    return pdf


def gridded_chart(page):
    for step in range(6):
        page.draw_line((150, 180 + 40 * step), (450, 180 + 40 * step), width=0.6)
        page.draw_line((150 + 60 * step, 180), (150 + 60 * step, 380), width=0.6)
        page.insert_text((125, 184 + 40 * step), str(600 - 100 * step), fontsize=10)
        page.insert_text((139 + 60 * step, 397), str(2015 + step), fontsize=10)
    page.draw_polyline([(150, 360), (210, 290), (270, 320), (330, 215), (390, 250), (450, 190)], width=2)


def photograph(page):
    Image.fromarray(generate_figure("photo", np.random.default_rng(7)).image.pixels).save(png := io.BytesIO(), "PNG")
    page.insert_image((150, 170, 450, 420), stream=png.getvalue())


def framed_text(page):
    page.draw_rect((90, 180, 520, 300), radius=0.1, fill=(0.85, 0.85, 0.85))
    page.insert_textbox((100, 190, 510, 290), PARAGRAPH, fontsize=11)


def layout_of(pdf, tmp_path, **layout):
    settings = Settings(layout=layout)
    source = open_source(saved(pdf, tmp_path / "page.pdf"))
    return find_layout(*PageReader(settings.reading, "cpu").read(source, 1), settings.layout)


@pytest.mark.parametrize("medium", [lambda pdf: pdf, scanned], ids=["digital", "scanned"])
@pytest.mark.parametrize(("draw", "kind"), [(gridded_chart, "chart"), (photograph, "photo"), (framed_text, "text")])
def test_a_figure_is_one_region_between_its_paragraphs(draw, kind, medium, tmp_path):
    # OCR may read a stray letter into the corner of a frame.
    regions = [r for r in layout_of(medium(report(draw)), tmp_path).regions if r.kind != "text" or len(r.text) > 1]
    assert [region.kind for region in regions] == ["text", kind, "text"]


def test_a_chart_owns_its_scales(tmp_path):
    chart = layout_of(report(gridded_chart), tmp_path).regions[1]
    assert {"600", "100", "2015", "2020"} <= set(chart.text.split())


def test_the_scattered_parts_of_a_captioned_figure_are_one_region(tmp_path):
    def draw(page):
        for x in (130, 300, 470):
            page.draw_polyline([(x - 25, 380), (x, 320), (x + 25, 380), (x - 25, 345), (x + 25, 345)], closePath=True)
        page.insert_text((200, 410), "Figure 2. The three badges that were found", fontsize=11)

    regions = layout_of(report(draw), tmp_path).regions
    assert [region.box.width > 380 for region in regions if not region.lines] == [True]


def test_figures_can_be_turned_off(tmp_path):
    assert [region.kind for region in layout_of(report(photograph), tmp_path, figures=False).regions] == ["text"] * 2


def test_a_digital_page_of_text_is_never_drawn(tmp_path):
    settings = Settings()
    source = open_source(saved(report(lambda page: None), tmp_path / "page.pdf"))
    reading, _ = PageReader(settings.reading, "cpu").read(source, 1)
    assert len(find_layout(reading, lambda: pytest.fail("the page was drawn"), settings.layout).regions) == 2


def test_straight_segments_are_found_at_their_angles_and_curves_are_not():
    ink = np.zeros((300, 300), np.uint8)
    for start, end in (((10, 10), (200, 10)), ((10, 30), (10, 200)), ((40, 40), (140, 98))):
        cv2.line(ink, start, end, 1, 2)
    cv2.circle(ink, (220, 220), 40, 1, 2)
    assert sorted(segment_angles(ink, 30)) == pytest.approx([0, 30, 90], abs=1)


def test_the_shipped_classifier_knows_figures_it_was_not_trained_on():
    unseen = examples(per_kind=15, seed=5)
    assert sum(classify(features) == kind for kind, features in unseen) >= 0.85 * len(unseen)
    assert fit(unseen)["kinds"] == ["chart", "drawing", "photo", "table"]


def test_the_shadow_between_a_books_pages_is_no_figure_and_parts_them(tmp_path):
    pdf = pymupdf.open()
    page = pdf.new_page(width=792, height=400)
    for x, place in ((50, "harbour"), (450, "market")):
        page.insert_text((x, 80), [f"the inspector walked through the {place} before noon"] * 8, fontsize=12)
    for half in range(24, 0, -2):
        page.draw_rect((396 - half, 0, 396 + half, 400), color=None, fill=[0.2 + half / 32] * 3)
    layout = layout_of(scanned(pdf), tmp_path)
    assert [word for word in layout.text.split() if word in ("harbour", "market")] == ["harbour"] * 8 + ["market"] * 8
    assert {region.kind for region in layout.regions} == {"text"}
