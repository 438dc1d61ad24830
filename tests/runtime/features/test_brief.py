import numpy as np
import pytest
from scipy import ndimage

import cornersmith as cs
from cornersmith.runtime.features.sampling import SAMPLINGS
from support.pictures import photo, speckle


def reference(image, xy, pattern):
    binomial = [1, 8, 28, 56, 70, 56, 28, 8, 1]
    smooth = image.astype(int) << (8 if image.itemsize == 1 else 0)
    for axis in (0, 1):
        smooth = (ndimage.correlate1d(smooth, binomial, axis) + 128) >> 8
    ends = np.floor(xy + 0.5).astype(int)[:, None, None] + pattern.tests.reshape(-1, 2, 2)
    seen = smooth[ends[..., 1], ends[..., 0]]
    return np.packbits(seen[..., 0] < seen[..., 1], axis=1, bitorder="little")


@pytest.mark.parametrize("count", [3, 300])  # patch by patch, and the whole image
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_equals_the_definition(backend, dtype, count):
    image = speckle(170, 203, dtype=dtype)[::-1]
    xy = np.random.default_rng(0).uniform(28, 141, (count, 2))
    described = cs.brief(image, xy, 512, "uniform", backend=backend)
    pattern = cs.Pattern.named("uniform", 512, patch_size=48)
    np.testing.assert_array_equal(described.descriptors, reference(image, xy, pattern))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("reach", [0, 1, 3, 4, 11, 12, 13, 40])
def test_every_pixel_of_narrow_and_tall_images_at_full_contrast(backend, dtype, reach):
    rng = np.random.default_rng(reach)
    tests = rng.integers(-reach, reach + 1, (64, 4))
    tests[:2] = [[-reach, -reach, reach, reach], [reach, -reach, -reach, reach]]
    pattern, margin = cs.Pattern(tests), reach + 4
    for spare in (0, 1, 7, 24):
        blocks = rng.integers(0, 2, (30 + margin, margin + 13), dtype) * np.iinfo(dtype).max
        image = blocks.repeat(5, 0).repeat(5, 1)[:, : 2 * margin + 1 + spare]
        everywhere = np.argwhere(np.ones(image.shape[::-1]))
        whole = cs.brief(image, everywhere, pattern=pattern, backend=backend)
        assert len(whole) == (1 + spare) * (len(image) - 2 * margin)
        np.testing.assert_array_equal(whole.descriptors, reference(image, whole.xy, pattern))
        patches = cs.brief(image, whole.xy[[0, -1]], pattern=pattern, backend=backend)
        np.testing.assert_array_equal(patches.descriptors, whole.descriptors[[0, -1]])


@pytest.mark.parametrize("bits", [128, 256, 512])
@pytest.mark.parametrize("pattern", SAMPLINGS)
def test_points_are_recognised_in_noise(pattern, bits):
    image = photo("astronaut")
    noisy = (0.7 * image + np.random.default_rng(0).normal(30, 3, image.shape)).astype(np.uint8)
    corners = cs.detect(image, max_corners=200, min_distance=5)
    a, b = (cs.brief(each, corners, bits, pattern) for each in (image, noisy))
    assert a.descriptors.shape == (a.valid.sum(), bits // 8)
    nearest = cs.nearest(a.descriptors, b.descriptors).index[:, 0]
    assert (nearest == np.arange(len(a))).mean() > (0.75 if pattern == "centre" else 0.97)


def test_says_which_points_are_too_near_the_border():
    xy = [(28, 28), (27.4, 50), (71, 51), (72, 50), (50, 52), (np.nan, 40), (1e9, -5)]
    described = cs.brief(speckle(80, 100), xy, pattern="uniform")
    assert described.valid.tolist() == [True, False, True, False, False, False, False]
    assert described.xy.tolist() == [[28, 28], [71, 51]]


def test_nothing_to_describe():
    assert cs.brief(photo("camera"), []).descriptors.shape == (0, 32)
    for shape in ((0, 0), (5, 300)):
        assert cs.brief(speckle(*shape), [(2, 2)]).valid.tolist() == [False]


def test_a_pattern_gives_all_its_tests_or_the_first():
    image, pattern = photo("camera"), cs.Pattern.named("local", 512)
    whole, part = (cs.brief(image, cs.orb(image), bits, pattern) for bits in (None, 128))
    assert whole.descriptors.shape[1] == 64
    np.testing.assert_array_equal(whole.descriptors[:, :16], part.descriptors)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bits": 100}, "multiple of 64"),
        ({"bits": 512, "pattern": "learned"}, "has 256 tests"),
        ({"patch_size": 300}, "patch_size"),
        ({"bits": 1024, "pattern": "centre", "patch_size": 16}, "no room"),
        ({"points": np.zeros((4, 3))}, "points"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        cs.brief(photo("camera"), **{"points": [(99, 99)], **options})
