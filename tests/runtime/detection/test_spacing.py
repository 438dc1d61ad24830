import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cornersmith as cs
from support.pictures import photo, speckle
from support.segment_test import assert_corners


def greedy(xy, order, distance, avoid, quota):
    """Return the indices, ascending, that taking points in `order` keeps."""
    taken, kept = np.array(avoid, float).reshape(-1, 2), []
    for index in order:
        if len(kept) != quota and not (((taken - xy[index]) ** 2).sum(axis=1) < distance**2).any():
            taken = np.vstack([taken, xy[index]])
            kept.append(index)
    return sorted(kept)


def expected(image, threshold, distance, avoid, quota, **options):
    corners = cs.detect(image, threshold, **options)
    tie_break = corners.xy.astype(np.uint32) @ np.array([0x9E3779B1, 0xC13FA9A9], np.uint32)
    order = np.lexsort((~tie_break >> 8 * image.itemsize, -corners.score))
    kept = greedy(corners.xy, order, distance, avoid, quota)
    return corners.xy[kept], corners.score[kept]


def distances(a, b):
    return np.linalg.norm(a[:, None] - b[None], axis=2)


@given(
    shape=st.tuples(st.integers(1, 70), st.integers(1, 90)),
    dtype=st.sampled_from([np.uint8, np.uint16]),
    distance=st.sampled_from([0.01, 1, 1.5, 5, 7.3, 30, 1e9]),
    tracked=st.integers(0, 40),
    quota=st.none() | st.integers(0, 60),
    nonmax=st.booleans(),
    seed=st.integers(0, 99),
)
def test_equals_the_greedy_choice(shape, dtype, distance, tracked, quota, nonmax, seed):
    image = speckle(*shape, seed, dtype)
    avoid = np.random.default_rng(seed).uniform(-20, 110, (tracked, 2))
    avoid[::2] = avoid[::2].round()
    avoid[3::7, seed % 2] = (np.nan, np.inf, -1e100)[seed % 3]
    options = {"nonmax": nonmax, "mask": speckle(*shape, seed + 1)}
    found = cs.detect(image, 3, max_corners=quota, min_distance=distance, avoid=avoid, **options)
    assert_corners(found, expected(image, 3, distance, avoid, quota, **options))


@pytest.mark.parametrize(("distance", "quota"), [(8, 300), (25, 150), (40, 500)])
def test_a_quota_reaches_as_deep_as_it_must(distance, quota):
    image = photo("camera") // 4
    found = cs.detect(image, max_corners=quota, min_distance=distance)
    assert_corners(found, expected(image, 0, distance, [], quota))


@pytest.mark.parametrize("distance", [2.01, 5, 12.7, 13, 16, 33])
def test_in_a_crowd_a_point_just_far_enough_is_kept(distance):
    image = speckle(70, 150, 4)
    avoid = np.random.default_rng(0).uniform(-3, 153, (9, 2))
    found = cs.detect(image, 0, nonmax=False, min_distance=distance, avoid=avoid)
    assert_corners(found, expected(image, 0, distance, avoid, None, nonmax=False))


def test_a_distance_that_excludes_nothing_changes_nothing():
    plain = cs.detect(photo("camera") // 8, max_corners=200)
    for distance in (0, 1):
        found = cs.detect(photo("camera") // 8, max_corners=200, min_distance=distance)
        assert_corners(found, (plain.xy, plain.score))


@pytest.mark.parametrize("spread", [False, True])
@pytest.mark.parametrize("dimming", [1, 16])
def test_one_call_tops_a_frame_up(spread, dimming):
    image = photo("astronaut") // dimming
    tracked = cs.detect(image, max_corners=120, min_distance=10).points + np.float32(0.3)
    fresh = cs.detect(image, max_corners=80, spread=spread, avoid=tracked.reshape(-1, 1, 2))
    assert len(fresh) == 80
    assert distances(fresh.points, tracked).min() >= 10
    assert np.sort(distances(fresh.xy, fresh.xy), axis=1)[:, 1].min() >= 10


def test_spreading_goes_where_nothing_is_tracked():
    image = photo("gravel")
    tracked = cs.detect(image[:, :256], max_corners=100, spread=True, min_distance=5).points
    fresh = cs.detect(image, max_corners=100, spread=True, min_distance=5, avoid=tracked)
    assert len(fresh) == 100
    assert (fresh.xy[:, 0] > 256).mean() > 0.8


def test_spreading_an_unfillable_quota_keeps_all_that_fit():
    options = {"max_corners": 400, "min_distance": 40}
    plain = cs.detect(photo("coins"), **options)
    assert_corners(cs.detect(photo("coins"), spread=True, **options), (plain.xy, plain.score))


@pytest.mark.parametrize("nothing", [[], np.empty((0, 2)), np.empty((0, 1, 2)), [[np.nan] * 2]])
def test_nothing_to_avoid_still_sets_the_default_distance(nothing):
    spaced = cs.detect(photo("coins"), min_distance=10)
    assert_corners(cs.detect(photo("coins"), avoid=nothing), (spaced.xy, spaced.score))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"min_distance": -1}, ValueError, "min_distance"),
        ({"min_distance": np.nan}, ValueError, "min_distance"),
        ({"min_distance": "5"}, TypeError, "min_distance"),
        ({"avoid": np.zeros((4, 3))}, ValueError, r"avoid must have shape \(N, 2\)"),
        ({"avoid": "points"}, TypeError, "avoid"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        cs.detect(photo("coins"), **options)


def test_the_c_agrees_on_exactly_sized_buffers(c_program):
    run = c_program(Path(__file__).with_name("spacing_main.c"), ["spacing.c"])
    rng, stdin, answers = np.random.default_rng(0), b"", []
    for case in range(90):
        count, tracked, quota = (rng.choice([0, 1, 2, 30, 200]) for _ in range(3))
        size = rng.choice([1, 40, 300, 65535], 2)
        distance = rng.choice([1e-9, 0.7, 6, 50, 1e150])
        xy = (rng.random((count, 2)) * size - 0.5).astype(np.float32)
        avoid = rng.uniform(-0.3, 1.3, (tracked, 2)) * size
        keys = rng.integers(0, (3, 1 << 32)[case % 2], count, np.uint32)
        parts = (np.int32([*size, count, tracked, quota]), np.float64(distance), avoid, xy, keys)
        stdin += b"".join(part.tobytes() for part in parts)
        answers.append(greedy(xy, np.argsort(~keys, kind="stable"), distance, avoid, quota))
    for line, answer in zip(run(stdin).decode().splitlines(), answers, strict=True):
        spread_count, *chosen = map(int, line.split())
        assert chosen == answer
        assert spread_count >= len(answer)


def test_keypoints_equal_opencvs():
    def fields(keypoints):
        return [(k.pt, k.size, k.angle, k.response, k.octave, k.class_id) for k in keypoints]

    theirs = cv2.FastFeatureDetector_create(20).detect(photo("coins"))
    assert fields(cs.detect(photo("coins"), 20, ties="drop").to_keypoints()) == fields(theirs)
    assert cs.detect(np.zeros((9, 9), np.uint8)).to_keypoints() == []


def test_keypoints_say_when_opencv_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(ImportError, match="needs OpenCV"):
        cs.detect(photo("coins")).to_keypoints()
