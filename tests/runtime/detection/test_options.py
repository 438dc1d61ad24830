import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, replace
from unittest import mock

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from support.pictures import photo, speckle
from support.segment_test import assert_corners, reference_corners

VIEWS = {
    "crop": lambda image: image[13:200, 7:301],
    "flipped": lambda image: image[::-1],
    "mirrored": lambda image: image[:, ::-1],
    "transposed": lambda image: image.T,
    "turned": np.rot90,
    "channel": lambda image: np.dstack([~image, image, ~image])[..., 1],
    "decimated": lambda image: image[::2, ::3],
    "repeated row": lambda image: np.broadcast_to(image[100], image.shape),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2"])
def test_strides_and_byte_order_make_no_difference(view, dtype):
    image = VIEWS[view](photo("camera").astype(dtype))
    assert_corners(cs.detect(image, 20), cs.detect(image.astype(np.uint8, order="C"), 20))


def test_paths_and_pil_images_serve_as_arrays(tmp_path):
    picture = Image.fromarray(photo("coins"))
    picture.save(tmp_path / "coins.png")
    for image in (picture, tmp_path / "coins.png", str(tmp_path / "coins.png")):
        assert_corners(cs.detect(image), cs.detect(photo("coins")))


@pytest.mark.parametrize("shape", [(0, 0), (0, 9), (9, 0), (1, 1), (6, 99), (7, 7), (480, 640)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("options", [{}, {"max_corners": 5}, {"max_corners": 5, "spread": True}])
def test_blank_images_give_empty_arrays(shape, dtype, options):
    corners = cs.detect(np.full(shape, 9, dtype), **options)
    assert (corners.xy.shape, corners.xy.dtype) == ((0, 2), np.int32)
    assert (corners.points.shape, corners.points.dtype) == ((0, 2), np.float32)
    assert corners.score.shape == (0,)


def test_the_smallest_image_with_a_corner(backend):
    image = np.zeros((7, 7), np.uint8)
    image[3, 3] = 200
    assert_corners(cs.detect(image, backend=backend), ([[3, 3]], [199]))


@pytest.mark.parametrize(("gain", "offset"), [(257, 0), (16, 0), (2, 30000)])
def test_the_default_threshold_follows_a_16_bit_range(gain, offset):
    image = photo("camera")
    wide = image.astype(np.uint16) * gain + offset
    np.testing.assert_array_equal(cs.detect(wide).xy, cs.detect(image).xy)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_mask_applies_after_suppression(dtype, order):
    image = photo("camera")
    mask = np.random.default_rng(0).random(image.shape) < 0.5
    every = cs.detect(image)
    allowed = mask[every.xy[:, 1], every.xy[:, 0]]
    masked = cs.detect(image, mask=mask.astype(dtype, order=order))
    assert_corners(masked, (every.xy[allowed], every.score[allowed]))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"nonmax": False},
        {"threshold": 1},
        {"max_corners": 300},
        {"max_corners": 300, "spread": True},
        {"mask": np.tri(1536, 1024, dtype=bool)},
    ],
)
def test_threads_make_no_difference(options):
    image = np.tile(photo("gravel") // 4, (3, 2))
    for threads in (2, 3, 50):
        assert_corners(cs.detect(image, threads=threads, **options), cs.detect(image, **options))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_strips_of_a_large_image_join_without_a_seam(monkeypatch, view, dtype):
    image = VIEWS[view](speckle(101, 90, dtype=dtype))
    expected, best = reference_corners(image, 5), cs.detect(image, max_corners=20)
    fast_er = cs.Detector.named("fast-er")
    learned = fast_er.detect(image)
    for rows in (1, 2, 3, 17):
        monkeypatch.setattr("cornersmith.runtime.detection.scan._MAX_STRIP_PIXELS", 90 * rows)
        assert_corners(cs.detect(image, 5), expected)
        assert_corners(cs.detect(image, max_corners=20), best)
        assert_corners(fast_er.detect(image), learned)


def test_results_are_frozen_and_own_their_memory():
    corners = cs.detect(photo("coins"))
    assert corners.xy.flags.owndata
    assert corners.score.flags.owndata
    assert len(replace(corners, xy=corners.xy[:3], score=corners.score[:3])) == 3
    with pytest.raises(FrozenInstanceError):
        corners.xy = None


def test_a_thread_that_ran_out_of_memory_still_detects():
    def detect_after_failing():
        with mock.patch("numpy.empty", side_effect=MemoryError), pytest.raises(MemoryError):
            cs.detect(image)
        return cs.detect(image)

    image = photo("coins")
    with ThreadPoolExecutor(1) as pool:
        assert_corners(pool.submit(detect_after_failing).result(), cs.detect(image))


def test_threads_may_share_a_detector():
    detector = cs.Detector.named("fast10")
    images = [speckle(200, 100 + 7 * seed, seed) for seed in range(64)]
    with ThreadPoolExecutor(8) as pool:
        for image, corners in zip(images, pool.map(detector.detect, images), strict=True):
            assert_corners(corners, cs.detect(image, n=10))


def test_detectors_and_corners_survive_pickling():
    detector = pickle.loads(pickle.dumps(cs.Detector.named("fast11")))
    corners = pickle.loads(pickle.dumps(detector.detect(photo("coins"))))
    assert_corners(corners, cs.detect(photo("coins"), n=11))


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"threshold": -1}, ValueError, "threshold must be from 0 to 255"),
        ({"threshold": 256}, ValueError, "threshold must be from 0 to 255"),
        ({"threshold": 0.15}, TypeError, "threshold must be a whole number"),
        ({"threshold": float("nan")}, TypeError, "threshold must be a whole number"),
        ({"threshold": True}, TypeError, "threshold must be a whole number"),
        ({"n": 8}, ValueError, "train_tree"),
        ({"ties": "keep"}, ValueError, "ties"),
        ({"mask": np.ones((5, 5), bool)}, ValueError, r"shape \(5, 5\)"),
        ({"max_corners": -1}, ValueError, "max_corners"),
        ({"spread": True}, ValueError, "max_corners"),
        ({"backend": "cuda"}, ValueError, "tree"),
        ({"threads": 0}, ValueError, "threads"),
        ({"threads": True}, TypeError, "threads"),
    ],
)
def test_bad_options_name_their_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        cs.detect(photo("coins"), **options)


def test_numpy_numbers_and_whole_floats_serve_as_thresholds():
    for threshold in (np.uint8(30), np.float32(30), 30.0):
        assert_corners(cs.detect(photo("coins"), threshold), cs.detect(photo("coins"), 30))


@pytest.mark.parametrize("one", [1.0, np.int8(1)])
def test_any_kind_of_one_serves_as_threads_on_an_image_of_several_strips(one):
    image = np.tile(photo("gravel"), (5, 4))
    assert_corners(cs.detect(image, 90, threads=one), cs.detect(image, 90))


@pytest.mark.parametrize("image", [np.zeros((9, 9, 3), np.uint8), np.zeros((9, 9))])
def test_colour_and_float_arrays_are_sent_to_to_gray(image):
    with pytest.raises((TypeError, ValueError), match="to_gray"):
        cs.detect(image)


def test_detecting_loads_only_numpy_and_the_compiled_module():
    program = (
        "import sys, numpy; before = set(sys.modules); import cornersmith;"
        "cornersmith.detect(numpy.zeros((9, 9), 'u1'));"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert set(loaded) - sys.stdlib_module_names <= {"cornersmith", "numpy", "_cffi_backend"}


def test_memory_is_flat_over_100_000_frames():
    program = """
import resource, numpy, cornersmith
frame = numpy.random.default_rng(0).integers(0, 256, (16, 24), "u1")
for repeats in (500, 50_000):
    for _ in range(repeats):
        cornersmith.detect(frame), cornersmith.detect(frame.T, mask=frame.T, max_corners=5)
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    # Through a shell that forks, or the program would inherit the peak of this process.
    command = ["sh", "-c", '"$0" -c "$1" && :', sys.executable, program]
    early, late = map(int, subprocess.check_output(command).split())
    assert late < 1.02 * early
