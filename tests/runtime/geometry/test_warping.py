import cv2
import numpy as np
import pytest

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.geometry.warping import project, warp
from cornersmith.runtime.native import backend_code, c_image
from support.pictures import photo, speckle

TILTED = np.array([[0.9, 0.3, -20], [-0.2, 1.1, 35], [4e-4, -3e-4, 1]])


@pytest.mark.parametrize("width", [2, 63, 64, 65, 130])
def test_the_identity_copies(backend, width):
    image = speckle(9, width)[::-1]
    assert np.array_equal(warp(image, np.eye(3), (width, 9), backend=backend), image)


def test_warp_agrees_with_opencv_and_across_back_ends(backend):
    image, size = photo("camera"), (601, 480)
    ours = warp(image, TILTED, size, fill=7, backend=backend)
    cover = cv2.warpPerspective(np.full_like(image, 255), TILTED, size)
    theirs = cv2.warpPerspective(image, TILTED, size)
    assert np.abs(ours.astype(int) - theirs)[cover == 255].mean() < 0.2
    assert (ours[cover == 0] == 7).all()
    assert np.array_equal(ours, warp(image, -3 * TILTED, size, fill=7, backend="tree"))


def test_the_horizon_may_cross_the_output(backend):
    to_source = np.array([[1, 0, 0], [0, 1, 0], [0, -1 / 16, 1]])
    warped = warp(speckle(40, 40), np.linalg.inv(to_source), (40, 40), fill=9, backend=backend)
    assert (warped[16:] == 9).all()


def test_project_agrees_with_opencv():
    xy = np.random.default_rng(0).uniform(0, 500, (20, 1, 2))
    assert np.allclose(project(TILTED, xy), cv2.perspectiveTransform(xy, TILTED))


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [(np.zeros((3, 3)), "singular"), (np.eye(2), "shape"), (np.eye(3) * np.nan, "NaN")],
)
def test_bad_homographies_are_refused(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        warp(speckle(8, 8), matrix, (8, 8))


@pytest.mark.parametrize("width", [2, 31, 32, 34, 64, 67, 128, 131, 300])
def test_halving_rounds_the_mean_of_four(backend, width):
    image = speckle(7, width)
    half = np.empty((3, width // 2), np.uint8)
    to = ffi.from_buffer("uint8_t[]", half)
    lib.cs_halve(backend_code(backend), c_image(image)[0], to, width // 2)
    sums = image[:6, : width // 2 * 2].reshape(3, 2, -1, 2).sum(axis=(1, 3))
    assert np.array_equal(half, (sums + 2) // 4)
