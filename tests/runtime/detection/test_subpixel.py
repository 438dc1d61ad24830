from pathlib import Path

import cv2
import numpy as np
import pytest

import cornersmith as cs
from support.junctions import junctions
from support.pictures import photo, speckle


def opencv(image, xy, radius=5):
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.001)
    return cv2.cornerSubPix(image, xy.copy(), (radius, radius), (-1, -1), stop)


def apart(a, b):
    return np.linalg.norm(a - b, axis=1)


@pytest.mark.parametrize("radius", [3, 5, 11])
@pytest.mark.parametrize(("kind", "limit"), [("checker", 0.05), ("wedge", 0.15)])
def test_drawn_corners_are_found_more_exactly_than_by_opencv(kind, limit, radius):
    image, truth, start = junctions(kind, 60, blur=0.5, noise=1)
    error = apart(cs.refine(image, start, radius), truth).mean()
    assert error < min(limit, apart(opencv(image, start, radius), truth).mean())


def test_a_spot_is_placed_at_its_centre():
    y, x = np.mgrid[:30, :30]
    spot = (20 + 200 * np.exp(-((x - 14.3) ** 2 + (y - 15.8) ** 2) / 2)).astype(np.uint8)
    assert apart(cs.refine(spot, [[15, 15]]), [14.3, 15.8]) < 0.15


@pytest.mark.parametrize("name", ["camera", "gravel"])
def test_points_in_a_photo_follow_a_shift_of_half_a_pixel(name):
    first, second = (
        cv2.resize(photo(name)[k : 510 + k, k : 510 + k], (255, 255), interpolation=cv2.INTER_AREA)
        for k in (0, 1)
    )
    start = cs.detect(first, max_corners=200).points
    ours, theirs = (
        np.median(apart(refine(first, start), refine(second, start) + 0.5))
        for refine in (cs.refine, opencv)
    )
    assert ours < min(0.35, 0.6 * theirs)


def test_points_with_no_corner_stay():
    edge = np.zeros((40, 40), np.uint8)
    edge[:, 20:] = 200
    points = np.float32([[5.25, 5], [20, 20], [19, 0], [-1, 3], [3, 1e30], [np.nan, 4], [39, 39]])
    np.testing.assert_array_equal(cs.refine(edge, points), points)


def test_the_border_is_no_edge():
    image, truth, start = junctions("checker", 30, blur=0.5, noise=1)
    assert apart(cs.refine(image[:, 12:], start - (12, 0)), truth - (12, 0)).mean() < 0.08


def test_takes_corners_any_shape_of_points_and_any_image(backend):
    image = photo("coins")
    corners = cs.detect(image, 40)
    expected = cs.refine(image, corners, backend="tree")
    given = corners.points.reshape(-1, 1, 2)
    found = cs.refine(np.asfortranarray(image), given, backend=backend)
    np.testing.assert_array_equal(found, expected.reshape(-1, 1, 2), strict=True)
    np.testing.assert_array_equal(given[:, 0], corners.xy)
    np.testing.assert_array_equal(cs.refine(image.astype(np.uint16) << 8, corners.xy), expected)
    assert np.abs(expected - corners.xy).max() <= 5
    assert cs.refine(image, []).shape == (0, 2)


@pytest.mark.parametrize(
    ("points", "radius", "message"),
    [([[1, 2]], 0, "radius must be from 1"), ([1, 2, 3], 5, r"shape \(N, 2\)")],
)
def test_bad_arguments_are_named(points, radius, message):
    with pytest.raises(ValueError, match=message):
        cs.refine(photo("coins"), points, radius)


def test_the_c_agrees_on_exactly_sized_buffers(c_program):
    run = c_program(Path(__file__).with_name("subpixel_main.c"), ["subpixel*.c", "core.c"])
    rng = np.random.default_rng(0)
    images = [speckle(1, 1), speckle(3, 35, 1, np.uint16), speckle(50, 70, 2, np.uint16)]
    images += [photo("camera")[150:210, 220:290], junctions("wedge", 3, 0.5, 1)[0]]
    cases = [(image, radius) for image in images for radius in (1, 5, 6, 30)]
    stdin, expected = b"", []
    for image, radius in cases:
        xy = rng.uniform(-1, image.shape[::-1], (60, 2)).astype(np.float32)
        header = np.int32([*image.shape[::-1], 8 * image.itemsize, radius, len(xy)])
        stdin += header.tobytes() + image.tobytes() + xy.tobytes()
        expected.append(cs.refine(image, xy, radius))
    found = np.frombuffer(run(stdin), np.float32).reshape(len(cases), -1, 60, 2)
    assert found.shape[1] >= 2
    assert (found == np.array(expected)[:, None]).all()
