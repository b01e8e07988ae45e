from dataclasses import replace

import numpy as np
from drawing import picture, typed
from hypothesis import given
from hypothesis import strategies as st

from unbinder.execution.calls import ocr_route, run_here
from unbinder.reading.ocr.fixed_shapes import ROW_WIDTH, SLOTS, in_full_batches, in_slots, packed
from unbinder.reading.ocr.rapid import Rapid
from unbinder.reading.ocr.rapid_networks import CANVAS, LINE_HEIGHT, STEP
from unbinder.reading.scans.ink import CleanPage

TEXT = "Harbour dues are payable\nCrates 40\nReport number 17-801249 of 05/09/2017"


def spelt(lines):
    return "\n".join(" ".join(word.text for word in line) for line in lines)


def page():
    return CleanPage.of(np.asarray(picture(typed(TEXT, height=160)[0])), 18)


def test_half_precision_reads_what_integers_read():
    halved = Rapid("cpu", {"eng"})
    halved._networks = replace(halved._networks, half=True)
    assert [spelt(engine.read_page(page())) for engine in (halved, Rapid("cpu", {"eng"}))] == [TEXT] * 2


def test_a_gpu_is_asked_twice_for_a_page_in_fixed_shapes_and_answers_in_under_a_megabyte():
    shapes, sizes = [], []

    def on_the_cpu(call):
        backend = replace(call.network.backend, device="cpu", half=False, fixed_shapes=False)
        answer = run_here(replace(call, network=replace(call.network, backend=backend)))
        shapes.append(call.inputs["pixels"].shape[1:])
        sizes.extend(array.nbytes for array in answer)
        return answer

    token = ocr_route.set(on_the_cpu)
    try:
        assert spelt(Rapid("cuda", {"eng"}).read_page(page())) == TEXT
    finally:
        ocr_route.reset(token)
    assert shapes == [CANVAS[::-1], (LINE_HEIGHT, ROW_WIDTH)]
    assert sum(sizes) < 1e6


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
    places, slots = packed(widths)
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
