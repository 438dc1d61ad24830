import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cornersmith as cs

TRUTH = np.array([[0.9, 0.2, 30], [-0.15, 1.1, 12], [3e-4, -2e-4, 1]])
OTHER = np.array([[0.5, -0.6, 330], [0.6, 0.5, 20], [0, 0, 1]])
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
GRID = np.mgrid[0:640:8j, 0:480:8j].reshape(2, -1).T


def project(matrix, xy):
    image = np.c_[xy, np.ones(len(xy))] @ matrix.T
    return image[:, :2] / image[:, 2:]


def distance(matrix, source, seen):
    return np.linalg.norm(project(matrix, source) - seen, axis=1)


def error(matrix, truth=TRUTH):
    return distance(matrix, GRID, project(truth, GRID)).mean()


def scene(right, wrong, noise=0.5, seed=0):
    """Return matches in random order."""
    rng = np.random.default_rng(seed)
    source = rng.uniform(0, (640, 480), (right + wrong, 2))
    seen = project(TRUTH, source) + rng.normal(0, noise, source.shape)
    seen[right:] = rng.uniform(0, (640, 480), (wrong, 2))
    order = rng.permutation(len(source))
    return source[order], seen[order]


@pytest.mark.parametrize("count", [4, 5, 15, 16, 17, 300])
def test_exact_matches_give_the_exact_matrix(count):
    fit = cs.find_homography(*scene(count, 0, noise=0))
    np.testing.assert_allclose(fit.matrix, TRUTH, rtol=1e-7)
    assert fit.inliers.tolist() == [True] * count


@pytest.mark.parametrize(
    ("right", "wrong", "limit"),
    [(6, 2, 4), (10, 10, 1.5), (250, 250, 0.2), (50, 450, 0.5), (25_000, 25_000, 0.02)],
)
@pytest.mark.parametrize("seed", range(3))
def test_finds_the_truth_among_wrong_matches(right, wrong, limit, seed):
    fit = cs.find_homography(*scene(right, wrong, seed=seed))
    assert error(fit.matrix) < limit
    assert right <= fit.inliers.sum() <= right + 1 + wrong / 1000


@pytest.mark.parametrize(("right", "wrong"), [(8, 22), (11, 89)])
def test_a_few_noisy_inliers_are_rarely_missed(right, wrong):
    fits = [cs.find_homography(*scene(right, wrong, 1, seed)) for seed in range(100)]
    assert sum(fit is None for fit in fits) <= 3


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_long_search_finds_ground_that_runs_to_the_horizon(copies, mirror):
    rng = np.random.default_rng(0)
    ground = np.array([[1, 0, 0], [0, 1, 0], [0, -0.97 / 480, 1]])  # 33 times as far at one edge
    seen = rng.uniform(0, (640, 480), (400, 2))
    source = project(ground, seen) * (mirror, 1)
    seen[:340] = rng.permutation(seen[:340])
    seen += rng.normal(0, 0.5, seen.shape)
    fit = cs.find_homography(np.repeat(source, copies, axis=0), np.repeat(seen, copies, axis=0))
    assert fit.inliers[340 * copies :].all()


@pytest.mark.parametrize("noise", [0.3, 1.0])
def test_is_as_accurate_as_least_squares_on_the_right_matches(noise):
    ours, ideal = [], []
    for seed in range(40):
        source, seen = scene(200, 200, noise, seed)
        right = distance(TRUTH, source, seen) < 5 * noise
        ours.append(error(cs.find_homography(source, seen).matrix))
        ideal.append(error(cv2.findHomography(source[right], seen[right])[0]))
    assert np.mean(ours) < 1.04 * np.mean(ideal)


@given(st.integers(0, 60), st.integers(0, 60), st.floats(0, 4), st.floats(0.1, 20), st.integers(0))
def test_inliers_are_the_matches_within_the_threshold(right, wrong, noise, threshold, seed):
    source, seen = scene(right, wrong, noise, seed)
    fit = cs.find_homography(source, seen, threshold, seed % 2**64, max_iterations=2000)
    if fit is not None:
        assert fit.inliers.sum() >= 4
        assert np.array_equal(fit.inliers, distance(fit.matrix, source, seen) <= threshold)


@pytest.mark.parametrize("lead", ["wrong", "clustered", "another plane", "one spot"])
@pytest.mark.parametrize("seed", range(5))
def test_misleading_best_matches_do_no_harm(lead, seed):
    rng = np.random.default_rng(seed)
    first = rng.uniform(100, 130 if lead == "clustered" else 400, (100, 2))
    first_seen = {
        "wrong": rng.uniform(0, 480, (100, 2)),
        "clustered": project(TRUTH, first),
        "another plane": project(OTHER, first),
        "one spot": np.full((100, 2), 200.0),
    }[lead] + rng.normal(0, 0.5, (100, 2))
    source, seen = scene(60 if lead == "one spot" else 140, 160, seed=seed)
    fit = cs.find_homography(np.r_[first, source], np.r_[first_seen, seen], seed=seed)
    assert error(fit.matrix) < 0.5


@pytest.mark.parametrize("count", range(4))
def test_too_few_matches_give_none(count):
    assert cs.find_homography(SQUARE[:count].tolist(), SQUARE[:count]) is None


@pytest.mark.parametrize("noise", [0, 0.5])
@pytest.mark.parametrize("wrong", [0, 1, 40])
@pytest.mark.parametrize("seed", range(4))
def test_collinear_matches_give_none(noise, wrong, seed):
    rng = np.random.default_rng(seed)
    line = rng.uniform(0, 400, (60, 1)) * (1, 0.6) + (20, 50)
    source = np.r_[line + rng.normal(0, noise, line.shape), rng.uniform(0, 480, (wrong, 2))]
    seen = np.r_[project(TRUTH, line), rng.uniform(0, 480, (wrong, 2))]
    seen += rng.normal(0, noise, seen.shape)
    assert cs.find_homography(source, seen) is None


def test_three_collinear_of_four_give_none():
    points = np.array([[0, 0], [50, 10], [100, 20], [30, 90]])
    assert cs.find_homography(points, project(TRUTH, points)) is None


@pytest.mark.parametrize("spots", [1, 2, 3])
@pytest.mark.parametrize("noise", [0, 0.4])
@pytest.mark.parametrize("wrong", [0, 30])
def test_many_to_one_matches_give_none(spots, noise, wrong):
    rng = np.random.default_rng(spots)
    many, few = scene(0, 90 + wrong)
    few[:90] = np.resize(few[:spots], (90, 2)) + rng.normal(0, noise, (90, 2))
    assert cs.find_homography(many, few) is None
    assert cs.find_homography(few, many) is None


@pytest.mark.parametrize("count", [5, 8, 30, 500, 5000])
def test_unrelated_points_give_none(count):
    for seed in range(4):
        assert cs.find_homography(*scene(0, count, seed=seed)) is None


@pytest.mark.parametrize("count", [12, 60])
def test_a_wrong_match_that_is_found_at_several_scales_is_no_more_support(count):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        copies = rng.integers(1, 4, count)
        source, seen = (np.repeat(xy, copies, axis=0) for xy in scene(0, count, seed=seed))
        jitter = rng.normal(0, 1, source.shape)
        assert cs.find_homography(source + jitter, seen + jitter) is None


@pytest.mark.parametrize(("right", "wrong"), [(5, 1), (6, 6), (7, 30)])
def test_a_few_exact_matches_are_enough(right, wrong):
    for seed in range(10):
        assert error(cs.find_homography(*scene(right, wrong, 0, seed)).matrix) < 1e-6


@pytest.mark.parametrize(("size", "threshold"), [(35, 3), (35, 5), (60, 10)])
def test_a_small_object_is_not_taken_for_repeated_matches(size, threshold):
    rng = np.random.default_rng(0)
    source = rng.uniform(0, size, (50, 2))
    seen = np.r_[source[:16] + rng.normal(200, 0.5, (16, 2)), rng.uniform(0, 480, (34, 2))]
    assert cs.find_homography(source, seen, threshold).inliers[:16].all()


def test_repeated_matches_change_nothing():
    source, seen = (np.repeat(xy, 3, axis=0) for xy in scene(30, 30))
    assert error(cs.find_homography(source, seen).matrix) < 0.6


def test_points_closer_than_the_threshold_can_still_fit_exactly():
    fit = cs.find_homography(SQUARE, 2 * SQUARE)
    np.testing.assert_allclose(fit.matrix, np.diag([2, 2, 1]), atol=1e-9)


def test_a_regular_grid_fits():
    assert error(cs.find_homography(GRID, project(TRUTH, GRID)).matrix) < 1e-8


def test_mirror_images_can_be_forbidden():
    source, seen = scene(50, 20)
    mirrored = seen * (-1, 1)
    assert error(cs.find_homography(source, mirrored).matrix, np.diag([-1, 1, 1]) @ TRUTH) < 0.5
    assert cs.find_homography(source, mirrored, allow_mirror=False) is None
    assert error(cs.find_homography(source, seen, allow_mirror=False).matrix) < 0.5
    assert error(cs.find_homography(*scene(50, 250), allow_mirror=False).matrix) < 0.5


def test_an_origin_that_maps_to_infinity_fits():
    source = GRID + 100
    seen = project(np.array([[1, 0, 5], [0, 1, 900], [1e-3, 1e-3, 0]]), source)
    assert distance(cs.find_homography(source, seen).matrix, source, seen).max() < 1e-6


@pytest.mark.parametrize(("scale", "offset"), [(12, 0), (1, 1e5), (1, -3e6), (1e-3, 0)])
def test_accuracy_does_not_depend_on_the_units_or_the_origin(scale, offset):
    source, seen = scene(200, 200)
    expected = project(cs.find_homography(source, seen).matrix, GRID)
    fit = cs.find_homography(source * scale + offset, seen * scale + offset, 3 * scale)
    found = (project(fit.matrix, GRID * scale + offset) - offset) / scale
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_a_wild_point_is_just_an_outlier():
    source, seen = scene(100, 0)
    source[0], seen[50] = 1e11, -1e11
    fit = cs.find_homography(source, seen)
    assert np.flatnonzero(~fit.inliers).tolist() == [0, 50]
    assert error(fit.matrix) < 0.3


@pytest.mark.parametrize(
    ("right", "wrong"), [(9, 9), (16, 16), (41, 41), (700, 700), (9, 22), (14, 90), (60, 500)]
)
def test_every_back_end_gives_the_same_bits(backend, right, wrong):
    matches = scene(right, wrong, noise=1.2)
    fit = cs.find_homography(*matches, seed=7, backend=backend)
    expected = cs.find_homography(*matches, seed=7, backend="tree")
    assert fit.matrix.tobytes() == expected.matrix.tobytes()
    assert np.array_equal(fit.inliers, expected.inliers)


def test_threads_agree_and_fits_pickle():
    matches = scene(300, 900)
    with ThreadPoolExecutor(4) as pool:
        fits = list(pool.map(lambda _: cs.find_homography(*matches), range(12)))
    assert len({pickle.loads(pickle.dumps(fit)).matrix.tobytes() for fit in fits}) == 1


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.float32,
        np.int16,
        lambda xy: xy.astype(">f8"),
        lambda xy: xy[:, None],
        lambda xy: np.repeat(xy, 2, axis=1)[:, ::2],
        lambda xy: np.frombuffer(b"\0" + xy.tobytes(), offset=1).reshape(-1, 2),
    ],
)
def test_takes_points_however_they_are_stored(convert):
    source, seen = (xy.round() for xy in scene(40, 20))
    fit = cs.find_homography(convert(source), convert(seen))
    assert np.array_equal(fit.matrix, cs.find_homography(source, seen).matrix)


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"seen_xy": [[0, 0], [1, np.nan]] * 2}, ValueError, r"seen_xy\[1\].*NaN"),
        ({"source_xy": [[np.inf, 0]] * 4}, ValueError, r"source_xy\[0\].*finite"),
        ({"seen_xy": SQUARE[:3]}, ValueError, "4 points but seen_xy has 3"),
        ({"seen_xy": SQUARE.T}, ValueError, r"shape \(N, 2\).*\(2, 4\)"),
        ({"seen_xy": [[1, 2], [3]]}, ValueError, "different lengths"),
        ({"seen_xy": None}, TypeError, "real numbers"),
        ({"seen_xy": SQUARE * 1j}, TypeError, "complex"),
        ({"threshold": 0}, ValueError, "threshold must be positive"),
        ({"threshold": np.nan}, ValueError, "threshold must be positive"),
        ({"threshold": "3"}, TypeError, "threshold must be a number"),
        ({"confidence": 1}, ValueError, "confidence must be below 1"),
        ({"max_iterations": 0}, ValueError, "max_iterations must be from 1"),
        ({"seed": 0.5}, TypeError, "seed must be a whole number"),
        ({"backend": "gpu"}, ValueError, "'gpu' is not usable"),
    ],
)
def test_bad_arguments_are_named(arguments, kind, message):
    with pytest.raises(kind, match=message):
        cs.find_homography(**{"source_xy": SQUARE, "seen_xy": SQUARE} | arguments)
