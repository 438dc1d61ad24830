import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.feature import corner_fast

import cornersmith as cs
from support.pictures import photo, speckle
from support.segment_test import MODES, assert_corners, reference_corners, score_map

PHOTOS = ["camera", "astronaut", "gravel", "page"]


def assert_every_backend_is_exact(image, threshold, **options):
    expected = reference_corners(image, threshold, **options)
    for backend in cs.backends():
        assert_corners(cs.detect(image, threshold, backend=backend, **options), expected)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_every_width_around_the_vector_sizes(mode, dtype):
    for width in [*range(1, 76), 133, 134, 135, 1030]:
        assert_every_backend_is_exact(speckle(24, width, width, dtype), 10, **mode)


@pytest.mark.parametrize("mode", MODES)
def test_every_height_around_the_bands(mode):
    for height in range(1, 52):
        assert_every_backend_is_exact(speckle(height, 80, height), 10, **mode)


@pytest.mark.parametrize("mode", MODES)
def test_every_threshold(mode):
    image = speckle(24, 100)
    image[8:20, 10:30] = 0
    image[14, 20] = 255
    for threshold in range(256):
        assert_every_backend_is_exact(image, threshold, **mode)


@given(
    height=st.integers(7, 60),
    width=st.integers(7, 200),
    seed=st.integers(0, 1000),
    dtype=st.sampled_from([np.uint8, np.uint16]),
    share=st.floats(0, 1),
    n=st.integers(9, 12),
    mode=st.sampled_from(MODES),
)
def test_any_image_arc_and_threshold(height, width, seed, dtype, share, n, mode):
    threshold = int(share * np.iinfo(dtype).max)
    assert_every_backend_is_exact(speckle(height, width, seed, dtype), threshold, n=n, **mode)


@pytest.mark.parametrize("n", [9, 10, 11, 12])
def test_a_photo_with_many_ties(n):
    assert_every_backend_is_exact(photo("camera")[100:400] // 8, 1, n=n)


@pytest.mark.parametrize("name", PHOTOS)
@pytest.mark.parametrize("threshold", [0, 1, 20, 130])
@pytest.mark.parametrize("nonmax", [True, False])
def test_opencv_finds_the_same(name, threshold, nonmax):
    found = cv2.FastFeatureDetector_create(threshold, nonmax).detect(photo(name))
    xy = np.reshape(cv2.KeyPoint_convert(found), (-1, 2))
    for backend in cs.backends():
        corners = cs.detect(photo(name), threshold, nonmax=nonmax, ties="drop", backend=backend)
        np.testing.assert_array_equal(corners.xy, xy)
        if nonmax:
            assert corners.score.tolist() == [point.response for point in found]


@pytest.mark.parametrize("n", [9, 10, 11, 12])
def test_scikit_image_finds_the_same(n, backend):
    image = photo("astronaut")
    expected = np.argwhere(corner_fast(image.astype(float), n, 20) > 0)[:, ::-1]
    corners = cs.detect(image, 20, n=n, nonmax=False, backend=backend)
    np.testing.assert_array_equal(corners.xy, expected)


@pytest.mark.parametrize("invert", [False, True])
def test_a_square_has_its_four_vertices(invert, backend):
    image = np.zeros((60, 100), np.uint8)
    image[20:40, 30:70] = 255
    image = 255 - image if invert else image
    assert cs.detect(image, backend=backend).xy.tolist() == [[30, 20], [69, 20], [30, 39], [69, 39]]
    assert len(cs.detect(image, ties="drop", backend=backend)) == 0


def test_every_plateau_keeps_a_corner_and_no_two_corners_touch():
    image = photo("gravel") // 16
    scores = score_map(image, 9)
    plateaus, count = ndimage.label(
        (scores >= 1) & (scores == ndimage.maximum_filter(scores, 3)), np.ones((3, 3))
    )
    x, y = cs.detect(image, 1).xy.T
    assert set(plateaus[y, x]) == set(range(1, count + 1))
    kept = np.zeros(image.shape, bool)
    kept[y, x] = True
    assert ndimage.label(kept, np.ones((3, 3)))[1] == len(x)
