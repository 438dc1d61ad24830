import pickle

import cv2
import numpy as np
import pytest

from cornersmith.runtime.geometry.pose import planar_pose

SIZE, WIDTH = (400, 300), 0.2
CAMERA = np.array([[600, 0, 330], [0, 590, 235], [0, 0, 1.0]])
LENS = np.array([-28, 7, 0.2, -0.3, 1, 5, -2, 1, 0.3, -0.1, 0.2, 0.1, 2, -3]) / 100
LINE = np.arange(12).reshape(6, 2) * 20


def on_target(source):
    return np.c_[(source - np.subtract(SIZE, 1) / 2) * WIDTH / SIZE[0], np.zeros(len(source))]


def project(source, rvec, translation, distortion=None):
    return cv2.projectPoints(on_target(source), rvec, translation, CAMERA, distortion)[0][:, 0]


def view(seed, distortion=None, noise=0.0, distance=0.4, count=40):
    """Return a true rvec and translation, and the matches that they give."""
    rng = np.random.default_rng(seed)
    tilt = cv2.Rodrigues(np.r_[rng.uniform(-0.7, 0.7, 2), 0])[0]
    rvec = cv2.Rodrigues(tilt @ cv2.Rodrigues(np.r_[0, 0, rng.uniform(-3.1, 3.1)])[0])[0].ravel()
    translation = np.r_[rng.uniform(-0.3, 0.3, 2), 1] * distance
    source = rng.uniform(0, SIZE, (count, 2))
    seen = project(source, rvec, translation, distortion) + rng.normal(0, noise, source.shape)
    return rvec, translation, source, seen


def solve(source, seen, distortion=None, **options):
    homography = cv2.findHomography(source, seen)[0]
    return planar_pose(homography, SIZE, CAMERA, WIDTH, distortion, source, seen, **options)


@pytest.mark.parametrize("length", [0, 4, 5, 8, 12, 14])
def test_inverts_opencvs_projection(length):
    distortion = LENS[None, :length] if length else None
    for seed in range(30):
        rvec, translation, source, seen = view(seed, distortion)
        pose = solve(source, seen, distortion)
        np.testing.assert_allclose(pose.rvec, rvec, atol=1e-8)
        np.testing.assert_allclose(pose.rotation, cv2.Rodrigues(rvec)[0], atol=1e-8)
        np.testing.assert_allclose(pose.translation, translation, atol=1e-8)


@pytest.mark.parametrize("distance", [0.25, 1, 4])
@pytest.mark.parametrize("distortion", [None, LENS[:5]])
def test_fits_as_well_as_the_better_of_opencvs_two_refined_poses(distance, distortion):
    for seed in range(60):
        *_, source, seen = view(seed, distortion, 0.7, distance, count=15)

        def error(rvec, translation, source=source, seen=seen):
            offsets = project(source, rvec, translation, distortion) - seen
            return np.sqrt((offsets**2).sum(axis=1).mean())

        problem = (on_target(source), seen, CAMERA, distortion)
        starts = zip(*cv2.solvePnPGeneric(*problem, flags=cv2.SOLVEPNP_IPPE)[1:3], strict=True)
        theirs = min(error(*cv2.solvePnPRefineLM(*problem, *start)) for start in starts)
        pose = solve(source, seen, distortion)
        assert pose.error == pytest.approx(error(pose.rvec, pose.translation))
        assert pose.error <= theirs * (1 + 1e-4)


@pytest.mark.parametrize("factor", [1, -3])
@pytest.mark.parametrize(
    ("rvec", "translation"),
    [
        ((0, 0, 0), (0, 0, 0.5)),
        ((0, 0, np.pi), (0, 0, 0.5)),
        ((0.5, -0.4, 1), (0.1, -0.05, 0.3)),
        ((0, 1.2, 0), (0, 0, 0.05)),  # one edge is behind the camera
    ],
)
def test_a_homography_alone_is_enough(rvec, translation, factor):
    rotation = cv2.Rodrigues(np.array(rvec, float))[0]
    to_target = np.array([[1, 0, -199.5], [0, 1, -149.5], [0, 0, 2000]]) / 2000
    homography = factor * CAMERA @ np.c_[rotation[:, :2], translation] @ to_target
    pose = pickle.loads(pickle.dumps(planar_pose(homography, SIZE, CAMERA.tolist(), WIDTH)))
    found_rotation, found_translation = pose
    np.testing.assert_allclose(found_rotation, rotation, atol=1e-7)
    np.testing.assert_allclose(cv2.Rodrigues(pose.rvec)[0], rotation, atol=1e-7)
    np.testing.assert_allclose(found_translation, translation, atol=1e-7)


@pytest.mark.parametrize("distortion", [None, LENS[:5], LENS])
def test_every_back_end_gives_the_same_bits(backend, distortion):
    for count in (5, 31, 32, 33, 101):
        *_, source, seen = view(count, distortion, 0.5, count=count)
        ours, plain = (solve(source, seen, distortion, backend=name) for name in (backend, "tree"))
        assert ours.error == plain.error
        assert np.array_equal(np.vstack([*ours]), np.vstack([*plain]))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("matches", [False, True])
def test_any_number_that_is_not_finite_is_named(value, matches):
    *_, source, seen = view(0, LENS)
    homography = cv2.findHomography(source, seen)[0]
    good = {"homography": homography, "camera_matrix": CAMERA, "distortion": LENS}
    points = {"source_xy": source, "seen_xy": seen} if matches else {}
    for name, array in good.items():
        for index in range(array.size):
            bad = array.copy()
            bad.flat[index] = value
            with pytest.raises(ValueError, match=f"{name} must be finite"):
                planar_pose(size=SIZE, width=WIDTH, **good | {name: bad}, **points)


def test_skew_is_honoured():
    rvec, _, source, seen = view(0)
    shear = np.array([[1, 0.02, 0], [0, 1, 0], [0, 0, 1]])
    homography = shear @ cv2.findHomography(source, seen)[0]
    pose = planar_pose(homography, SIZE, shear @ CAMERA, WIDTH)
    np.testing.assert_allclose(pose.rvec, rvec, atol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"camera_matrix": CAMERA.T}, r"\[0, 0, 1\]\] with positive"),
        ({"camera_matrix": np.eye(3, 4)}, r"shape \(3, 3\)"),
        ({"camera_matrix": CAMERA * np.nan}, "camera_matrix must be finite"),
        ({"distortion": [0.1, 0, 0]}, "4, 5, 8, 12 or 14"),
        ({"distortion": np.zeros((2, 2))}, "must be a vector"),
        ({"distortion": [np.inf, 0, 0, 0]}, "distortion must be finite"),
        ({"width": -1}, "width must be positive"),
        ({"size": (300, 400, 3)}, "size must be"),
        ({"homography": np.zeros((3, 3))}, "no pose"),
        ({"source_xy": LINE}, "together"),
        ({"source_xy": LINE, "seen_xy": LINE}, "one line"),
        ({"source_xy": [], "seen_xy": []}, "four or more"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    good = {"homography": np.eye(3), "size": SIZE, "camera_matrix": CAMERA, "width": WIDTH}
    with pytest.raises(ValueError, match=message):
        planar_pose(**good | arguments)
