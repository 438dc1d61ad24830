from itertools import product
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.array_utils import byte_bounds

import cornersmith as cs
from cornersmith.generated._native import lib
from cornersmith.runtime.arguments import in_image_units
from cornersmith.runtime.native import address, backend_code, c_image
from support.c_programs import DETECTION

SHAPES = [(1, 1), (7, 40), (16, 16), (17, 31), (15, 32), (40, 33), (23, 64), (70, 131)]


def views(shape, dtype):
    """Yield views of a shape with every kind of stride, of noise that seldom repeats a value."""
    rng, (height, width) = np.random.default_rng(0), shape
    image = rng.integers(0, np.iinfo(dtype).max, (5 * max(shape), 5 * max(shape)), dtype)
    steps = (1, -1, 2, 3, -3, 4, 5)
    for source, down, across in product((image, image.T), (1, -1, 3), steps):
        yield source[::down, ::across][:height, :width]
    yield image[:height, :width].copy()
    yield np.broadcast_to(image[:height, :1], shape)
    yield np.broadcast_to(image[0, : 2 * width : 2], shape)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_every_back_end_packs_any_view(shape, dtype, backend):
    for view in views(shape, dtype):
        packed, layout = np.zeros(shape, dtype), (*shape[::-1], *view.strides)
        lib.cs_pack(
            backend_code(backend), [(address(view), *layout, view.itemsize)], address(packed)
        )
        np.testing.assert_array_equal(packed, view)
        if dtype == np.uint16:
            assert lib.cs_range_u16(backend_code(backend), address(view), *layout) == np.ptp(view)


def test_c_reads_in_place_all_that_it_can():
    for view in views((20, 70), np.uint16):
        image, held = c_image(view)
        np.testing.assert_array_equal(held, view)
        assert (held is view) == (view.strides[1] == 2)
        assert (image.pixels, 2 * image.stride) == (address(held), held.strides[0])
        assert in_image_units(255, view) == np.ptp(view)


def test_a_pointer_keeps_its_array():
    pointer = address(np.full((900, 900), 7, np.uint8)[1:, ::-2])
    np.zeros((900, 900), np.uint8).fill(1)
    assert pointer[0] == b"\7"


def test_the_c_reads_only_the_span_of_a_view(c_program):
    sources = [*DETECTION, "views*.c", "detect_view.c", "fast9*.c"]
    run = c_program(Path(__file__).with_name("views_main.c"), sources)
    stdin, expected = b"", []
    for shape, dtype in product(SHAPES, (np.uint8, np.uint16)):
        for view in views(shape, dtype):
            (low, high), owner = byte_bounds(view), view if view.base is None else view.base
            start = low - owner.ctypes.data
            header = [
                *shape[::-1],
                *view.strides,
                view.itemsize,
                view.ctypes.data - low,
                high - low,
            ]
            stdin += np.int32(header).tobytes() + owner.tobytes()[start : start + high - low]
            packed = view.copy()
            weighted = packed.view(np.uint8).ravel() @ np.arange(1, 1 + view.nbytes)
            corners = cs.detect(packed, 20)
            inside = (corners.xy[:, 1] >= shape[0] // 3) & (corners.xy[:, 1] < shape[0] * 2 // 3)
            span = np.ptp(view) if dtype == np.uint16 else 0
            expected.append({f"{weighted},{span},{corners.score[inside].sum()}"})
    assert [set(line.split()) for line in run(stdin).decode().splitlines()] == expected
