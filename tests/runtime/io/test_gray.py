import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

import cornersmith as cs
from cornersmith.runtime.io.gray import as_pixels

RGB = data.astronaut()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_strided_arrays_are_not_copied(dtype):
    view = np.zeros((20, 30), dtype)[::-2, ::3].T
    assert as_pixels(view) is view


def test_swapped_and_unaligned_words_become_native():
    words = np.arange(600, dtype=np.uint16).reshape(20, 30)
    unaligned = np.frombuffer(b"\0" + words.tobytes(), np.uint16, offset=1).reshape(20, 30)
    for array in (words.astype(">u2"), unaligned):
        pixels = as_pixels(array)
        assert pixels.dtype == np.uint16
        assert pixels.flags.aligned
        assert np.array_equal(pixels, words)


def test_pil_images_and_paths_agree(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.png")
    for image in (Image.fromarray(RGB), tmp_path / "a.png", str(tmp_path / "a.png")):
        assert np.array_equal(as_pixels(image), Image.fromarray(RGB).convert("L"))


@pytest.mark.parametrize(
    ("image", "error", "cause"),
    [
        (RGB, ValueError, "to_gray"),
        (np.zeros((9, 9)), TypeError, "to_gray"),
        (np.zeros((9, 9), np.int16), TypeError, "int16"),
        (np.zeros(9, np.uint8), ValueError, "2-D"),
        (None, TypeError, "NoneType"),
        (np.broadcast_to(np.uint8(0), (20000, 20000)), ValueError, "too large"),
        (np.broadcast_to(np.uint16(0), (1, 65536)), ValueError, "too large"),
    ],
)
def test_refusals_name_the_cause(image, error, cause):
    with pytest.raises(error, match=cause):
        as_pixels(image)


@pytest.mark.parametrize("colour", [RGB, RGB * np.uint16(257)])
def test_to_gray_matches_opencv(colour):
    gray = cs.to_gray(colour, "bgr")
    expected = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    assert gray.dtype == colour.dtype
    assert np.array_equal(gray, expected)
    assert np.array_equal(gray, cs.to_gray(np.dstack([colour[..., ::-1], gray]), "rgb"))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats_become_the_bytes_they_came_from(dtype):
    assert np.array_equal(cs.to_gray((RGB / 255).astype(dtype), "rgb"), cs.to_gray(RGB, "rgb"))
    assert np.array_equal(cs.to_gray((RGB[..., :1] / 255).astype(dtype)), RGB[..., 0])


@pytest.mark.parametrize(
    ("array", "order", "cause"),
    [
        (RGB, None, "order"),
        (RGB, "hsv", "hsv"),
        (RGB.astype(float), "rgb", r"0\.\.1"),
        (np.full((2, 2), np.nan), None, "nan"),
        (RGB.T, "rgb", "shape"),
    ],
)
def test_to_gray_refuses_what_is_ambiguous(array, order, cause):
    with pytest.raises(ValueError, match=cause):
        cs.to_gray(array, order)


def test_importing_loads_no_reader():
    code = "import sys, cornersmith.runtime.frames; print({'PIL', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
