import numpy as np
import pytest

import cornersmith as cs
from support.pictures import photo, speckle
from support.segment_test import assert_corners

IMAGES = {
    "photo": lambda: photo("astronaut"),
    "dim": lambda: photo("astronaut") // 16,
    "16 bits": lambda: photo("camera").astype(np.uint16) * 200 + speckle(512, 512),
    "brightening": lambda: (photo("gravel") * np.linspace(0, 1, 512)[:, None]).astype(np.uint8),
    "busy only where sampled": lambda: np.where(
        np.arange(512)[:, None] % 37 == 21, speckle(512, 512) | 64, photo("camera") // 16
    ),
    "all equal": lambda: np.pad(np.full((1, 1), 99, np.uint8), 2)[
        np.ix_(*[np.arange(400) % 5] * 2)
    ],
}


def rows(corners):
    return [tuple(row) for row in np.c_[corners.xy[:, ::-1], corners.score].tolist()]


def occupied(corners, cell=64):
    return len(np.unique(corners.xy // cell, axis=0))


@pytest.mark.parametrize("name", IMAGES)
@pytest.mark.parametrize("quota", [0, 1, 7, 500, 10**12])
@pytest.mark.parametrize("mode", [{}, {"ties": "drop"}, {"nonmax": False}])
def test_max_corners_gives_the_best_of_all(name, quota, mode):
    image = IMAGES[name]()
    every = cs.detect(image, 0, **mode)
    best = cs.detect(image, max_corners=quota, **mode)
    np.testing.assert_array_equal(np.sort(best.score)[::-1], np.sort(every.score)[::-1][:quota])
    chosen = np.isin(every.xy @ (1, 1024), best.xy @ (1, 1024))
    assert_corners(best, (every.xy[chosen], every.score[chosen]))


@pytest.mark.parametrize("spread", [False, True])
def test_back_ends_choose_the_same(spread, backend):
    image = IMAGES["dim"]()
    options = {"max_corners": 200, "spread": spread}
    assert_corners(cs.detect(image, backend=backend, **options), cs.detect(image, **options))


@pytest.mark.parametrize("spread", [False, True])
def test_a_threshold_is_a_floor(spread):
    image = photo("camera")
    assert_corners(cs.detect(image, 90, max_corners=5000, spread=spread), cs.detect(image, 90))


@pytest.mark.parametrize("spread", [False, True])
def test_the_mask_applies_before_the_quota(spread):
    mask = np.zeros((512, 512), bool)
    mask[400:480, 30:110] = True
    corners = cs.detect(photo("gravel"), mask=mask, max_corners=100, spread=spread)
    assert len(corners) == 100
    assert mask[corners.xy[:, 1], corners.xy[:, 0]].all()


def test_equal_scores_are_not_bunched_at_the_top():
    assert occupied(cs.detect(IMAGES["all equal"](), max_corners=200), cell=100) == 16


@pytest.mark.parametrize("name", IMAGES)
@pytest.mark.parametrize("quota", [0, 1, 3, 300, 3000, 10**12])
def test_spread_fills_the_quota_with_real_corners_in_raster_order(name, quota):
    image = IMAGES[name]()
    every = rows(cs.detect(image, 0))
    spread = rows(cs.detect(image, max_corners=quota, spread=True))
    assert len(spread) == min(quota, len(every))
    assert spread == sorted(set(spread) & set(every))


def test_spread_reaches_the_faint_half_of_a_frame():
    image = photo("gravel").copy()
    image[:, 256:] //= 6
    assert occupied(cs.detect(image, max_corners=300)) <= 40
    spread = cs.detect(image, max_corners=300, spread=True)
    assert occupied(spread) == 64
    assert 0.4 < np.mean(spread.xy[:, 0] >= 256) < 0.6


@pytest.mark.parametrize("shape", [(9, 4000), (4000, 9)])
def test_spread_covers_a_thin_image(shape):
    corners = cs.detect(speckle(*shape), max_corners=40, spread=True)
    assert len(corners) == 40
    assert occupied(corners, cell=500) == 8
