import numpy as np
import pytest

from cornersmith.runtime.neural.peaks import find_peaks, splat


@pytest.mark.parametrize("distance", [1, 2, 4, 7, 50])
def test_peaks_are_the_hottest_of_their_windows(distance):
    heat = np.random.default_rng(distance).random((31, 44), np.float32)
    expected = [
        (x, y)
        for (y, x), value in np.ndenumerate(heat)
        if value > 0.5
        and value
        == heat[
            max(0, y - distance) : y + distance + 1, max(0, x - distance) : x + distance + 1
        ].max()
    ]
    xy, score = find_peaks(heat, 0.5, distance, 0, subpixel=False)
    assert xy.tolist() == [[x, y] for x, y in sorted(expected, key=lambda p: -heat[p[::-1]])]
    assert (score == heat[xy[:, 1].astype(int), xy[:, 0].astype(int)]).all()


def test_splatted_points_come_back_with_their_places_and_weights():
    xy = np.array([(10.5, 7.5), (30.25, 20.9), (5, 22)])
    found, score = find_peaks(splat(xy, (30, 40), np.array([0.9, 0.8, 0.7])), 0.1, 4, 0)
    np.testing.assert_allclose(found, xy, atol=1e-5)
    np.testing.assert_allclose(score, [0.9, 0.8, 0.7], atol=1e-6)


def test_the_border_is_left_out_on_every_side():
    xy = np.array([(3, 10), (4, 20), (36, 10), (35, 20), (15, 3), (25, 4), (15, 26), (25, 25)])
    found, _ = find_peaks(splat(xy, (30, 40)), 0.1, 4, 4)
    assert sorted(found.tolist()) == sorted(xy[1::2].tolist())


def test_heat_that_falls_outside_is_dropped():
    assert splat(np.array([(-0.5, 0), (9.25, 4), (50, 50)]), (5, 10)).sum() == 0.5 + 0.75
