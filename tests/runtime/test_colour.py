from pathlib import Path

import cv2
import numpy as np
import pytest

import cornersmith as cs
from cornersmith.runtime.colour import to_gray

CODES = {"rgb": cv2.COLOR_RGBA2GRAY, "bgr": cv2.COLOR_BGRA2GRAY}


@pytest.mark.parametrize("backend", cs.backends())
@pytest.mark.parametrize("order", CODES)
@pytest.mark.parametrize("channels", [3, 4])
def test_every_width_and_layout_equals_opencv(backend, order, channels):
    noise = np.random.default_rng(0).integers(0, 256, (50, 200, channels), np.uint8)
    noise[0, 5], noise[0, 6] = 0, 255
    rows = [noise[:1, :width] for width in range(1, 200)]
    for view in (*rows, noise, noise[::-2, 7:], noise[:, ::2], noise[..., ::-1]):
        expected = cv2.cvtColor(np.ascontiguousarray(view), CODES[order])
        assert np.array_equal(to_gray(view, order, backend=backend), expected)


def test_empty_and_ambiguous_arrays():
    assert to_gray(np.zeros((4, 5, 3), np.uint8)[:0], "bgr").shape == (0, 5)
    with pytest.raises(ValueError, match="order"):
        to_gray(np.zeros((4, 5, 3), np.uint8))


def test_the_c_agrees_on_exactly_sized_buffers(c_program, toolchain):
    run = c_program(Path(__file__).with_name("colour_main.c"), ["core.c", "colour*.c"])
    right = dict(map(str.split, run(b"").decode().splitlines()))
    assert right == dict.fromkeys({"tree", *(toolchain.backends or cs.backends())}, "800")
