from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from drawing import picture, saved, scanned, typed
from hypothesis import given
from hypothesis import strategies as st

from unbinder.config.reading import ReadingSettings
from unbinder.execution.calls import ocr_route, run_here
from unbinder.reading.ocr.fixed_shapes import (
    ROW_WIDTH,
    SLOTS,
    from_half_bytes,
    in_full_batches,
    in_half_bytes,
    in_slots,
    pack_lines,
)
from unbinder.reading.ocr.rapid import Rapid
from unbinder.reading.ocr.rapid_networks import CANVAS, LINE_HEIGHT, STEP
from unbinder.reading.page import PageReader
from unbinder.reading.scans.ink import CleanPage
from unbinder.reading.source import open_source

TEXT = "Harbour dues are payable\nCrates 40\nReport number 17-801249 of 05/09/2017"


def spelt(lines):
    return "\n".join(" ".join(word.text for word in line) for line in lines)


def page():
    return CleanPage.of(np.asarray(picture(typed(TEXT, height=160)[0])), 18)


def test_half_precision_reads_what_integers_read():
    halved = Rapid("cpu", {"eng"})
    halved._networks = replace(halved._networks, half=True)
    assert [spelt(engine.read_page(page())) for engine in (halved, Rapid("cpu", {"eng"}))] == [TEXT] * 2


@pytest.fixture
def gpu_calls():
    """The shape of each call to a GPU and the size of its answer, which the CPU gives in its place."""
    calls = []

    def on_the_cpu(call):
        backend = replace(call.network.backend, device="cpu", half=False, fixed_shapes=False)
        answer = run_here(replace(call, network=replace(call.network, backend=backend)))
        calls.append((call.inputs["pixels"].shape[1:], sum(array.nbytes for array in answer)))
        return answer

    token = ocr_route.set(on_the_cpu)
    yield calls
    ocr_route.reset(token)


def test_a_gpu_is_given_fixed_shapes(gpu_calls):
    assert spelt(Rapid("cuda", {"eng"}).read_page(page())) == TEXT
    assert [shape for shape, _ in gpu_calls] == [CANVAS[::-1], (LINE_HEIGHT, ROW_WIDTH)]


def test_a_page_that_needs_every_kind_of_reading_makes_four_calls_to_a_gpu_at_most(gpu_calls, tmp_path):
    codes = ["(b)(5)", "(b)(6)", "(b)(7)(C)", "(b)(7)(E)", "(b)(4)", "(b)(3)"]
    pdf = typed(TEXT + "\nThe fee came to 1,250", width=460, height=460)
    drawn = pdf[0]
    drawn.insert_text((72 + pymupdf.get_text_length("The fee came to 1,250", fontsize=12), 139.5), "3", fontsize=8)
    drawn.insert_text((330, 108), "*", fontsize=12)
    drawn.insert_text((72, 420), "Seen by the warden", fontsize=12, color=(0.85, 0.85, 0.85))
    for row, code in enumerate(codes):
        drawn.draw_rect((72, 180 + 32 * row, 220 + 15 * row, 198 + 32 * row), fill=(0, 0, 0))
        drawn.insert_text((110, 193 + 32 * row), code, fontsize=10, color=(1, 1, 1))
    source = open_source(saved(scanned(pdf, degrees=180), tmp_path / "page.pdf"))
    reading, _ = PageReader(ReadingSettings(), "cuda").read(source, 1)
    assert reading.frame.turn == 180
    assert [redaction.code for redaction in reading.redactions] == codes
    assert {"Harbour", "³"} <= {word.text for word in reading.words}
    assert len(gpu_calls) <= 4
    assert sum(size for _, size in gpu_calls) < 500_000


def test_a_map_in_half_bytes_keeps_each_value_in_its_place():
    text = np.arange(256, dtype=np.uint8).reshape(4, 64)
    (halved,) = in_half_bytes(lambda _: [text], {})
    assert halved.size == text.size / 2
    assert np.abs(from_half_bytes(halved).astype(int) - text).max() <= 8


@given(st.integers(1, 20), st.integers(1, 8))
def test_a_network_with_a_fixed_batch_sees_no_other_and_loses_no_row(count, rows):
    seen = set()

    def network(inputs):
        seen.add(inputs["pixels"].shape)
        return [inputs["pixels"][:, 0, 0]]

    pixels = np.arange(count, dtype=np.uint8).repeat(4).reshape(count, 2, 2)
    assert in_full_batches(network, rows, {"pixels": pixels})[0].tolist() == list(range(count))
    assert seen == {(rows, 2, 2)}


@given(st.lists(st.integers(1, ROW_WIDTH), min_size=1, max_size=40))
def test_each_packed_line_is_read_alone_and_answered_in_its_place(widths):
    places, slots = pack_lines(widths)
    pixels = np.zeros((len(slots), 1, ROW_WIDTH), np.uint8)
    for number, ((row, start), width) in enumerate(zip(places, widths, strict=True), 1):
        pixels[row, 0, start : start + width] = number

    def echo(inputs):
        assert all(len(set(picture[picture > 0].tolist())) <= 1 for picture in inputs["pixels"])
        return [inputs["pixels"].transpose(0, 2, 1)]

    (answer,) = in_slots(lambda _: echo, {"pixels": pixels, "slots": np.array(slots)})
    assert (answer[:, :, 0] == pixels[:, 0]).all()
    assert np.bincount(pixels.ravel())[1:].tolist() == widths


def test_there_are_at_most_twelve_shapes_and_every_slot_holds_whole_steps():
    assert len(SLOTS) + len(CANVAS) <= 12
    assert all(ROW_WIDTH % (slots * STEP) == 0 for slots in SLOTS)
