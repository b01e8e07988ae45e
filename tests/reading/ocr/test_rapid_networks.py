from dataclasses import replace
from itertools import pairwise

import numpy as np
from drawing import picture, typed
from hypothesis import given
from hypothesis import strategies as st

from unbinder.execution.calls import ocr_route, run_here
from unbinder.reading.ocr.rapid import Rapid
from unbinder.reading.ocr.rapid_networks import CANVAS, LINE_HEIGHT, ROW_GAP, ROW_WIDTH, in_full_batches, packed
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
def test_packed_lines_stay_apart_and_inside_their_rows(widths):
    ((_, places),) = packed(widths)
    spans = sorted((row, start, start + widths[index]) for index, (row, start) in places.items())
    assert len(spans) == len(widths) and all(end <= ROW_WIDTH for *_, end in spans)
    assert all(a[0] != b[0] or a[2] + ROW_GAP <= b[1] for a, b in pairwise(spans))
