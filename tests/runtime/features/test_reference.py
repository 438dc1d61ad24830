"""Each stage of `orb` against its slow, obvious definition."""

import numpy as np
import pytest
from scipy import ndimage

import cornersmith as cs
from support.pictures import photo


def mean(a, b):
    return (a + b + 1) >> 1


def softened(image):
    pixels = np.pad(image.astype(int), 1, "edge")
    for _ in range(2):
        pixels = mean(mean(pixels[:-2], pixels[2:]), pixels[1:-1]).T
    return pixels


def shrunk(image):
    """Three pixels for every four: down by rounded means, then across by exact weights."""

    def taps(pixels):
        padded = np.pad(pixels, ((1, 8), (0, 0)), "edge")
        return [padded[i::4][: len(pixels) // 4 + 1] for i in range(6)]

    def woven(rows, count):
        return np.stack(rows, axis=1).reshape(-1, rows[0].shape[1])[: count * 3 // 4].T

    def off_centre(outer, near, inner):
        outside = mean(outer, near)
        return mean(mean(near, inner), mean(outside, mean(inner, outside)))

    a, b, c, d, e, f = taps(image)
    middle = mean(c, d)
    midway = mean(middle, mean(middle, mean(middle, mean(b, e))))
    a, b, c, d, e, f = taps(woven([off_centre(a, b, c), midway, off_centre(f, e, d)], len(image)))
    sums = (3 * a + 7 * b + 6 * c, b + 7 * c + 7 * d + e, 6 * d + 7 * e + 3 * f)
    return woven([(each + 8) >> 4 for each in sums], image.shape[1])


def smoothed(image):
    for axis in (0, 1):
        a, b, c, d, e = (np.roll(image, shift, axis) for shift in range(-2, 3))
        image = mean(mean(b, d), mean(mean(a, e), c))
    return image


@pytest.fixture(scope="module", params=range(4))
def level(request):
    """A level of the pyramid, with the positions there, angles and descriptors of its features."""
    image = photo("astronaut")[:431, :477]
    features = cs.orb(image)
    pixels = softened(image)
    for _ in range(request.param):
        pixels = shrunk(pixels)
    own = features.level == request.param
    xy = (features.xy[own] + 0.5) / features.scale[own, None] - 0.5
    # A feature that lies this near a pixel is described there.
    sure = (np.abs(xy - np.rint(xy)) < 0.33).all(axis=1)
    assert sure.sum() > 10
    return pixels, xy[sure], features.angle[own][sure], features.descriptors[own][sure]


def test_positions_are_peaks_of_the_hessian(level):
    pixels, xy, _, _ = level
    binomial = np.array([1, 6, 15, 20, 15, 6, 1]) / 64
    smooth = ndimage.correlate(pixels.astype(float), np.outer(binomial, binomial))
    xx, yy = (ndimage.correlate1d(smooth, [1, -2, 1], axis) for axis in (1, 0))
    hessian = xx * yy - np.gradient(np.gradient(smooth, axis=0), axis=1) ** 2
    x, y = np.rint(xy).astype(int).T
    for axis, (dx, dy) in enumerate(((1, 0), (0, 1))):
        before, middle, after = (hessian[y + step * dy, x + step * dx] for step in (-1, 0, 1))
        vertex = (after - before) / (4 * middle - 2 * before - 2 * after)
        np.testing.assert_allclose(xy[:, axis], (x, y)[axis] + vertex, atol=0.05)


def test_angles_point_at_the_centroid(level):
    pixels, xy, angles, _ = level
    dy, dx = np.mgrid[-15:16, -15:16]
    weights = (dx + 1j * dy) * np.maximum(0, 256 - dx**2 - dy**2)
    weights = np.round(63 * weights / weights.real.max())
    moments = [(pixels[y + dy, x + dx] * weights).sum() for x, y in np.rint(xy).astype(int)]
    assert np.abs(np.angle(moments * np.exp(-1j * angles))).max() < 2e-4


def test_descriptors_are_the_steered_tests(level):
    pixels, xy, angles, descriptors = level
    ends = cs.Pattern.named("learned").tests.reshape(256, 2, 2) @ (1, 1j)
    turns = np.exp(2j * np.pi * np.rint(angles * 64 / np.pi) / 128)
    at = np.round((np.rint(xy) @ (1, 1j))[:, None, None] + turns[:, None, None] * ends)
    seen = smoothed(pixels)[at.imag.astype(int), at.real.astype(int)]
    expected = np.packbits(seen[..., 0] < seen[..., 1], axis=1, bitorder="little")
    np.testing.assert_array_equal(descriptors, expected)


def test_scores_are_harris_responses_of_the_corners():
    features, image = cs.orb(photo("camera"), 100, levels=1), softened(photo("camera"))
    corners = cs.detect(image.astype(np.uint8), 10).xy
    binomial = np.array([1, 6, 15, 20, 15, 6, 1]) / 64
    dy, dx = np.gradient(ndimage.correlate(image.astype(float), np.outer(binomial, binomial)))
    window = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256
    xx, xy, yy = (ndimage.correlate(each, window) for each in (dx * dx, dx * dy, dy * dy))
    harris = (xx * yy - xy**2 - 0.04 * (xx + yy) ** 2)[corners[:, 1], corners[:, 0]]
    near = np.abs(features.xy[:, None] - corners).max(axis=2) < 1.7
    equal = np.isclose(features.score[:, None], harris, rtol=0.02, atol=1)
    assert (near & equal).any(axis=1)[near.any(axis=1)].all()
    assert near.any(axis=1).sum() > 90


def test_levels_threshold_and_detector_choose_the_corners():
    image = photo("camera")
    for name in ("fast9", "fast12", "fast-er"):
        detector = cs.Detector.named(name)
        features = cs.orb(image, 5000, levels=1, threshold=30, detector=detector)
        corners = detector.detect(softened(image).astype(np.uint8), 30).xy
        inner = corners[((corners >= 17) & (corners < 512 - 17)).all(axis=1)]
        assert 0.8 * len(inner) < len(features) <= len(inner)
        assert np.abs(features.xy[:, None] - inner).max(axis=2).min(axis=1).max() < 1.7
