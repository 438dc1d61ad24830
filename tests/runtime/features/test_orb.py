import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import cornersmith as cs
from cornersmith.evaluation.warps import outline_error
from cornersmith.learner.patterns.patches import random_view
from cornersmith.runtime.geometry.warping import project
from support.pictures import GLARES, photo, speckle, with_glare


def assert_same(first, second):
    for name, array in vars(first).items():
        assert array.dtype == getattr(second, name).dtype
        np.testing.assert_array_equal(array, getattr(second, name), err_msg=name)


def gaps(these, those):
    return np.linalg.norm(these[:, None] - those, axis=2)


@pytest.mark.parametrize("pattern", [None, "uniform"])
def test_back_ends_agree(backend, pattern):
    images = [photo("astronaut"), photo("text") // 4, speckle(90, 203, dtype=np.uint16)]
    for image in images + [speckle(50, width) for width in (35, 47, 63, 64, 65, 86, 129)]:
        options = {"max_features": 700, "pattern": pattern}
        assert_same(
            cs.orb(image, backend=backend, **options), cs.orb(image, backend="tree", **options)
        )


def test_fields():
    features = cs.orb(photo("camera"))
    assert [(array.dtype.name, array.shape) for array in vars(features).values()] == [
        ("float32", (500, 2)),
        *((name, (500,)) for name in ("float32", "int32", "float32", "float32")),
        ("uint8", (500, 32)),
    ]
    assert set(features.level) == set(range(7))
    np.testing.assert_allclose(features.scale, (4 / 3) ** features.level, rtol=1e-6)
    assert ((features.angle >= 0) & (features.angle < 2 * np.pi)).all()
    assert len(np.unique(features.xy, axis=0)) == 500
    assert_same(pickle.loads(pickle.dumps(features)), features)


def test_blobs_are_found_at_their_centres_on_every_level():
    rng = np.random.default_rng(0)
    centres = np.indices((6, 6)).reshape(2, -1).T * 130 + 110 + rng.uniform(-8, 8, (36, 2))
    for level in range(7):
        scale = (4 / 3) ** level
        across, down = np.exp(-(((np.arange(900) - centres.T[..., None]) / (1.6 * scale)) ** 2) / 2)
        features = cs.orb(np.rint(20 + 220 * down.T @ across).astype(np.uint8), 400, threshold=30)
        xy = features.xy[features.level == level]
        errors = (xy - centres[gaps(xy, centres).argmin(axis=1)]) / scale
        assert len(xy) == 36
        assert np.abs(errors.mean(axis=0)).max() < 0.02
        assert np.abs(errors).max() < 0.1


@pytest.mark.parametrize("degrees", [17, 90, 135, 250])
def test_angles_turn_with_the_image(degrees):
    image = photo("astronaut")
    turn = cv2.getRotationMatrix2D((255.5, 255.5), -degrees, 1)
    a, b = cs.orb(image), cs.orb(cv2.warpAffine(image, turn, (512, 512), flags=cv2.INTER_CUBIC))
    i, j = cs.match(a.descriptors, b.descriptors).pairs.T
    errors = np.linalg.norm(a.xy[i] @ turn[:, :2].T + turn[:, 2] - b.xy[j], axis=1)
    slips = (np.degrees(b.angle[j] - a.angle[i]) - degrees + 180) % 360 - 180
    assert (errors < 3).sum() > 250
    assert np.median(errors / a.scale[i]) < 0.2
    assert abs(np.median(slips)) < 0.3
    assert np.median(np.abs(slips)) < 2.5


def test_more_accurate_than_opencv():
    def opencv(image):
        keypoints, descriptors = cv2.ORB_create(1000).detectAndCompute(image, None)
        return cv2.KeyPoint_convert(keypoints), descriptors

    def ours(image):
        features = cs.orb(image, 1000)
        return features.xy, features.descriptors

    rng = np.random.default_rng(0)
    correct, failures = np.zeros((2, 2))
    for image in map(photo, ("astronaut", "camera", "coffee") * 5):
        view, truth = random_view(image, rng)
        for index, extract in enumerate((ours, opencv)):
            (xy, descriptors), (view_xy, view_descriptors) = extract(image), extract(view)
            i, j = cs.match(descriptors, view_descriptors).pairs.T
            correct[index] += (np.linalg.norm(project(truth, xy[i]) - view_xy[j], axis=1) < 3).sum()
            fit = cs.find_homography(xy[i], view_xy[j])
            failures[index] += outline_error(fit and fit.matrix, truth, image.shape) > 3
    assert correct[0] > 1.2 * correct[1]
    assert failures[0] < 0.75 * failures[1]


@pytest.mark.parametrize("quota", [0, 1, 7, 500, 5000])
@pytest.mark.parametrize("divisor", [1, 20])
@pytest.mark.parametrize("spread", [True, False])
def test_the_quota_is_filled(quota, divisor, spread):
    assert len(cs.orb(photo("astronaut") // divisor, quota, spread=spread)) == quota


def test_a_quota_beyond_the_image_gives_all_that_it_has():
    image = photo("camera")[100:200, 200:330]
    everything = cs.orb(image, 10**12)
    assert 300 < len(everything) < 2000
    assert len(cs.orb(image, len(everything) - 1)) == len(everything) - 1
    assert_same(cs.orb(image, len(everything) + 1), everything)


def test_spreading_reaches_a_faint_half():
    image = photo("gravel").copy()
    image[:, 256:] = image[:, 256:] // 2 + 60
    faint = [(cs.orb(image, spread=spread).xy[:, 0] > 270).mean() for spread in (False, True)]
    assert faint[0] < 0.02
    assert faint[1] > 0.15


def test_the_mask_applies_before_the_quota():
    mask = np.zeros((512, 512), bool)
    mask[300:420, 60:200] = True
    mask[::3] = False
    features = cs.orb(photo("gravel"), 400, mask=mask)
    x, y = np.floor(features.xy + 0.5).astype(int).T
    assert len(features) == 400
    assert mask[y, x].all()
    assert len(cs.orb(photo("gravel"), mask=np.zeros_like(mask))) == 0


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1, 30000), (16, 100), (257, 0)])
def test_sixteen_bits_give_the_features_of_eight(gain, offset):
    for image in (photo("camera"), photo("camera") // 8):
        assert_same(cs.orb(image.astype(np.uint16) * gain + offset), cs.orb(image))


def test_hot_pixels_do_not_flatten_a_sixteen_bit_scene():
    clean = photo("astronaut").astype(np.uint16) + 300
    spoilt = clean.copy()
    spoilt[::97, ::101] = 65535
    a, b = cs.orb(clean), cs.orb(spoilt)
    i, j = cs.match(a.descriptors, b.descriptors).pairs.T
    assert (np.linalg.norm(a.xy[i] - b.xy[j], axis=1) < 1).sum() > 400


@pytest.mark.parametrize("glare", GLARES)
def test_lamps_and_padding_do_not_flatten_a_sixteen_bit_scene(glare):
    a, b = cs.orb(photo("astronaut")), cs.orb(with_glare(photo("astronaut"), glare))
    i, j = cs.match(a.descriptors, b.descriptors).pairs.T
    assert (np.linalg.norm(a.xy[i] - b.xy[j], axis=1) < 1).sum() > 250


def test_a_small_object_on_dark_noise_is_not_taken_for_a_lamp():
    image = np.random.default_rng(0).normal(300, 20, (800, 800)).astype(np.uint16)
    image[300:400, 300:400] = photo("gravel")[:100, :100].astype(np.uint16) * 200 + 2000
    xy = cs.orb(image, 200, spread=False).xy
    assert (np.abs(xy - 350).max(axis=1) < 45).sum() > 100


@pytest.mark.parametrize("kind", ["fast12", "fast-er", "taught"])
def test_other_detectors_fill_the_quota_and_match(kind):
    if kind == "taught":
        taught = cs.teach_tree([photo("camera")], "harris", max_nodes=60, examples=50_000)
        detector = cs.compile_tree(taught.tree)
    else:
        detector = cs.Detector.named(kind)
    image = photo("astronaut")
    a, b = (cs.orb(each, detector=detector) for each in (image, np.rot90(image)))
    assert len(a) == len(b) == len(cs.orb(image // 20, detector=detector)) == 500
    assert not np.array_equal(a.xy, cs.orb(image).xy)
    assert_same(cs.orb(image, detector=detector, backend="tree"), a)
    i, j = cs.match(a.descriptors, b.descriptors).pairs.T
    turned = a.xy[i, ::-1] * (1, -1) + (0, 511)
    assert (np.linalg.norm(turned - b.xy[j], axis=1) < 1).sum() > (100 if kind == "taught" else 250)


@pytest.mark.parametrize(
    ("shape", "levels"),
    [((0, 0), 0), ((1, 900), 0), ((34, 900), 0), ((40, 3000), 1), ((3000, 50), 2), ((90, 90), 4)],
)
def test_small_and_thin_images_use_fewer_levels(shape, levels):
    features = cs.orb(speckle(*shape), 5000)
    assert len(set(features.level)) <= levels
    assert len(set(features.level)) >= min(levels, 2)
    assert features.descriptors.shape == (len(features), 32)


def test_flat_images_have_no_features():
    for image in (np.zeros((99, 99), np.uint8), np.full((99, 99), 65535, np.uint16)):
        assert cs.orb(image).xy.shape == (0, 2)


def test_any_strides_and_threads():
    image = photo("astronaut")
    views = [image[::-1], image[30:400, 7:], image.T, image[::2, ::-1]] * 3
    with ThreadPoolExecutor(3) as pool:
        for view, features in zip(views, pool.map(cs.orb, views), strict=True):
            assert_same(features, cs.orb(view.copy()))


def test_topping_up_keeps_its_distance():
    image = photo("astronaut")
    tracked = cs.orb(image, 200, min_distance=12).xy
    fresh = cs.orb(image, 250, min_distance=12, avoid=tracked).xy
    both = np.vstack([tracked, fresh]).astype(float)
    assert len(both) == 450
    assert np.sort(gaps(both, both))[:, 1].min() >= 12
    assert gaps(cs.orb(image, avoid=tracked).xy, tracked).min() >= 10
    assert len(cs.orb(image, min_distance=1e6)) == 1
    for earlier in (cs.orb(image, 50), cs.detect(image, max_corners=50)):
        assert_same(cs.orb(image, avoid=earlier), cs.orb(image, avoid=earlier.xy))
        assert np.array_equal(cs.refine(image, earlier), cs.refine(image, earlier.xy))


def test_a_mask_loses_no_feature_inside_it():
    image, mask = photo("astronaut"), np.zeros((512, 512), np.uint8)
    mask[150:263, 201:330] = 1
    everywhere, masked = (cs.orb(image, 10**6, threshold=10, mask=each).xy for each in (None, mask))
    inside = everywhere[((everywhere > (211, 160)) & (everywhere < (319, 252))).all(axis=1)]
    assert len(inside) > 100
    assert not gaps(inside, masked).min(axis=1).any()
    assert not gaps(masked, everywhere).min(axis=1).any()


def test_opencv_takes_the_keypoints_and_descriptors():
    a, b = cs.orb(photo("camera")), cs.orb(photo("camera")[5:, 9:])
    keypoints = a.to_keypoints()
    np.testing.assert_array_equal(cv2.KeyPoint_convert(keypoints), a.xy)
    last = keypoints[-1]
    assert (last.octave, last.response) == (a.level[-1], a.score[-1])
    assert (last.size, last.angle) == pytest.approx((31 * a.scale[-1], np.degrees(a.angle[-1])))
    theirs = cv2.BFMatcher(cv2.NORM_HAMMING).match(a.descriptors, b.descriptors)
    ours = cs.nearest(a.descriptors, b.descriptors).distance[:, 0]
    assert [match.distance for match in theirs] == ours.tolist()


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"max_features": -1}, ValueError, "max_features"),
        ({"max_features": 2.5}, TypeError, "max_features"),
        ({"levels": 0}, ValueError, "levels"),
        ({"threshold": 256}, ValueError, "threshold"),
        ({"mask": np.ones((3, 3))}, ValueError, "mask"),
        ({"min_distance": -1}, ValueError, "min_distance"),
        ({"detector": "fast9"}, TypeError, "Detector"),
        ({"pattern": "best"}, ValueError, "no pattern is named"),
        ({"pattern": 3}, TypeError, "pattern"),
        ({"pattern": cs.Pattern.named("uniform", patch_size=48)}, ValueError, "within 13 pixels"),
        ({"backend": "gpu"}, ValueError, "backend"),
    ],
)
def test_bad_options_name_their_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        cs.orb(photo("camera"), **options)
