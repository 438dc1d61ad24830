from pathlib import Path

import cv2
import numpy as np
import pytest

import cornersmith as cs
from cornersmith.runtime.colour import to_gray

CODES = {"rgb": cv2.COLOR_RGBA2GRAY, "bgr": cv2.COLOR_BGRA2GRAY}


def noise(dtype, channels):
    values = np.random.default_rng(0).random((21, 700, channels))
    values[0, 5], values[0, 6] = 0, 1
    if np.dtype(dtype).kind == "u":
        return (values * np.iinfo(dtype).max).astype(dtype)
    values[1, :255] = (np.arange(255)[:, None] + 0.5) / 255  # ties
    values[0, 7], values[0, 8], values[0, 9] = -0.0, -0.001, 1.001
    return values.astype(dtype)


def layouts(array):
    yield from (array[:1, :width] for width in (*range(1, 140), *range(250, 262)))
    yield from (array[:height, 1:width] for height in range(2, 10) for width in (2, 34, 66))
    yield from (array, array[::-2, 7:], array[:, ::2], array[::-1, ::-1], array[..., ::-1])
    yield from (array[..., :3], array.swapaxes(0, 1), np.asfortranarray(array))
    yield np.broadcast_to(array[:1, :1], array.shape)
    yield np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def rounded(array):
    if array.dtype.kind == "u":
        return np.array(array, array.dtype.newbyteorder("="), order="C")
    return np.rint(array.astype(np.float32) * 255).astype(np.uint8, order="C")


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", "f8"])
@pytest.mark.parametrize("order", CODES)
@pytest.mark.parametrize("channels", [3, 4])
def test_every_type_width_and_layout_equals_opencv(backend, order, channels, dtype):
    for view in layouts(noise(dtype, channels)):
        gray, expected = to_gray(view, order, backend=backend), rounded(view)
        assert gray.dtype == expected.dtype
        assert np.array_equal(gray, cv2.cvtColor(expected, CODES[order]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_gray_floats_are_rounded(backend, dtype):
    for view in layouts(noise(dtype, 1)):
        assert np.array_equal(to_gray(view, backend=backend), rounded(view[..., 0]))


def test_every_colour_equals_opencv(backend):
    colours = np.arange(1 << 24, dtype=np.uint32).view(np.uint8).reshape(4096, 4096, 4)
    for order, code in CODES.items():
        assert np.array_equal(to_gray(colours, order, backend=backend), cv2.cvtColor(colours, code))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    "value", [np.nan, np.inf, -np.inf, -0.002, 1.002, 257 / 255, 2.0**32, -1e9]
)
def test_one_float_out_of_range_is_refused_unless_it_is_alpha(backend, dtype, value):
    for width, place in ((3, 2), (300, 0), (300, 137), (300, 299)):
        colour = np.zeros((1, width, 4), dtype)
        colour[0, place, 3] = value
        assert not to_gray(colour, "rgb", backend=backend).any()
        for view in (colour[..., 3], colour[..., 3].copy(), colour[..., 1:].copy()):
            with pytest.raises(ValueError, match=r"0\.\.1"):
                to_gray(view, "rgb", backend=backend)


def test_empty_and_ambiguous_arrays():
    assert to_gray(np.zeros((4, 5, 3), np.uint8)[:0], "bgr").shape == (0, 5)
    with pytest.raises(ValueError, match="order"):
        to_gray(np.zeros((4, 5, 3), np.uint8))


def test_the_c_agrees_on_exactly_sized_buffers(c_program, toolchain):
    run = c_program(Path(__file__).with_name("colour_main.c"), ["core.c", "colour*.c"])
    right = dict(map(str.split, run(b"").decode().splitlines()))
    assert right == dict.fromkeys({"tree", *(toolchain.backends or cs.backends())}, "2000")
