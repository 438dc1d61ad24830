import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import skimage.data
from hypothesis import given
from hypothesis import strategies as st

import cornersmith as cs
from cornersmith.runtime.matching.hamming import nearest

FAR = 10**6
FOUR = np.arange(128, dtype=np.uint8).reshape(4, 32)
XY = np.zeros((4, 2))


def descriptors(rng, count, length, bits=8):
    """With few random bits, most distances tie."""
    rows = rng.integers(0, 256, (count, length), np.uint8)
    if bits < 8:
        rows[:, 1:-1] = 0x5A
        rows &= 2**bits - 1
    return rows


def distances(a, b, radius=None, predicted_xy=None, b_xy=None):
    """Return every distance, with two columns of missing candidates after them."""
    if a.dtype == np.uint8:
        table = np.bitwise_count(a[:, None] ^ b).sum(axis=2, dtype=int)
    else:
        table = np.linalg.norm(a[:, None].astype(float) - b, axis=2).astype(np.float32)
        table = table.astype(float)
    if radius is not None:
        table[((predicted_xy[:, None] - b_xy) ** 2).sum(axis=2) > radius * radius] = FAR
    return np.c_[table, np.full((len(a), 2), FAR)]


def check_nearest(a, b, backend, **window):
    table = distances(a, b, **window)
    index = np.argsort(table, axis=1, kind="stable")[:, :2]
    distance = np.take_along_axis(table, index, axis=1)
    found = nearest(a, b, backend=backend, **window)
    assert np.array_equal(found.index, np.where(distance < FAR, index, -1))
    assert np.array_equal(found.distance, np.where(distance < FAR, distance, -1))


def check_match(a, b, backend, ratio=None, mutual=True, max_distance=None, **window):
    table = distances(a, b, **window)
    expected = []
    for i, row in enumerate(table):
        j, second = np.argsort(row, kind="stable")[:2]
        if (
            row[j] <= (FAR - 1 if max_distance is None else max_distance)
            and (ratio is None or row[j] < ratio * row[second])
            and (not mutual or table[:, j].argmin() == i)
        ):
            expected.append([row[j], i, j])
    found = cs.match(a, b, ratio, mutual, max_distance, backend=backend, **window)
    assert np.c_[found.distance, found.pairs].tolist() == sorted(expected)
    assert len(found) == len(expected)


@pytest.mark.parametrize(
    "count", [0, 1, 2, 15, 16, 17, 24, 159, 160, 256, 257, 511, 512, 513, 1100]
)
@pytest.mark.parametrize("bits", [3, 8])
def test_any_number_of_candidates(backend, count, bits):
    rng = np.random.default_rng(count)
    a, b = descriptors(rng, 70, 32, bits), descriptors(rng, count, 32, bits)
    check_nearest(a, b, backend)
    check_match(a, b, backend)
    check_match(b, a, backend)


@pytest.mark.parametrize("length", [1, 7, 16, 31, 48, 61, 64, 112, 128, 496, 497, 2000])
def test_any_length_and_the_extremes_of_distance(backend, length):
    rng = np.random.default_rng(length)
    a, b = descriptors(rng, 30, length), descriptors(rng, 170, length)
    a[:2] = b[-2:] = [[0], [255]]
    for candidates in (b, np.zeros_like(b), np.full_like(b, 255)):
        check_nearest(a, candidates, backend)
        check_match(a[:9], candidates, backend)
        check_match(a, candidates, backend)


@given(
    seed=st.integers(0, 2**32),
    counts=st.tuples(st.integers(0, 150), st.integers(0, 300)),
    length=st.sampled_from([2, 32, 64]),
    bits=st.sampled_from([2, 5, 8]),
    backend=st.sampled_from(cs.backends()),
    ratio=st.sampled_from([None, 0.5, 0.8, 0.97, 1]),
    mutual=st.booleans(),
    max_distance=st.sampled_from([None, 0, 2.5, 105]),
    radius=st.sampled_from([None, None, 1e-3, 1, 5, 12.5, 1e4]),
    extent=st.sampled_from([(1, 1), (60, 1), (1, 60), (40, 30)]),
)
def test_options_agree_with_the_definition(
    seed, counts, length, bits, backend, ratio, mutual, max_distance, radius, extent
):
    rng = np.random.default_rng(seed)
    a, b = (descriptors(rng, count, length, bits) for count in counts)
    # Whole pixels put many candidates exactly on the circle.
    window = {
        "radius": radius,
        "predicted_xy": rng.integers(-6, np.add(extent, 6), (len(a), 2)),
        "b_xy": rng.integers(0, extent, (len(b), 2)),
    }
    window = window if radius else {}
    check_nearest(a, b, backend, **window)
    check_match(a, b, backend, ratio, mutual, max_distance, **window)


@pytest.mark.parametrize("radius", [5, 13, 25])
@pytest.mark.parametrize(("length", "bits"), [(32, 3), (32, 8), (64, 8), (496, 8)])
def test_a_radius_that_holds_many_candidates(backend, radius, length, bits):
    rng = np.random.default_rng(radius)
    a, b = descriptors(rng, 70, length, bits), descriptors(rng, 600, length, bits)
    a_xy, b_xy = rng.integers(0, 4 * radius, (70, 2)), rng.integers(0, 4 * radius, (600, 2))
    a_xy[:3] = [[-900, 0], [900, 0], [0, 900]]  # with no candidate, one and two
    b_xy[[300, 16, 599]] = [[900 + radius, 0], [0, 900], [0, 901]]
    check_nearest(a, b, backend, radius=radius, predicted_xy=a_xy, b_xy=b_xy)
    check_match(a, b, backend, 0.9, radius=radius, predicted_xy=a_xy, b_xy=b_xy)


@pytest.mark.parametrize("radius", [1e-300, 8, 1e300])
def test_a_radius_copes_with_wild_positions(backend, radius):
    rng = np.random.default_rng(0)
    a, b = descriptors(rng, 200, 32), descriptors(rng, 200, 32)
    xy = rng.uniform(0, 100, (200, 2))
    xy[:2] = [[-1e11, 5], [1e11, 1e11]]
    check_match(a, b, backend, radius=radius, predicted_xy=xy[::-1], b_xy=xy)


@pytest.mark.parametrize("counts", [(5, 300), (200, 300), (30, 30)])
def test_mutual_matches_are_symmetric_under_ties(counts):
    rng = np.random.default_rng(1)
    a, b = (descriptors(rng, count, 32, bits=3) for count in counts)
    forward, backward = cs.match(a, b, ratio=None), cs.match(b, a, ratio=None)
    assert len(forward) > 2
    assert sorted(forward.pairs.tolist()) == sorted(backward.pairs[:, ::-1].tolist())


@given(
    counts=st.tuples(st.integers(0, 50), st.integers(0, 50)),
    length=st.sampled_from([1, 3, 128]),
    levels=st.sampled_from([1, 2, 1000]),
    offset=st.sampled_from([0, 3000]),  # which drowns the distances in the product's rounding
    options=st.tuples(st.sampled_from([None, 0.9]), st.booleans(), st.sampled_from([None, 0, 1.5])),
    radius=st.sampled_from([None, 5]),
    seed=st.integers(0, 99),
)
def test_floats_agree_with_the_definition(counts, length, levels, offset, options, radius, seed):
    rng = np.random.default_rng(seed)
    a, b = (np.float32(offset + rng.integers(0, levels, (n, length)) / levels) for n in counts)
    a_xy, b_xy = (rng.integers(0, 20, (count, 2)) for count in counts)
    window = {"radius": radius, "predicted_xy": a_xy, "b_xy": b_xy} if radius else {}
    check_nearest(a, b, "auto", **window)
    check_match(a, b, "auto", *options, **window)


@pytest.mark.parametrize("length", [1, 15, 16, 33, 256, 3000])
@pytest.mark.parametrize("counts", [(1, 70), (5, 33), (6, 6), (13, 513), (41, 64)])
def test_floats_of_any_number_and_length(backend, counts, length):
    rng = np.random.default_rng(length)
    a, b = (rng.standard_normal((count, length), np.float32) for count in counts)
    b[-2:] = a[0] * np.float32([[1.00002], [1.00001]])  # which round to the same 16 bits
    check_nearest(a, b, backend)
    check_match(a, b, backend)
    check_match(b, a, backend)


def test_floats_that_repeat_as_padding_does(backend):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((230, 24), np.float32)
    rows[-1] = 0
    a, b = (np.repeat(part, rng.integers(1, 5, len(part)), axis=0) for part in (rows[190:], rows))
    check_nearest(a, b, backend)
    check_match(a, b, backend)
    check_match(b, a, backend)
    a_xy, b_xy = (rng.integers(0, 20, (len(side), 2)) for side in (a, b))
    check_match(a, b, backend, radius=6, predicted_xy=a_xy, b_xy=b_xy)


@pytest.mark.parametrize("scale", [1e-42, 1e-22, 1e-15, 1e14])
@pytest.mark.parametrize("count", [5, 40])
def test_floats_of_any_size(scale, count):
    a, b = np.float32(np.random.default_rng(0).uniform(-scale, scale, (2, count, 8)))
    b[3] = -a[3]
    found = nearest(a, b)
    table = np.linalg.norm(a[:, None].astype(float) - b, axis=2).astype(np.float32)
    assert np.array_equal(found.index, np.argsort(table, axis=1, kind="stable")[:, :2])


@pytest.mark.parametrize("value", [np.nan, -np.inf, 2e15])
@pytest.mark.parametrize("count", [0, 2, 40])
def test_a_wild_float_is_refused_wherever_it_is(value, count):
    good, bad = np.ones((count, 19), np.float32), np.ones((30, 19), np.float32)
    bad[-1, -1] = value
    with pytest.raises(ValueError, match="a must be finite"):
        cs.match(bad, good)
    with pytest.raises(ValueError, match="b must be finite"):
        nearest(good, bad)


def test_floats_agree_with_opencv_on_sift():
    a, b = (
        cv2.SIFT_create(1500).detectAndCompute(image, None)[1]
        for image in skimage.data.stereo_motorcycle()[:2]
    )
    theirs = cv2.BFMatcher(cv2.NORM_L2, crossCheck=True).match(a, b)
    ours = cs.match(a, b.astype(float), ratio=None)
    assert sorted(ours.pairs.tolist()) == [[each.queryIdx, each.trainIdx] for each in theirs]
    np.testing.assert_allclose(ours.distance, sorted(each.distance for each in theirs), 1e-6)
    assert len(cs.match(a, None)) == len(cs.match(None, a)) == 0


def test_agrees_with_opencv_on_its_descriptors():
    left, right, _ = skimage.data.stereo_motorcycle()
    a, b = (cv2.ORB_create(700).detectAndCompute(image, None)[1] for image in (left, right))
    two = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(a, b, 2)
    assert nearest(a, b).distance.tolist() == [[m.distance for m in row] for row in two]
    kept = [[m.queryIdx, m.trainIdx] for m, rival in two if m.distance < 0.8 * rival.distance]
    assert sorted(cs.match(a, b, mutual=False).pairs.tolist()) == kept


@pytest.mark.parametrize("empty", [None, [], np.empty((0, 32), np.uint8), np.empty((0, 5))])
def test_no_descriptors_give_no_matches(empty):
    for a, b in ((empty, FOUR), (FOUR, empty), (empty, empty)):
        found = cs.match(a, b)
        assert (found.pairs.shape, found.distance.shape) == ((0, 2), (0,))
    assert nearest(FOUR, empty).index.tolist() == [[-1, -1]] * 4


def test_a_lone_candidate_passes_the_ratio_test_and_twins_fail_it():
    assert cs.match(FOUR, FOUR[2:3]).pairs.tolist() == [[2, 0]]
    assert len(cs.match(FOUR, FOUR[[2, 2]])) == 0


def test_takes_any_strides():
    rows = descriptors(np.random.default_rng(0), 200, 64)
    check_match(rows[::-2, ::2], np.asfortranarray(rows[:, 32:]), "auto")


def test_memory_is_linear():
    rows = descriptors(np.random.default_rng(0), 20_000, 32)
    tracemalloc.start()
    found = cs.match(rows, rows[::-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.pairs.sum(axis=1).tolist() == [19_999] * 20_000
    assert peak < 5 * rows.nbytes


def test_threads_agree_and_matches_pickle():
    rng = np.random.default_rng(0)
    a, b = descriptors(rng, 900, 32), descriptors(rng, 900, 32)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: cs.match(a, b, None), range(12)))
    assert len({pickle.loads(pickle.dumps(found)).pairs.tobytes() for found in results}) == 1


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"b": FOUR[:, :16]}, ValueError, "32 bytes but b has 16"),
        ({"b": FOUR[0]}, ValueError, r"shape \(N, length\)"),
        ({"b": FOUR[:, :0]}, ValueError, r"shape \(N, length\)"),
        ({"a": np.float32(FOUR)}, TypeError, "float32 descriptors but b has uint8"),
        ({"a": FOUR * np.nan, "b": FOUR / 2}, ValueError, "a must be finite"),
        ({"a": FOUR > 9}, TypeError, "packbits"),
        ({"a": object()}, TypeError, "array of descriptors"),
        ({"ratio": 0}, ValueError, "ratio must be positive"),
        ({"ratio": 80}, ValueError, "ratio must be at most 1"),
        ({"max_distance": -1}, ValueError, "max_distance"),
        ({"radius": 5}, ValueError, "together"),
        ({"radius": -5, "predicted_xy": XY, "b_xy": XY}, ValueError, "radius must be positive"),
        ({"radius": 5, "predicted_xy": XY[:3], "b_xy": XY}, ValueError, "predicted_xy has 3"),
        ({"radius": 5, "predicted_xy": XY, "b_xy": XY[:3]}, ValueError, "b_xy has 3"),
        ({"radius": 5, "predicted_xy": XY * np.nan, "b_xy": XY}, ValueError, "NaN"),
    ],
)
def test_bad_arguments_are_named(arguments, kind, message):
    with pytest.raises(kind, match=message):
        cs.match(**{"a": FOUR, "b": FOUR} | arguments)
