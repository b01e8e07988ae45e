from dataclasses import replace

import numpy as np
from drawing import picture, typed

from unbinder.reading.ocr.rapid import Rapid


def test_the_gpus_batches_and_half_precision_read_what_the_cpu_reads():
    text = "Harbour dues are payable\nCrates 40\nReport number 17-801249 of 05/09/2017"
    pixels = np.asarray(picture(typed(text, height=160)[0]))
    as_on_a_gpu = Rapid("cuda", {"eng"})
    as_on_a_gpu._networks = replace(as_on_a_gpu._networks, device="cpu")
    for engine in (as_on_a_gpu, Rapid("cpu", {"eng"})):
        assert "\n".join(" ".join(word.text for word in line) for line in engine.read_page(pixels, 18)) == text
