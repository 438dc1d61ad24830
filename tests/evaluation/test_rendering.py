import pickle

import cv2
import numpy as np
import pytest

from cornersmith import evaluation as ev
from cornersmith.evaluation.photometric import blurred, levels
from cornersmith.evaluation.rendering import KINDS
from cornersmith.evaluation.resampling import sample
from cornersmith.evaluation.warps import pixel_grid
from cornersmith.runtime.geometry.warping import project
from support.pictures import photo

SIZE = (200, 150)


def rendered(kind, seed=0):
    return ev.render_sequence(photo("camera"), kind, views=3, size=SIZE, seed=seed)


def detail(image):
    return blurred(levels(image), 1) - blurred(levels(image), 3)


@pytest.mark.parametrize("kind", KINDS)
def test_warps_align_the_views_better_than_any_shift_of_them(kind):
    for pair in rendered(kind).pairs():
        landed = pair.warp(pixel_grid(SIZE))
        seen = ~np.isnan(landed[:, 0])
        here, there = detail(pair.first).ravel()[seen], detail(pair.second)
        exact, *shifted = (
            np.corrcoef(here, sample(there, landed[seen] + shift))[0, 1]
            for shift in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]
        )
        assert seen.mean() > 0.4
        assert exact > max(0.6, *shifted)


@pytest.mark.parametrize("kind", KINDS)
def test_warps_undo_each_other(kind):
    warps, grid = pickle.loads(pickle.dumps(rendered(kind))).warps, pixel_grid(SIZE)
    there = warps[1, 2](grid)
    seen = ~np.isnan(there[:, 0])
    np.testing.assert_allclose(warps[2, 1](there[seen]), grid[seen], atol=0.03)


@pytest.mark.parametrize("kind", ["geometric", "relief"])
def test_no_homography_explains_a_scene_that_is_not_flat(kind):
    grid = pixel_grid(SIZE)[::11]
    there = rendered(kind).warps[0, 1](grid)
    grid, there = (each[~np.isnan(there[:, 0])] for each in (grid, there))
    fitted, _ = cv2.findHomography(grid, there)
    assert np.linalg.norm(project(fitted, grid) - there, axis=1).mean() > 1


@pytest.mark.parametrize("kind", KINDS)
def test_the_seed_decides(kind):
    np.testing.assert_array_equal(rendered(kind).images, rendered(kind).images)
    assert not np.array_equal(rendered(kind).images, rendered(kind, 1).images)


@pytest.mark.parametrize("kind", KINDS)
def test_tiny_flat_and_deep_photos_render(kind):
    for image in (np.zeros((1, 1), np.uint8), photo("camera")[:9].astype(np.uint16) * 9):
        assert ev.render_sequence(image, kind, views=2, size=(40, 32)).first.shape == (32, 40)


def test_random_homography_keeps_to_its_ranges():
    rng, centre = np.random.default_rng(0), np.array([319.5, 239.5])
    matrix = ev.random_homography(
        rng, (640, 480), rotation=(90, 90), scale=(2, 2), tilt=(0, 0), shift=0
    )
    np.testing.assert_allclose(
        project(matrix, centre + np.eye(2)) - centre, [[0, 2], [-2, 0]], atol=1e-9
    )
    matrix = ev.random_homography(rng, (640, 480), scale=(1, 1), tilt=(60, 60), shift=0)
    jacobian = (project(matrix, centre + 1e-3 * np.eye(2)) - centre) * 1e3
    np.testing.assert_allclose(np.linalg.svd(jacobian)[1], [1, 0.5], atol=1e-4)


def test_photometric_changes_have_the_stated_size():
    rng, gray = np.random.default_rng(0), np.full((200, 200), 100, np.uint8)
    assert ev.add_noise(gray, 10, rng).std() == pytest.approx(10, abs=0.2)
    same = {"gamma": (1, 1), "shade": (0, 0), "noise": (0, 0)}
    assert (ev.random_photometric(gray, rng, gain=(0.5, 0.5), **same) == 50).all()
    spot = blurred(np.pad(np.ones((1, 1), np.float32), 10), 2)
    assert (spot * np.arange(-10, 11) ** 2).sum() == pytest.approx(4, abs=0.1)
